import type { ZodType } from 'zod';
import { hashOf } from '../../data/names.ts';
import { ask } from '../../models/ask.ts';
import type { Part } from '../../models/model.ts';
import type { JudgeInput } from '../judge.ts';

/** One stage of a judge. */
export interface Question<T> {
  system: string;
  parts: Part[];
  schema: ZodType<T>;
  /** Reads the reply of a model without structured output. */
  readText?: (reply: string) => T | undefined;
}

/** Asks again after an unreadable reply, then throws UnreadableReplyError, which leaves the episode unjudged. */
export function askModel<T>(
  { model, signal }: JudgeInput,
  { system, parts, schema, readText }: Question<T>,
): Promise<T> {
  return ask(model, { system, messages: [{ role: 'user', parts }], schema, signal }, { readText });
}

/** Pays for a question once per run folder, whichever agent's episode or whichever judge raises it. */
export function askOnce<T>(input: JudgeInput, question: Question<T>): Promise<T> {
  const content = question.parts.map((part) =>
    part.type === 'text' ? part.text : part.type === 'image' ? hashOf(part.data) : part.hash,
  );
  return input.remember([input.model.id, question.system, content], question.schema, () => askModel(input, question));
}
