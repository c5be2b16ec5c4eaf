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
  /** Items in the provider's own format, such as tool calls and their results. They go unchanged, before `parts`. */
  native?: unknown[];
}

export interface ModelRequest {
  system?: string;
  messages: Message[];
  /** Asks for JSON of this shape: an object, with `nullable` in place of `optional`. */
  schema?: ZodType;
  /** Tool definitions in the provider's own format. */
  tools?: unknown[];
  /** Includes the model's reasoning. */
  maxOutputTokens?: number;
  signal?: AbortSignal;
  /**
   * Told of time that is not the caller's doing, so that its clock can leave it out:
   * a rate limit or back-off before it starts, and an upload or a failed try once it is `past`.
   */
  onWait?: (milliseconds: number, past?: boolean) => void;
  /** Told of each try that was sent and never answered before another is made. The provider may have billed it. */
  onCutOff?: () => void;
}

export type CallOptions = Pick<ModelRequest, 'signal' | 'onWait' | 'onCutOff'>;

/** `inputTokens` includes the cached and cache-write ones; `outputTokens` includes reasoning. */
export interface Usage {
  inputTokens: number;
  cachedInputTokens: number;
  cacheWriteTokens: number;
  outputTokens: number;
}

export interface ModelReply {
  text: string;
  /** `truncated` also covers a reply that the provider gave up on as malformed. */
  stop: 'complete' | 'truncated' | 'refused';
  usage: Usage;
  /** The model as the provider named it, which differs from the one asked for after a reroute. */
  reportedModel: string;
  /** The reply in the provider's own format, with its reasoning and tool calls, to send back as `Message.native`. */
  native?: unknown[];
}

export interface Model {
  /** `provider/model`. */
  readonly id: string;
  readonly acceptsVideo?: boolean;
  generate(request: ModelRequest): Promise<ModelReply>;
}

export const NO_USAGE: Usage = { inputTokens: 0, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

export const text = (value: string): Part => ({ type: 'text', text: value });

export const image = (data: Buffer): Part => ({
  type: 'image',
  data,
  mimeType: data.subarray(1, 4).toString() === 'PNG' ? 'image/png' : 'image/jpeg',
});
