import { InputError } from '../../../util/errors.ts';
import { findSyntaxError } from './jsonSyntax.ts';

const MAX_NESTING = 64;

/** A value of a list, with the line on which it starts. */
export interface ValueAtLine {
  line: number;
  value: unknown;
}

export function tooManyRows(name: string, maxRows: number): InputError {
  return new InputError(`${name} has more than ${maxRows} rows, which is the limit. Is it the right file?`);
}

/**
 * Gives the lines on which objects open, by the number of brackets around them, and refuses deep nesting and too many
 * rows before they are built. Every file takes this path, and jsonc-parser's visitor is slower on it.
 */
function findObjectLines(text: string, name: string, firstLine: number, maxRows: number): number[][] {
  const rowDepth = /^\s*\[/.test(text) ? 1 : 2;
  const objectLines: number[][] = [];
  let [line, depth, inString] = [firstLine, 0, false];
  for (let index = 0; index < text.length; index++) {
    const char = text.charAt(index);
    if (char === '\n') line++;
    if (char === '"') inString = !inString;
    if (inString && char === '\\') index++;
    if (inString) continue;
    const objects = char === '{' ? (objectLines[depth] ??= []).push(line) : 0;
    if (depth === rowDepth && objects > maxRows) throw tooManyRows(name, maxRows);
    if (char === '}' || char === ']') depth--;
    if ((char === '{' || char === '[') && ++depth > MAX_NESTING) {
      throw new InputError(`${name}, line ${line}: nested more than ${MAX_NESTING} levels deep, which is the limit.`);
    }
  }
  return objectLines;
}

function parse(
  text: string,
  name: string,
  firstLine = 1,
  maxRows = Infinity,
): { value: unknown; objectLines: number[][] } {
  const objectLines = findObjectLines(text, name, firstLine, maxRows);
  try {
    return { objectLines, value: JSON.parse(text) };
  } catch {
    const { offset, cause } = findSyntaxError(text);
    const line = firstLine + text.slice(0, offset).split('\n').length - 1;
    throw new InputError(`${name}, line ${line}: not valid JSON (${cause}). Correct that line.`);
  }
}

export function parseJsonValue(text: string, name: string): unknown {
  return parse(text, name).value;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function locate(values: unknown[], lines: number[] = []): ValueAtLine[] {
  let seen = 0;
  return values.map((value) => ({ value, line: lines[isObject(value) ? seen++ : Math.max(0, seen - 1)] ?? 1 }));
}

/** The items of a JSON list, of the one list in an object such as `{ "tasks": [...] }`, or of JSON Lines. */
export function parseJsonItems(text: string, name: string, maxRows: number): ValueAtLine[] {
  const limited = <T>(rows: T[]): T[] => {
    if (rows.length > maxRows) throw tooManyRows(name, maxRows);
    return rows;
  };
  if (/^\s*\{[^\n]*\}[^\S\n]*\n\s*\{/.test(text)) {
    limited(text.trim().split(/\n\s*/, maxRows + 1));
    return text
      .split('\n')
      .flatMap((json, index) => (json.trim() ? { line: index + 1, value: parse(json, name, index + 1).value } : []));
  }
  const { value, objectLines } = parse(text, name, 1, maxRows);
  if (Array.isArray(value)) return locate(limited(value), objectLines[1]);
  const [only, ...others] = isObject(value) ? Object.values(value) : [];
  const isWrapped = Array.isArray(only) && others.length === 0;
  return isWrapped ? locate(limited(only), objectLines[2]) : locate([value], objectLines[0]);
}
