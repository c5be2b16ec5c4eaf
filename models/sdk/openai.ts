import OpenAI from 'openai';
import { zodTextFormat } from 'openai/helpers/zod';
import type { Response, ResponseInputContent, ResponseInputItem, Tool } from 'openai/resources/responses/responses';
import type { Connection } from '../connection.ts';
import { DEFAULT_MAX_OUTPUT_TOKENS } from '../defaults.ts';
import type { EmbedOptions, Embeddings } from '../embeddings.ts';
import { HttpFailure, SDK_OPTIONS } from '../http.ts';
import { NO_USAGE, type Message, type ModelReply, type ModelRequest, type Part } from '../model.ts';
import { dataUrl, textOf, withoutBlanks } from './content.ts';

const FIRST_WITH_BREAKPOINTS = 5.6;
const LEAST_OUTPUT_TOKENS = 16;

export function clientFor({ provider, key, url }: Connection): OpenAI {
  const options = { apiKey: key, baseURL: url, ...SDK_OPTIONS };
  if (provider === 'openai') return new OpenAI(options);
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
function inputOf(messages: Message[], model: string): ResponseInputItem[] {
  const hasBreakpoints = Number(/^gpt-(\d+(\.\d)?)/.exec(model)?.[1]) >= FIRST_WITH_BREAKPOINTS;
  const lastRepeated = hasBreakpoints ? messages.findLastIndex(({ cache }) => cache) : -1;
  return messages.flatMap((message, index) => itemsOf(message, index <= lastRepeated));
}

function replyOf(response: Response): ModelReply {
  const { error, usage, output, incomplete_details: incomplete } = response;
  const declined = incomplete?.reason === 'content_filter' || /policy|invalid_prompt/.test(error?.code ?? '');
  // A failure can come with status 200. One that was billed is a reply, so that its usage is counted.
  if (error && !declined && !usage?.total_tokens) {
    const status = error.code === 'rate_limit_exceeded' ? 429 : error.code === 'server_error' ? 500 : 400;
    throw new HttpFailure(status, error.message);
  }
  const messages = output.filter((item) => item.type === 'message');
  // Commentary on the way would spoil a final answer that is JSON.
  const answers = messages.filter(({ phase }) => phase === 'final_answer');
  const content = (answers.length > 0 ? answers : messages).flatMap((message) => message.content);
  const refused = declined || content.some(({ type }) => type === 'refusal');
  return {
    text: content.map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join(''),
    stop: refused ? 'refused' : error || response.status === 'incomplete' ? 'truncated' : 'complete',
    usage: {
      inputTokens: usage?.input_tokens ?? 0,
      cachedInputTokens: usage?.input_tokens_details?.cached_tokens ?? 0,
      cacheWriteTokens: usage?.input_tokens_details?.cache_write_tokens ?? 0,
      outputTokens: usage?.output_tokens ?? 0,
    },
    reportedModel: response.model,
    native: output,
  };
}

export async function send(connection: Connection, request: ModelRequest): Promise<ModelReply> {
  const response = await clientFor(connection).responses.create(
    {
      model: connection.name,
      instructions: request.system,
      input: inputOf(request.messages, connection.name),
      max_output_tokens: Math.max(request.maxOutputTokens ?? DEFAULT_MAX_OUTPUT_TOKENS, LEAST_OUTPUT_TOKENS),
      text: request.schema && { format: zodTextFormat(request.schema, 'reply') },
      tools: request.tools as Tool[] | undefined,
      // OpenAI keeps nothing, so reasoning between tool calls has to travel with the conversation.
      store: false,
      include: request.tools && ['reasoning.encrypted_content'],
    },
    { signal: request.signal },
  );
  return replyOf(response);
}

export async function embed(connection: Connection, texts: string[], { signal }: EmbedOptions): Promise<Embeddings> {
  // Not the SDK's default of base64, which some compatible servers ignore.
  const request = { model: connection.name, input: texts, encoding_format: 'float' as const };
  const { data, usage, model } = await clientFor(connection).embeddings.create(request, { signal });
  return {
    vectors: data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding),
    usage: { ...NO_USAGE, inputTokens: usage?.prompt_tokens ?? 0 },
    reportedModel: model || connection.name,
  };
}
