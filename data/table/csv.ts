import { createRequire } from 'node:module';
import type * as CsvParse from 'csv-parse/sync';
import { codeOf, InputError } from '../errors.ts';
import type { Located } from './json.ts';
import { quoted } from './text.ts';

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down the header is looked for, below titles and notes. */
const HEADER_SEARCH_LINES = 30;

interface Line {
  line: number;
  cells: string[];
}

/** `Task ID`, `taskId` and `task-id` all become `task_id`. */
export function columnKey(header: string): string {
  return header
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1_$2')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '_')
    .replace(/^_|_$/g, '');
}

function split(text: string, name: string, options: CsvParse.Options): Line[] {
  // Loaded on demand but synchronously, because Playwright collects tests synchronously.
  const csv: typeof CsvParse = createRequire(import.meta.url)('csv-parse/sync');
  const lines: Line[] = [];
  let nextLine = 1;
  const collect = (cells: string[], { lines: lastLine }: { lines: number }): null => {
    if (cells.some((cell) => cell.trim())) lines.push({ line: nextLine, cells: cells.map((cell) => cell.trim()) });
    nextLine = lastLine + 1;
    return null;
  };
  const lenient = { relax_column_count: true, relax_quotes: true, ltrim: true, record_delimiter: '\n' };
  try {
    csv.parse(text, { ...options, ...lenient, on_record: collect });
  } catch (error) {
    if (!codeOf(error)?.includes('QUOTE')) throw error;
    throw new InputError(`${name}, line ${nextLine}: a double quote is never closed. Close it, or write it twice.`);
  }
  return lines;
}

/** The header is the first line with the most expected names and, after that, the most columns. */
function findHeader(
  text: string,
  name: string,
  expected: readonly string[],
): (Line & { delimiter: string }) | undefined {
  const top = text.slice(0, 100_000).split('\n', HEADER_SEARCH_LINES).join('\n');
  const score = ({ cells }: Line): number => {
    const known = new Set(cells.map(columnKey).filter((key) => expected.includes(key))).size;
    return known > 0 ? known * 1000 + cells.filter(Boolean).length : Math.min(cells.filter(Boolean).length, 2);
  };
  return DELIMITERS.flatMap((delimiter) =>
    split(top, name, { delimiter, skip_records_with_error: true }).map((line) => ({ ...line, delimiter })),
  ).sort((a, b) => score(b) - score(a) || a.line - b.line || b.cells.length - a.cells.length)[0];
}

function checkHeader({ line, cells }: Line, name: string): void {
  const keys = cells.map(columnKey);
  const repeated = cells.find((_, index) => keys[index] && keys.indexOf(keys[index]) !== index);
  if (repeated) throw new InputError(`${name}, line ${line}: two columns are called ${quoted(repeated)}. Remove one.`);
}

/** The rows below the header, each as an object with the header's names. */
export function parseCsvItems(text: string, name: string, expected: readonly string[]): Located[] {
  const header = findHeader(text, name, expected);
  if (!header) return [];
  checkHeader(header, name);
  const toItem = ({ line, cells }: Line): Located => {
    if (cells.slice(header.cells.length).some(Boolean)) {
      throw new InputError(
        `${name}, line ${line}: ${cells.length} values under ${header.cells.length} columns. ` +
          `Put double quotes around a value that holds ${quoted(header.delimiter)}.`,
      );
    }
    const named = header.cells.flatMap((column, index) => (column ? [[column, cells[index] ?? '']] : []));
    return { line, value: Object.fromEntries(named) };
  };
  return split(text, name, { delimiter: header.delimiter })
    .filter(({ line, cells }) => line > header.line && cells.join() !== header.cells.join())
    .map(toItem);
}
