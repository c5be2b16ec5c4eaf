import type { ZodType } from 'zod';
import { hashOf } from '../../util/names.ts';
import { ask, type AskOptions } from '../../models/ask.ts';
import type { ModelOptions, Part } from '../../models/model.ts';
import type { JudgeInput } from '../judge.ts';

/** One stage of a judge. */
interface JudgeQuestion<T> extends AskOptions<T>, Pick<ModelOptions, 'effort'> {
  system: string;
  parts: Part[];
  schema: ZodType<T>;
}

/** Asks again after an unreadable reply, then throws UnreadableReplyError, which leaves the episode unjudged. */
export function askModel<T>(
  { model, signal }: JudgeInput,
  { system, parts, schema, effort, readText, aliases }: JudgeQuestion<T>,
): Promise<T> {
  return ask(model, { system, messages: [{ role: 'user', parts }], schema, effort, signal }, { readText, aliases });
}

/** Asks a question only once for each run folder. Other agents' episodes and other judges reuse the reply. */
export function askAndRemember<T>(input: JudgeInput, question: JudgeQuestion<T>): Promise<T> {
  const content = question.parts.map((part) =>
    part.type === 'text' ? part.text : part.type === 'image' ? hashOf(part.data) : part.hash,
  );
  return input.remember([input.model.id, question.system, content], question.schema, () => askModel(input, question));
}
