import { createRequire } from 'node:module';
import type * as CsvParse from 'csv-parse/sync';
import { codeOf, InputError } from '../../../util/errors.ts';
import { tooManyRows, type ValueAtLine } from './json.ts';
import { quoted } from './text.ts';

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down the header is looked for, below titles and notes. */
const HEADER_SEARCH_LINES = 30;
const MAX_COLUMNS = 1000;
/** More than a spreadsheet has. The rest of a longer row stays one cell, so that it takes little memory. */
const MAX_CELLS = 20_000;

interface CsvLine {
  line: number;
  cells: string[];
}

/** Sees each record, empty ones too, with its cells untrimmed and its text as written. It throws to stop the reading. */
type RecordCheck = (record: CsvLine, written: string) => void;

/** `Task ID`, `taskId` and `task-id` all become `task_id`. */
export function columnKey(header: string): string {
  return header
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1_$2')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '_')
    .replace(/^_|_$/g, '');
}

const unclosedQuote = (name: string, line: number): InputError =>
  new InputError(`${name}, line ${line}: a double quote is never closed. Close it, or write it twice.`);

function split(text: string, name: string, options: CsvParse.Options, check?: RecordCheck): CsvLine[] {
  // Loaded on demand but synchronously, because Playwright collects tests synchronously.
  const csv: typeof CsvParse = createRequire(import.meta.url)('csv-parse/sync');
  const bytes = Buffer.from(text);
  const lines: CsvLine[] = [];
  let [nextLine, start] = [1, 0];
  const collect = (cells: string[], { lines: lastLine, bytes: end }: { lines: number; bytes: number }): null => {
    check?.({ line: nextLine, cells }, bytes.toString('utf8', start, end));
    if (cells.some((cell) => cell.trim())) lines.push({ line: nextLine, cells: cells.map((cell) => cell.trim()) });
    [nextLine, start] = [lastLine + 1, end];
    return null;
  };
  const lenient = { relax_column_count: true, relax_quotes: true, ltrim: true, record_delimiter: '\n' };
  try {
    csv.parse(bytes, { ...options, ...lenient, on_record: collect });
  } catch (error) {
    if (!codeOf(error)?.includes('QUOTE')) throw error;
    throw unclosedQuote(name, nextLine);
  }
  return lines;
}

/** The header is the first line with the most expected names and, after that, the most columns. */
function findHeader(
  text: string,
  name: string,
  expected: readonly string[],
): (CsvLine & { delimiter: string }) | undefined {
  const top = text.slice(0, 100_000).split('\n', HEADER_SEARCH_LINES).join('\n');
  const score = ({ cells }: CsvLine): number => {
    const known = new Set(cells.map(columnKey).filter((key) => expected.includes(key))).size;
    return known > 0 ? known * 1000 + cells.filter(Boolean).length : Math.min(cells.filter(Boolean).length, 2);
  };
  return DELIMITERS.flatMap((delimiter) =>
    split(top, name, { delimiter, skip_records_with_error: true }).map((line) => ({ ...line, delimiter })),
  ).sort((a, b) => score(b) - score(a) || a.line - b.line || b.cells.length - a.cells.length)[0];
}

/** An unclosed quote continues to the next quote in the file, and so swallows the cells and rows between them. */
function hasRunawayQuote(cells: string[], written: string, delimiter: string, columns: number): boolean {
  if (!written.includes('"')) return false;
  const endsInsideAnotherCell = (cell: string): boolean =>
    cell.startsWith('"') &&
    (cell.includes('\n') || cell.replaceAll(' ', '').includes(`${delimiter}"`)) &&
    !written.includes(`"${cell.replaceAll('"', '""')}"`);
  // An inch mark at the end of a later cell looks like a closing quote. A comma in a sentence has a space after it.
  const isWholeRow = (line: string): boolean => line.replaceAll(`${delimiter} `, '').split(delimiter).length >= columns;
  const lines = written.split('\n').filter((line) => line.trim());
  return cells.some(endsInsideAnotherCell) || (columns > 2 && lines.length > 1 && lines.every(isWholeRow));
}

/** A spreadsheet may save a million empty rows below a table. They do not count against the limit. */
function withoutEmptyEnd(text: string, delimiter: string): string {
  let end = text.length;
  while (end > 0 && ` \n${delimiter}`.includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

function checkHeader({ line, cells }: CsvLine, name: string): void {
  if (cells.findLastIndex(Boolean) >= MAX_COLUMNS) {
    throw new InputError(`${name}, line ${line}: more than ${MAX_COLUMNS} columns, which is the limit.`);
  }
  const keys = cells.map(columnKey);
  const repeated = cells.find((_, index) => keys[index] && keys.indexOf(keys[index]) !== index);
  if (repeated) throw new InputError(`${name}, line ${line}: two columns are called ${quoted(repeated)}. Remove one.`);
}

/** The rows below the header, each as an object with the header's names. */
export function parseCsvItems(text: string, name: string, expected: readonly string[], maxRows: number): ValueAtLine[] {
  const header = findHeader(text, name, expected);
  if (!header) return [];
  checkHeader(header, name);
  const toItem = ({ line, cells }: CsvLine): ValueAtLine => {
    if (cells.slice(header.cells.length).some(Boolean)) {
      throw new InputError(
        `${name}, line ${line}: ${cells.length}${cells.length < MAX_CELLS ? '' : ' or more'} values under ${header.cells.length} columns. ` +
          `Put double quotes around a value that holds ${quoted(header.delimiter)}.`,
      );
    }
    const named = header.cells.flatMap((column, index) => (column ? [[column, cells[index] ?? '']] : []));
    return { line, value: Object.fromEntries(named) };
  };
  const { delimiter } = header;
  let rows = 0;
  const check: RecordCheck = ({ line, cells }, written) => {
    if (line > header.line && ++rows > maxRows) throw tooManyRows(name, maxRows);
    if (hasRunawayQuote(cells, written, delimiter, header.cells.length)) throw unclosedQuote(name, line);
  };
  return split(withoutEmptyEnd(text, delimiter), name, { delimiter, ignore_last_delimiters: MAX_CELLS }, check)
    .filter(({ line, cells }) => line > header.line && cells.join() !== header.cells.join())
    .map(toItem);
}
