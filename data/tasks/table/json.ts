import { createRequire } from 'node:module';
import type * as Jsonc from 'jsonc-parser';
import { InputError } from '../../../util/errors.ts';
import { tryOrUndefined } from '../../../util/tryOrUndefined.ts';

const MAX_NESTING = 64;

/** The messages of `JSON.parse` differ between Node versions, and some name no place. So another parser finds it. */
function refuseSyntax(text: string, name: string, firstLine: number): never {
  // Loaded on demand but synchronously, because Playwright collects tests synchronously.
  const jsonc: typeof Jsonc = createRequire(import.meta.url)('jsonc-parser');
  const onError: Jsonc.JSONVisitor['onError'] = (code, offset, length, line, column) => {
    // `CommaExpected` becomes `comma expected`. The text is not quoted, because the wrong file may hold a key.
    const words = jsonc.printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
    const isCutOff = offset + length >= text.trimEnd().length && !/^[\]}]/.test(text.charAt(offset));
    const cause = isCutOff ? 'it ends too early, as if cut off' : `${words.toLowerCase()} at column ${column + 1}`;
    throw new InputError(
      `${name}, line ${firstLine + line}: not valid JSON (${cause}). ` +
        'JSON has straight double quotes, no comments, and no comma before ] or }.',
    );
  };
  const onBegin: Jsonc.JSONVisitor['onArrayBegin'] = (_offset, _length, _line, _column, path) =>
    checkNesting([], name, path().length);
  jsonc.visit(text, { onError, onArrayBegin: onBegin, onObjectBegin: onBegin }, { disallowComments: true });
  throw new InputError(`${name}, line ${firstLine}: not valid JSON.`);
}

function checkNesting(value: unknown, name: string, depth = 0): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth >= MAX_NESTING) throw new InputError(`${name} is nested more than ${MAX_NESTING} levels deep.`);
  for (const inner of Object.values(value)) checkNesting(inner, name, depth + 1);
}

export function parseJson(text: string, name: string, firstLine = 1): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    refuseSyntax(text, name, firstLine);
  }
  checkNesting(value, name);
  return value;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The items of a JSON list, of the one list in an object such as `{ "tasks": [...] }`, or of JSON Lines. */
export function parseJsonItems(text: string, name: string): { place: string; value: unknown }[] {
  if (/^\s*\{[^\n]*\}[^\S\n]*\n\s*\{/.test(text)) {
    const lines = text.split('\n');
    return lines.flatMap((json, index) =>
      json.trim() ? { place: `${name}, line ${index + 1}`, value: parseJson(json, name, index + 1) } : [],
    );
  }
  const whole = parseJson(text, name);
  const [list, ...others] = isObject(whole) ? Object.values(whole) : [whole];
  const items: unknown[] = Array.isArray(list) && others.length === 0 ? list : [whole];
  return items.map((value, index) => ({ place: `${name}, row ${index + 1}`, value }));
}

/** A cell of a table holds a nested value as JSON text. */
export function nestedValue(cell: unknown): unknown {
  if (typeof cell !== 'string' || !/^[[{]/.test(cell)) return cell;
  return tryOrUndefined(() => JSON.parse(cell)) ?? cell;
}

/** `{ "size": "32x32" }` becomes `size: 32x32`. */
export function textLines(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(textLines);
  if (value === undefined || value === null) return [];
  if (typeof value !== 'object') return [typeof value === 'string' ? value : JSON.stringify(value)];
  return Object.entries(value).map(([name, inner]) => `${name}: ${textLines(inner).join(', ')}`);
}
