import { z } from 'zod';
import { oneLine } from '../../util/names.ts';
import { redact } from '../../util/secrets.ts';
import type { AgentContext } from '../agent.ts';
import { GROUND_RULES } from '../prompt.ts';
import { toolsOf } from '../context/context.ts';
import { inputSchemaOf } from '../context/tool.ts';

/** Goes up only when a field changes its meaning or is removed. */
const PROTOCOL_VERSION = 1;

/** A tool's result as JSON. `data` is base64. */
export type ResultPart = { type: 'text'; text: string } | { type: 'image'; mimeType: string; data: string };

/** What a command reads after a `step`, a `tool` and a `search_history`. */
export type ReplyLine =
  | { type: 'recorded'; url: string; error: string | null; notices: string[]; stepsLeft: number }
  | { type: 'tool_result'; parts: ResultPart[]; error: string | null; stepsLeft: number }
  | { type: 'history'; records: string[]; stepsLeft: number };

const words = z.string().regex(/\S/, 'Must not be blank');
const seconds = z.number().min(0).max(86_400);
const tokens = z.int().nonnegative();

// Strict, so that a misspelt `cachedInputTokens` is an error and not a wrong bill.
const messageSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('step'), action: words, thought: z.string().nullish(), url: z.string().nullish() }),
  z.strictObject({
    type: z.literal('tool'),
    name: words,
    input: z.unknown().default({}),
    thought: z.string().nullish(),
  }),
  // The same as calling that tool, but the reply lists the records.
  z.strictObject({ type: z.literal('search_history'), query: z.string(), thought: z.string().nullish() }),
  z.strictObject({
    type: z.literal('usage'),
    model: words,
    inputTokens: tokens,
    outputTokens: tokens,
    cachedInputTokens: tokens.default(0),
    cacheWriteTokens: tokens.default(0),
  }),
  z.strictObject({ type: z.literal('wait'), seconds }),
  z.strictObject({ type: z.literal('model_call') }),
  z.strictObject({
    type: z.literal('model_reply'),
    finishReason: z.string().nullable(),
    error: z.unknown().optional(),
  }),
  z.strictObject({
    type: z.literal('model_error'),
    message: z.string(),
    status: z.int().nullish(),
    retryAfter: seconds.nullish(),
  }),
  z.strictObject({ type: z.literal('answer'), text: z.string().nullable(), reason: z.string().nullish() }),
]);

/** A line that a command prints. */
export type CommandMessage = z.infer<typeof messageSchema>;

export type MessageOf<Type extends CommandMessage['type']> = Extract<CommandMessage, { type: Type }>;

/** What a command did wrong, as the rest of a sentence that starts with its name. */
export class CommandFault extends Error {
  override name = 'CommandFault';
}

/** The first line that a command reads. */
export async function taskLine(context: AgentContext): Promise<object> {
  const { instruction, video, history, browser, model, maxSteps, maxSeconds } = context;
  return {
    type: 'task',
    formatVersion: PROTOCOL_VERSION,
    instruction,
    video: video
      ? { perception: video.perception, path: video.path, frames: video.frames, captions: video.captions }
      : null,
    hasHistory: history !== undefined,
    historyKeywordsOnly: history?.keywordsOnly,
    tools: toolsOf(context).map(({ name, description, input }) => ({ name, description, input: inputSchemaOf(input) })),
    cdpUrl: await browser.cdpUrl(),
    model: model.id === 'none' ? null : model.id,
    rules: GROUND_RULES,
    maxSteps,
    maxSeconds,
  };
}

/** Keys go first, so that shortening cannot leave half of one. */
export const excerpt = (text: string): string => oneLine(redact(text), 300);

export function readMessage(line: string): CommandMessage {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    throw new CommandFault(`printed a line that is not JSON. Send logs to standard error. The line: ${excerpt(line)}`);
  }
  const { data, error } = messageSchema.safeParse(json);
  if (data) return data;
  const problems = error.issues.map(({ path, message }) => [...path.map(String), message].join(': '));
  throw new CommandFault(
    `printed a line that the protocol does not have (${excerpt(problems.join('; '))}). The line: ${excerpt(line)}`,
  );
}
