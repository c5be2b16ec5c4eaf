import { z } from 'zod';
import { tryOrUndefined } from '../util/tryOrUndefined.ts';
import { DEFAULT_MAX_OUTPUT_TOKENS, LOCAL_MAX_OUTPUT_TOKENS } from './defaults.ts';
import { UnreadableReplyError, type UnreadableKind } from './errors.ts';
import { text, type Message, type Model, type ModelReply, type ModelRequest } from './model.ts';

const TRIES = 3;
/** How much of a bad reply is shown back to the model. A looping one could fill a small context. */
const LONGEST_ECHO = 2000;
const FENCED = /^```(?:json)?([^]*)```$/i;

type ReadText<T> = (text: string) => T | undefined;

export interface AskOptions<T> {
  /** Reads a complete reply that is not the JSON object as a whole. By default, one such object amid prose. */
  readText?: ReadText<T>;
  /** Other names that a reply may use for the schema's fields, such as `{ reasoning: 'explanation' }`. */
  aliases?: Record<string, string>;
}

type Reading<T> = { value: T; problem?: undefined } | { problem: string };

const PROBLEMS: Record<UnreadableKind, string> = {
  refusal: 'It was a refusal.',
  filter: "The provider's filter blocked it.",
  'output-limit': 'It was cut off at the output limit.',
  malformed: 'It was malformed.',
};

/** Why a reply that could not be used was of no use. A user's own model may tell only its `stop`. */
export function unreadableKind({ stop, unreadable }: ModelReply): UnreadableKind {
  return unreadable ?? ({ complete: 'malformed', truncated: 'output-limit', refused: 'refusal' } as const)[stop];
}

/** The output limit for the next try: twice as high after a reply that met it, as reasoning can use it all up. */
export function nextOutputLimit({ id }: Model, reply: ModelReply, limit: number | undefined): number | undefined {
  if (unreadableKind(reply) !== 'output-limit') return limit;
  return 2 * (limit ?? (id.startsWith('local/') ? LOCAL_MAX_OUTPUT_TOKENS : DEFAULT_MAX_OUTPUT_TOKENS));
}

/** In words, why a reply is not complete. */
export const whyIncomplete = (reply: ModelReply): string => PROBLEMS[unreadableKind(reply)];

/** The value in a model's JSON, or undefined if it is not JSON. */
export const jsonIn = (json: string): unknown => tryOrUndefined(() => JSON.parse(json));

function renamed(value: unknown, aliases: Map<string, string>): unknown {
  if (aliases.size === 0 || !value || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => {
      const proper = aliases.get(name);
      return [proper === undefined || proper in value ? name : proper, renamed(inner, aliases)];
    }),
  );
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
function onlyObjectIn<T>(prose: string, parse: (json: unknown) => z.ZodSafeParseResult<T>): T | undefined {
  const valid = objectsIn(prose).flatMap((json) => parse(jsonIn(json)).data ?? []);
  return new Set(valid.map((value) => JSON.stringify(value))).size === 1 ? valid[0] : undefined;
}

function read<T>(reply: ModelReply, schema: z.ZodType<T>, { readText, aliases = {} }: AskOptions<T>): Reading<T> {
  if (reply.stop === 'refused' || reply.stop === 'truncated') return { problem: whyIncomplete(reply) };
  const whole = reply.text.trim();
  const json = jsonIn(FENCED.exec(whole)?.[1] ?? whole);
  const parse = (given: unknown): z.ZodSafeParseResult<T> =>
    schema.safeParse(renamed(given, new Map(Object.entries(aliases))));
  const parsed = parse(json);
  const value = parsed.success ? parsed.data : readText ? readText(reply.text) : onlyObjectIn(reply.text, parse);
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

/** Gets a value of the request's schema. A bad reply is shown to the model with what was wrong, and asked for again. */
export async function ask<T>(
  model: Model,
  request: ModelRequest & { schema: z.ZodType<T> },
  options: AskOptions<T> = {},
): Promise<T> {
  const problemWith = (reply: ModelReply): string | undefined => read(reply, request.schema, options).problem;
  let next: ModelRequest = request;
  for (let tries = 1; ; tries++) {
    const reply = await model.generate({ ...next, problemWith });
    const reading = read(reply, request.schema, options);
    if (reading.problem === undefined) return reading.value;
    if (tries === TRIES) {
      const message = `${model.id} gave no readable reply in ${TRIES} tries. The last one: ${reading.problem}`;
      throw new UnreadableReplyError(message, reply.text, unreadableKind(reply));
    }
    next = {
      ...request,
      messages: [...request.messages, ...correction(reply, reading.problem)],
      maxOutputTokens: nextOutputLimit(model, reply, next.maxOutputTokens),
    };
  }
}
