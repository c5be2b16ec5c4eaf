import type { ZodType } from 'zod';
import type { UnreadableKind } from './errors.ts';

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

/** How a call is made, as against what it asks. A provider that lacks or rejects one gets a plain call. */
export interface ModelOptions {
  /** How hard the model thinks. Default: the provider's own. */
  effort?: 'low' | 'medium' | 'high' | 'xhigh' | 'max';
  /** How many tokens Gemini spends on each frame of a video. Default: the provider's own. */
  videoResolution?: 'low' | 'medium' | 'high';
  /** Half the price at Gemini and OpenAI, for a call that can wait some minutes. */
  tier?: 'flex';
}

export interface ModelRequest extends ModelOptions {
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
  /** Told of what was billed besides the reply, such as a try that failed halfway. */
  onBilled?: (billed: Billed) => void;
  /** Told what went wrong in each try that is made again. */
  onFailedTry?: (problem: string) => void;
  /** Says why the caller will not be able to use a reply, so that the transcript can mark it. */
  problemWith?: (reply: ModelReply) => string | undefined;
}

export type CallOptions = Pick<ModelRequest, 'signal' | 'onWait' | 'onCutOff' | 'onBilled' | 'onFailedTry'>;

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
  /** More exactly why a reply is not complete. */
  unreadable?: UnreadableKind;
  usage: Usage;
  /** The model as the provider named it, which differs from the one asked for after a reroute. */
  reportedModel: string;
  /** Set if the provider says that it served the call at this tier. */
  tier?: ModelOptions['tier'];
  /** The options that the provider rejected, so that the reply was made without them. */
  ignored?: ('effort' | 'videoResolution')[];
  /** The reply in the provider's own format, with its reasoning and tool calls, to send back as `Message.native`. */
  native?: unknown[];
}

/** What a provider charges for. */
export interface Billed extends Pick<ModelReply, 'usage' | 'tier' | 'ignored'> {
  reportedModel?: string;
  /** Of an explicit cache: its tokens times its lifetime. */
  storedTokenHours?: number;
  /** The call is billed for more than its tokens, such as for a web search, so its cost is unknown. */
  hasOtherFees?: boolean;
}

export interface Model {
  /** `provider/model`. */
  readonly id: string;
  readonly acceptsVideo?: boolean;
  generate(request: ModelRequest): Promise<ModelReply>;
}

export interface EmbedOptions extends CallOptions {
  /** Some models embed a question differently from what answers it. The default is `document`. */
  kind?: 'query' | 'document';
}

/** What a provider gives for one batch of texts to embed. */
export interface Embeddings extends Pick<ModelReply, 'usage' | 'reportedModel'> {
  vectors: number[][];
}

/** The same model, with these options in every request that does not set its own. */
export function withOptions(model: Model, options: ModelOptions): Model {
  const generate: Model['generate'] = ({
    effort = options.effort,
    videoResolution = options.videoResolution,
    tier = options.tier,
    ...request
  }) => model.generate({ ...request, effort, videoResolution, tier });
  return { id: model.id, acceptsVideo: model.acceptsVideo, generate };
}

export const NO_USAGE: Usage = { inputTokens: 0, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

export const text = (value: string): Part => ({ type: 'text', text: value });

export const image = (data: Buffer): Part => ({
  type: 'image',
  data,
  mimeType: data.subarray(1, 4).toString() === 'PNG' ? 'image/png' : 'image/jpeg',
});
