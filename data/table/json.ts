import { InputError, messageOf } from '../errors.ts';

const MAX_NESTING = 64;

/** A value of a list, with the line on which it starts. */
export interface Located {
  line: number;
  value: unknown;
}

interface Outline {
  /** The lines on which objects open, by the number of brackets around them. */
  objectLines: number[][];
  /** The first slip of the kind that typing makes. `JSON.parse` names no line for these. */
  slip?: { line: number; what: string };
}

function slipAt(char: string, previous: string): string | undefined {
  if (previous === ',' && (char === ']' || char === '}')) return `a comma before ${char}`;
  if (char === '/' || char === '#') return 'a comment';
  if ("'“”‘’".includes(char)) return `${char} in place of a straight double quote`;
  return undefined;
}

/** One pass before parsing, so that hostile nesting is refused before it is built. */
function outlineOf(text: string, name: string, firstLine: number): Outline {
  const outline: Outline = { objectLines: [] };
  let [line, depth, previous, inString] = [firstLine, 0, '', false];
  for (let index = 0; index < text.length; index++) {
    const char = text.charAt(index);
    if (char === '\n') line++;
    if (char === '"') inString = !inString;
    if (inString && char === '\\') index++;
    if (inString || char <= ' ') continue;
    const what = slipAt(char, previous);
    if (what) outline.slip ??= { line, what };
    if (char === '{') (outline.objectLines[depth] ??= []).push(line);
    if (char === '}' || char === ']') depth--;
    if ((char === '{' || char === '[') && ++depth > MAX_NESTING) {
      throw new InputError(`${name}, line ${line}: nested more than ${MAX_NESTING} levels deep, which is the limit.`);
    }
    previous = char;
  }
  return outline;
}

function syntaxProblem(error: unknown, text: string, firstLine: number): { line: number; what: string } {
  const message = messageOf(error);
  const position = Number(/at position (\d+)/.exec(message)?.[1] ?? Number.NaN);
  const snippet = /^Unexpected token .*?"(.*)"/s.exec(message)?.[1];
  const offset = snippet ? text.indexOf(snippet) + snippet.length / 2 : position;
  const isCutOff = !snippet && !(position < text.trimEnd().length);
  const line = firstLine + (isCutOff ? text.trimEnd() : text.slice(0, offset)).split('\n').length - 1;
  if (isCutOff) return { line, what: 'it ends too early, as if cut off' };
  return { line, what: message.replace(/( in JSON)? at position.*|, (\.\.\.)?".*/s, '').replace(/\p{Cc}/gu, '?') };
}

function parse(text: string, name: string, firstLine = 1): Outline & { value: unknown } {
  const outline = outlineOf(text, name, firstLine);
  try {
    return { ...outline, value: JSON.parse(text) };
  } catch (error) {
    const found = syntaxProblem(error, text, firstLine);
    const { line, what } = outline.slip && outline.slip.line <= found.line + 1 ? outline.slip : found;
    throw new InputError(`${name}, line ${line}: not valid JSON (${what}). Mend it there.`);
  }
}

export function parseJson(text: string, name: string): unknown {
  return parse(text, name).value;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function locate(values: unknown[], lines: number[] = []): Located[] {
  let seen = 0;
  return values.map((value) => ({ value, line: lines[isObject(value) ? seen++ : Math.max(0, seen - 1)] ?? 1 }));
}

/** The items of a JSON list, of the one list in an object such as `{ "tasks": [...] }`, or of JSON Lines. */
export function parseJsonItems(text: string, name: string): Located[] {
  if (/^\s*\{[^\n]*\}[^\S\n]*\n\s*\{/.test(text)) {
    return text
      .split('\n')
      .flatMap((json, index) => (json.trim() ? { line: index + 1, value: parse(json, name, index + 1).value } : []));
  }
  const { value, objectLines } = parse(text, name);
  if (Array.isArray(value)) return locate(value, objectLines[1]);
  const [only, ...others] = isObject(value) ? Object.values(value) : [];
  return Array.isArray(only) && others.length === 0 ? locate(only, objectLines[2]) : locate([value], objectLines[0]);
}
