import { DEFAULT_MAX_OUTPUT_TOKENS } from './defaults.ts';
import { NO_USAGE, type ModelRequest, type Part, type Usage } from './model.ts';

const BYTES_PER_TOKEN = 2;
/** The most that a provider charges for one image of screen size. Also covers a tool's definition or result. */
const IMAGE_TOKENS = 5000;
/** About a quarter of an hour of video with sound, at Gemini's rate. */
const VIDEO_TOKENS = 100_000;

const textTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

function tokensOf(part: Part): number {
  if (part.type === 'text') return textTokens(part.text);
  return part.type === 'image' ? IMAGE_TOKENS : VIDEO_TOKENS;
}

/** A generous guess at what a request could use, with nothing cached and every output token spent. */
export function mostUsageOf({ system = '', messages, tools = [], schema, maxOutputTokens }: ModelRequest): Usage {
  const opaqueItems = tools.length + (schema ? 1 : 0) + messages.flatMap(({ native = [] }) => native).length;
  const partTokens = messages.flatMap(({ parts }) => parts).reduce((sum, part) => sum + tokensOf(part), 0);
  return {
    ...NO_USAGE,
    inputTokens: textTokens(system) + partTokens + opaqueItems * IMAGE_TOKENS,
    outputTokens: maxOutputTokens ?? DEFAULT_MAX_OUTPUT_TOKENS,
  };
}
