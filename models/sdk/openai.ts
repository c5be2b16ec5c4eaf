import OpenAI from 'openai';
import { zodTextFormat } from 'openai/helpers/zod';
import type { ResponseInputContent, ResponseInputItem, Tool } from 'openai/resources/responses/responses';
import type { Connection } from '../connection.ts';
import { DEFAULT_MAX_OUTPUT_TOKENS } from '../defaults.ts';
import { fetchFor, type SentRequest } from '../calls/extras.ts';
import { readResponse } from '../calls/replies.ts';
import { SDK_OPTIONS } from '../calls/http.ts';
import { NO_USAGE } from '../model.ts';
import type { Embeddings, EmbedOptions, Message, ModelReply, ModelRequest, Part } from '../model.ts';
import { dataUrl, textOf, withoutBlanks } from './content.ts';

const FIRST_WITH_BREAKPOINTS = 5.6;
const LEAST_OUTPUT_TOKENS = 16;

export function openAiClient({ provider, key, url }: Connection, tier?: ModelRequest['tier']): OpenAI {
  const options = { apiKey: key, baseURL: url, ...SDK_OPTIONS };
  if (provider === 'openai') return new OpenAI({ ...options, fetch: fetchFor(tier) });
  // The SDK adds headers from `OPENAI_*` variables, which are not for another server to see.
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${key}` };
  return new OpenAI({ ...options, fetch: (input, init) => SDK_OPTIONS.fetch(input, { ...init, headers }) });
}

function contentOf(part: Part): ResponseInputContent[] {
  if (part.type === 'image') return [{ type: 'input_image', image_url: dataUrl(part), detail: 'auto' }];
  return part.type === 'text' ? [{ type: 'input_text', text: part.text }] : [];
}

function itemsOf({ role, parts, native = [] }: Message, breakpoint: boolean): ResponseInputItem[] {
  const items = native as ResponseInputItem[];
  const content = withoutBlanks(parts).flatMap(contentOf);
  const last = content.at(-1);
  if (!last) return items;
  if (role === 'assistant') return [...items, { role, content: textOf(parts) }];
  if (breakpoint) last.prompt_cache_breakpoint = { mode: 'explicit' };
  return [...items, { role, content }];
}

/** Newer models match their cache only at breakpoints, so each message of the repeated part keeps one. */
function inputOf(messages: Message[], hasBreakpoints: boolean): ResponseInputItem[] {
  const lastRepeated = hasBreakpoints ? messages.findLastIndex(({ cache }) => cache) : -1;
  return messages.flatMap((message, index) => itemsOf(message, index <= lastRepeated));
}

/** Whether the next request will start with all of this one. A conversation with no marks is taken to grow so. */
function isRepeatedWhole(messages: Message[]): boolean {
  if (messages.some(({ cache }) => cache)) return Boolean(messages.at(-1)?.cache);
  return messages.some(({ role }) => role === 'assistant');
}

export async function send(connection: Connection, request: SentRequest): Promise<ModelReply> {
  const { messages, effort, tier } = request;
  const hasBreakpoints =
    Boolean(request.cacheControl) && Number(/^gpt-(\d+(\.\d)?)/.exec(connection.name)?.[1]) >= FIRST_WITH_BREAKPOINTS;
  const response = await openAiClient(connection, tier).responses.create(
    {
      model: connection.name,
      instructions: request.system,
      input: inputOf(messages, hasBreakpoints),
      // By default OpenAI caches up to the newest message, and charges a quarter more for that.
      prompt_cache_options: hasBreakpoints && !isRepeatedWhole(messages) ? { mode: 'explicit' } : undefined,
      reasoning: effort && { effort },
      service_tier: tier,
      max_output_tokens: Math.max(request.maxOutputTokens ?? DEFAULT_MAX_OUTPUT_TOKENS, LEAST_OUTPUT_TOKENS),
      text: request.schema && { format: zodTextFormat(request.schema, 'reply') },
      tools: request.tools as Tool[] | undefined,
      // OpenAI keeps nothing, so reasoning between tool calls has to travel with the conversation.
      store: false,
      include: request.tools && ['reasoning.encrypted_content'],
    },
    { signal: request.signal },
  );
  return readResponse(response ?? {});
}

export async function embed(connection: Connection, texts: string[], { signal }: EmbedOptions): Promise<Embeddings> {
  // Not the SDK's default of base64, which some compatible servers ignore.
  const request = { model: connection.name, input: texts, encoding_format: 'float' as const };
  const { data, usage, model } = await openAiClient(connection).embeddings.create(request, { signal });
  return {
    vectors: data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding),
    usage: { ...NO_USAGE, inputTokens: usage?.prompt_tokens ?? 0 },
    reportedModel: model || connection.name,
  };
}
