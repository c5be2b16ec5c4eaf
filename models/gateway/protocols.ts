// What a request to the gateway is: a call of a model, a free request, or one whose price we cannot know.
import { z } from 'zod';
import { readCompletion, readGeneration, readMessage, readResponse, type Completion } from '../calls/replies.ts';
import {
  image,
  NO_USAGE,
  text,
  type Billed,
  type Message,
  type ModelReply,
  type ModelRequest,
  type Part,
} from '../model.ts';
import { joinCompletion, joinGeneration, joinMessage, joinResponse } from './streams.ts';

/** A request's JSON. It is forwarded as it came, so nothing in it is checked but what we read. */
export type Body = Record<string, unknown>;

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
    path: /\/messages$/,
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

const listOf = (value: unknown): unknown[] => [value ?? []].flat();

const fieldsOf = (value: unknown): Body => (typeof value === 'object' && value ? (value as Body) : {});

/** A text or a picture, as any of the APIs writes it. */
function partOf(item: unknown): Part | undefined {
  if (typeof item === 'string') return text(item);
  const { text: words, image_url: picture, source, inlineData, inline_data } = fieldsOf(item);
  if (typeof words === 'string') return text(words);
  const url = fieldsOf(picture).url ?? picture;
  if (typeof url === 'string' && url.startsWith('data:image/'))
    return image(Buffer.from(url.slice(url.indexOf(',') + 1), 'base64'));
  const { data, media_type, mimeType, mime_type } = fieldsOf(source ?? inlineData ?? inline_data);
  const isPicture = typeof data === 'string' && String(media_type ?? mimeType ?? mime_type).startsWith('image/');
  return isPicture ? image(Buffer.from(data, 'base64')) : undefined;
}

function messageOf(item: unknown): Message {
  const { role, type, content, parts, tool_calls } = fieldsOf(item);
  const items = [...listOf(content ?? parts ?? (tool_calls ? [] : item)), ...listOf(tool_calls)];
  const read = items.map(partOf);
  const isModels = role
    ? role === 'assistant' || role === 'model'
    : typeof type === 'string' && !type.endsWith('_output');
  return {
    role: isModels ? 'assistant' : 'user',
    parts: read.filter((part) => part !== undefined),
    native: items.filter((_, index) => !read[index]),
  };
}

/** The request in our own form, for the transcript and for the meter's guess at its cost. It is never sent. */
export function requestOf(body: Body): ModelRequest {
  const items = listOf(body.messages ?? body.input ?? body.contents);
  const isSystem = (item: unknown): boolean => /^(system|developer)$/.test(String(fieldsOf(item).role));
  const instructions = listOf(body.system ?? body.instructions ?? body.systemInstruction ?? body.system_instruction);
  const parts = [...instructions, ...items.filter(isSystem)].flatMap((item) => messageOf(item).parts);
  const limit =
    body.max_output_tokens ??
    body.max_completion_tokens ??
    body.max_tokens ??
    fieldsOf(body.generationConfig).maxOutputTokens;
  return {
    system: parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n'),
    messages: items.filter((item) => !isSystem(item)).map(messageOf),
    tools: body.tools ? listOf(body.tools) : undefined,
    maxOutputTokens: typeof limit === 'number' ? limit : undefined,
  };
}
