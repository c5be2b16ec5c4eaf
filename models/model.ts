import type { ZodType } from 'zod';

export type Part =
  | { type: 'text'; text: string }
  | { type: 'image'; data: Buffer; mimeType: string }
  /** `hash` names the content, so that a provider uploads each video once. */
  | { type: 'video'; path: string; mimeType: string; hash: string };

export interface Message {
  role: 'user' | 'assistant';
  parts: Part[];
  /** Later requests repeat everything up to here, so a provider may cache it. */
  cache?: boolean;
}

export interface ModelRequest {
  system?: string;
  messages: Message[];
  /** Asks for JSON of this shape: an object, with `nullable` in place of `optional`. */
  schema?: ZodType;
  maxOutputTokens?: number;
  signal?: AbortSignal;
  /** Told of each wait for a rate limit or back-off before it starts, so that the caller's clock can stop. */
  onWait?: (milliseconds: number) => void;
}

/** `inputTokens` includes the cached and cache-write ones; `outputTokens` includes reasoning. */
export interface Usage {
  inputTokens: number;
  cachedInputTokens: number;
  cacheWriteTokens: number;
  outputTokens: number;
}

export interface ModelReply {
  text: string;
  stop: 'complete' | 'truncated' | 'refused';
  usage: Usage;
  /** The model as the provider named it, which differs from the one asked for after a reroute. */
  reportedModel: string;
}

export interface Model {
  /** `provider/model`. */
  readonly id: string;
  readonly acceptsVideo?: boolean;
  generate(request: ModelRequest): Promise<ModelReply>;
}

export const text = (value: string): Part => ({ type: 'text', text: value });

export const image = (data: Buffer): Part => ({
  type: 'image',
  data,
  mimeType: data.subarray(1, 4).toString() === 'PNG' ? 'image/png' : 'image/jpeg',
});
