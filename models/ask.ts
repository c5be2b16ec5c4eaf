import { z } from 'zod';
import { UnreadableReplyError } from './errors.ts';
import { text, type Message, type Model, type ModelReply, type ModelRequest } from './model.ts';

const TRIES = 3;
/** How much of a bad reply is shown back to the model. A looping one could fill a small context. */
const LONGEST_ECHO = 2000;
const FENCED = /^```(?:json)?([^]*)```$/i;

type ReadText<T> = (text: string) => T | undefined;
type Reading<T> = { value: T } | { problem: string };

function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** The outermost `{…}` stretches of a text. Braces inside their strings do not count. */
function objectsIn(prose: string): string[] {
  const objects: string[] = [];
  let [start, depth, inString] = [0, 0, false];
  for (let at = 0; at < prose.length; at++) {
    const char = prose[at];
    if (inString && char === '\\') at++;
    else if (char === '"' && depth > 0) inString = !inString;
    else if (inString) continue;
    else if (char === '{' && depth++ === 0) start = at;
    else if (char === '}' && depth > 0 && --depth === 0) objects.push(prose.slice(start, at + 1));
  }
  return objects;
}

/** Two different answers in one reply are no answer. */
function onlyObjectIn<T>(prose: string, schema: z.ZodType<T>): T | undefined {
  const valid = objectsIn(prose).flatMap((json) => schema.safeParse(parseJson(json)).data ?? []);
  return new Set(valid.map((value) => JSON.stringify(value))).size === 1 ? valid[0] : undefined;
}

function read<T>(reply: ModelReply, schema: z.ZodType<T>, readText: ReadText<T>): Reading<T> {
  if (reply.stop === 'refused') return { problem: 'It was a refusal.' };
  if (reply.stop === 'truncated') return { problem: 'It was cut off before its end.' };
  const whole = reply.text.trim();
  const json = parseJson(FENCED.exec(whole)?.[1] ?? whole);
  const parsed = schema.safeParse(json);
  const value = parsed.success ? parsed.data : readText(reply.text);
  if (value !== undefined) return { value };
  return {
    problem: json === undefined || !parsed.error ? 'It was not one JSON object.' : z.prettifyError(parsed.error),
  };
}

function correction(reply: ModelReply, problem: string): Message[] {
  const complaint = `That reply could not be used. ${problem}\nReply again, briefly, with only the JSON object.`;
  return [
    { role: 'assistant', parts: [text(reply.text.slice(0, LONGEST_ECHO).trim() || '(no reply)')] },
    { role: 'user', parts: [text(complaint)] },
  ];
}

/**
 * Gets a value of the request's schema. A bad reply is shown to the model with what was wrong, and asked for again.
 * `readText` reads a complete reply that is not that JSON object as a whole; by default, one such object amid prose.
 */
export async function ask<T>(
  model: Model,
  request: ModelRequest & { schema: z.ZodType<T> },
  { readText = (prose) => onlyObjectIn(prose, request.schema) }: { readText?: ReadText<T> } = {},
): Promise<T> {
  let next: ModelRequest = request;
  for (let tries = 1; ; tries++) {
    const reply = await model.generate(next);
    const reading = read(reply, request.schema, readText);
    if ('value' in reading) return reading.value;
    if (tries === TRIES) {
      const message = `${model.id} gave no readable reply in ${TRIES} tries. The last one: ${reading.problem}`;
      throw new UnreadableReplyError(message, reply.text);
    }
    const limit = next.maxOutputTokens;
    next = {
      ...request,
      messages: [...request.messages, ...correction(reply, reading.problem)],
      // Reasoning can use up a small limit before the answer starts.
      maxOutputTokens: limit && reply.stop === 'truncated' ? limit * 2 : limit,
    };
  }
}
