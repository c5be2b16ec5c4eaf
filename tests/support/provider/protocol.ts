import { createHash } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { Usage } from '../../../models/model.ts';

export type ApiName = 'gemini' | 'openai' | 'anthropic' | 'local';
export type JsonSchema = Record<string, any>;

/** A request that the provider accepted, in the same form for every API. */
export interface Call {
  api: ApiName;
  model: string;
  system: string;
  /** Every text of the conversation in order, tool results included. */
  texts: string[];
  /** The system text and all the others, joined. */
  text: string;
  images: Buffer[];
  videos: Buffer[];
  schema?: JsonSchema;
  /** The names at the top of the schema. */
  properties: string[];
  /** How many replies of the model the conversation already holds. */
  turn: number;
  body: any;
  /** In lower case, if they were asked for. */
  effort?: string;
  tier?: string;
  /** Set once the call is billed. */
  usage?: Usage;
}

export interface HttpError {
  status: number;
  message?: string;
  /** Seconds, sent as each provider sends it. A server error has 0 unless this is null, which keeps tests quick. */
  retryAfter?: number | null;
  code?: string;
  details?: unknown[];
}
export type NamedError = 'dead-key' | 'spent-quota' | 'retired-model' | 'rate-limit';

export interface ToolCall {
  /** For OpenAI's computer tool, `computer` with the input `{ actions, pending_safety_checks? }`. */
  name: string;
  input?: any;
}

/** With none of `json`, `text` and `toolCalls`, the reply is a valid instance of the schema. */
export interface Reply {
  json?: unknown;
  text?: string;
  toolCalls?: ToolCall[];
  /** Gemini tells a refusal as a filter, and Anthropic a filter as a refusal. Only those two have `malformed`. */
  stop?: 'truncated' | 'refused' | 'filtered' | 'malformed';
  /** The finish reason in the provider's own word (for OpenAI, the status), or null for none. The call is billed. */
  finish?: string | null;
  error?: HttpError | NamedError;
  /** Sends `error` in the body of a reply with status 200, as a router or a failing provider does. */
  status200?: boolean;
  /** The whole body, sent with status 200 and not billed. */
  body?: unknown;
  /** Bills the call and then breaks the connection. */
  drop?: boolean;
  /** Never answers, and bills nothing. */
  hang?: boolean;
  delayMs?: number;
  /** In a stream, the rest waits for this, which may also break the connection. */
  afterFirstEvent?: (response: ServerResponse) => unknown;
  usage?: Partial<Usage>;
  /** Serves a flex call at the standard tier. */
  upgrade?: boolean;
  /** The model to report, as after a reroute. */
  model?: string;
}

/** One piece of a prompt. `mark` is a cache breakpoint after it. */
export type Block = { role: string; mark?: boolean } & (
  | { text: string }
  | { image: Buffer }
  | { video: Buffer; isHigh?: boolean }
  | { other: unknown }
);

export interface Prompt {
  model: string;
  system: string;
  blocks: Block[];
  schema?: JsonSchema;
  tools?: unknown;
  /** Where a cached prefix can end: after any block, or only at marks, which may also look back some blocks. */
  caching: 'anywhere' | { lookBack: number };
  /** The tokens that come from an explicit cache. */
  storedTokens?: number;
  effort?: string;
  tier?: string;
  /** Anthropic refuses such a request, and bills it. */
  asksForReasoning?: boolean;
}

export interface Answer extends Pick<Reply, 'stop' | 'finish'> {
  text: string;
  toolCalls: ToolCall[];
  model: string;
  usage: Usage;
  /** The part of `usage.outputTokens` that was reasoning. */
  reasoningTokens: number;
  tier?: string;
  refusalCategory?: 'reasoning_extraction';
}

export interface Api {
  /** Throws a `Rejection` for whatever the provider would refuse. */
  read(body: any, url: URL): Prompt;
  write(answer: Answer, body: any): unknown;
  errors: Record<NamedError, HttpError>;
  errorBody(error: HttpError): unknown;
}

export class Rejection extends Error {
  readonly error: HttpError;

  constructor(error: HttpError) {
    super(error.message);
    this.error = error;
  }
}

export function demand(condition: unknown, message: string, status = 400): asserts condition {
  if (!condition) throw new Rejection({ status, message });
}

export function allowOnly<T>(value: object, keys: (keyof T & string)[]) {
  for (const key of Object.keys(value)) demand((keys as string[]).includes(key), `Unknown parameter: '${key}'.`);
}

export const digest = (...values: unknown[]) => createHash('sha256').update(JSON.stringify(values)).digest('base64');

export function imageFrom(base64: string, mimeType: string): Buffer {
  const image = Buffer.from(base64, 'base64');
  const start = { 'image/png': '89504e47', 'image/jpeg': 'ffd8ff', 'image/webp': '52494646' }[mimeType];
  demand(start && image.toString('hex', 0, 4).startsWith(start), `The image is not valid ${mimeType}.`);
  return image;
}

export function imageFromUrl(url: string): Buffer {
  const [, mimeType, base64] = /^data:([^;]+);base64,(.*)$/.exec(url) ?? [];
  demand(mimeType && base64, 'Invalid image URL: expected base64 data.');
  return imageFrom(base64, mimeType);
}
