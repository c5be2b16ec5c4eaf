import { z } from 'zod';
import { oneLine } from '../../data/names.ts';
import { redact } from '../../models/secrets.ts';
import type { AgentContext, VideoView } from '../agent.ts';
import { GROUND_RULES } from '../briefing.ts';

/** Goes up only when a field changes its meaning or is removed. */
const PROTOCOL_VERSION = 1;

/** The first line that a command reads. */
export interface TaskLine {
  type: 'task';
  formatVersion: typeof PROTOCOL_VERSION;
  instruction: string;
  video: Omit<VideoView, 'parts'> | null;
  hasHistory: boolean;
  cdpUrl: string;
  model: string | null;
  rules: string;
  maxSteps: number;
  maxSeconds: number;
}

/** What a command reads after a `step` and after a `search_history`. */
export type ReplyLine =
  | { type: 'recorded'; url: string; error: string | null; notices: string[]; stepsLeft: number }
  | { type: 'history'; records: string[]; stepsLeft: number };

const words = z.string().regex(/\S/, 'Must not be blank');
const tokens = z.int().nonnegative();

// Strict, so that a misspelt `cachedInputTokens` is an error and not a wrong bill.
const reportSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('step'), action: words, thought: z.string().nullish(), url: z.string().nullish() }),
  z.strictObject({ type: z.literal('search_history'), query: z.string(), thought: z.string().nullish() }),
  z.strictObject({
    type: z.literal('usage'),
    model: words,
    inputTokens: tokens,
    outputTokens: tokens,
    cachedInputTokens: tokens.default(0),
    cacheWriteTokens: tokens.default(0),
  }),
  z.strictObject({ type: z.literal('model_error'), message: z.string(), status: z.int().nullish() }),
  z.strictObject({ type: z.literal('answer'), text: z.string().nullable() }),
]);

/** A line that a command prints. */
export type Report = z.infer<typeof reportSchema>;

/** What a command did wrong, as the rest of a sentence that starts with its name. */
export class CommandFault extends Error {
  override name = 'CommandFault';
}

export async function taskLine(context: AgentContext): Promise<TaskLine> {
  const { instruction, video, history, browser, model, maxSteps, maxSeconds } = context;
  return {
    type: 'task',
    formatVersion: PROTOCOL_VERSION,
    instruction,
    video: video
      ? { perception: video.perception, path: video.path, frames: video.frames, captions: video.captions }
      : null,
    hasHistory: history !== undefined,
    cdpUrl: await browser.cdpUrl(),
    model: model.id === 'none' ? null : model.id,
    rules: GROUND_RULES,
    maxSteps,
    maxSeconds,
  };
}

/** Keys go first, so that shortening cannot leave half of one. */
export const excerpt = (text: string): string => oneLine(redact(text), 300);

export function readReport(line: string): Report {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    throw new CommandFault(`printed a line that is not JSON. Send logs to standard error. The line: ${excerpt(line)}`);
  }
  const { data, error } = reportSchema.safeParse(json);
  if (data) return data;
  const problems = error.issues.map(({ path, message }) => [...path.map(String), message].join(': '));
  throw new CommandFault(
    `printed a line that the protocol does not have (${excerpt(problems.join('; '))}). The line: ${excerpt(line)}`,
  );
}
