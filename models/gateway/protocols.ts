// What a request to the gateway is: a call of a model, a free request, or one whose price we cannot know.
import { z } from 'zod';
import { readCompletion, readGeneration, readMessage, readResponse, type Completion } from '../calls/replies.ts';
import { NO_USAGE, type Billed, type ModelReply } from '../model.ts';
import { fieldsOf, listOf, type Body } from './body.ts';
import { joinCompletion, joinGeneration, joinMessage, joinResponse } from './streams.ts';

export interface Protocol {
  path: RegExp;
  /** Throws if the provider failed. */
  read(reply: never, model: string): ModelReply;
  join(events: never[]): object;
}

/** The provider has finished its turn, and expects the client to go on. */
const PAUSES = /^(pause_turn|compaction)$/;

export const CHAT: Protocol = {
  path: /\/chat\/completions$/,
  read: (reply: Completion, model) => ({
    ...readCompletion(reply, { model }),
    native: reply.choices?.[0]?.message?.tool_calls,
  }),
  join: joinCompletion,
};

const PROTOCOLS: Protocol[] = [
  CHAT,
  { path: /\/responses$/, read: readResponse, join: joinResponse },
  {
    path: /\/v1\/messages$/,
    read: (reply: Parameters<typeof readMessage>[0]) =>
      readMessage(PAUSES.test(reply.stop_reason ?? '') ? { ...reply, stop_reason: 'end_turn' } : reply),
    join: joinMessage,
  },
  { path: /:(g|streamG)enerateContent$/, read: readGeneration, join: joinGeneration },
];

/** A reply that is made in the background has no tokens yet. */
export const protocolOf = (method: string, path: string, body: Body): Protocol | undefined =>
  method === 'POST' && !body.background ? PROTOCOLS.find((protocol) => protocol.path.test(path)) : undefined;

export const isFree = (method: string, path: string): boolean =>
  ['GET', 'HEAD', 'DELETE'].includes(method) || /(\/files|count_tokens|input_tokens|:countTokens)$/.test(path);

export const makesCache = (method: string, path: string): boolean =>
  method === 'POST' && path.endsWith('/cachedContents');

export function modelOf(path: string, { model }: Body): string {
  const name = /models\/([^/:]+):/i.exec(path)?.[1] ?? (typeof model === 'string' ? model : path.slice(1));
  return name.replace(/^models\//, '');
}

/** Tools that the provider runs, and tiers, which have prices of their own. */
const PAID_TOOL = /^(web_search|file_?search|code_interpreter|code_execution_|image_generation|google_?(search|maps))/i;

export function hasOtherFees({ tools, web_search_options, service_tier, serviceTier, speed }: Body): boolean {
  const kinds = listOf(tools).flatMap((tool) => [fieldsOf(tool).type, ...Object.keys(fieldsOf(tool))]);
  const isDearer = [service_tier, serviceTier, speed].some((tier) => /^(priority|fast)$/i.test(String(tier)));
  return isDearer || Boolean(web_search_options) || kinds.some((kind) => PAID_TOOL.test(String(kind)));
}

const cacheSchema = z.object({ expireTime: z.string(), usageMetadata: z.object({ totalTokenCount: z.number() }) });

/** The whole lifetime of a cache is counted when it is made, as for our own. */
export function billOfCache(reply: unknown): Billed {
  const cache = cacheSchema.safeParse(reply).data;
  if (!cache) return { usage: NO_USAGE };
  const [tokens, hours] = [
    cache.usageMetadata.totalTokenCount,
    (Date.parse(cache.expireTime) - Date.now()) / 3_600_000,
  ];
  return {
    usage: { ...NO_USAGE, inputTokens: tokens, cacheWriteTokens: tokens },
    storedTokenHours: tokens * (hours || 0),
  };
}
