import { createRequire } from 'node:module';
import type * as CsvParse from 'csv-parse/sync';
import { codeOf, InputError } from '../../../util/errors.ts';
import { quoted } from './text.ts';

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down the header is looked for, below titles and notes. */
const HEADER_SEARCH_LINES = 30;

interface CsvRecord {
  line: number;
  cells: string[];
  delimiter: string;
  isOpen: boolean;
}

/** A row as its file has it, before the columns' names are compared. */
export interface WrittenRow {
  place: string;
  entries: [column: string, value: unknown][];
}

/** `Task ID`, `taskId` and `task-id` all become `task_id`. */
export function columnKey(header: string): string {
  if (/^[a-z]+(_[a-z]+)*$/.test(header)) return header;
  return header
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1_$2')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '_')
    .replace(/^_|_$/g, '');
}

/** Whether a cell opens with a quote and does not close with one. It then swallows all up to the next quote. */
function hasOpenQuote(cells: string[], written: string, delimiter: string): boolean {
  const isOpen = (cell: string): boolean =>
    cell.startsWith('"') && !written.includes(`"${cell.replaceAll('"', '""')}"`);
  if (cells.some((cell) => isOpen(cell) && (cell.includes(delimiter) || cell.includes('\n')))) return true;
  // An inch mark in a later row looks like a closing quote. A comma in a sentence has a space after it.
  const isRow = (line: string): boolean => line.replaceAll(`${delimiter} `, '').split(delimiter).length >= cells.length;
  return cells.length > 2 && /\n.*\d"/.test(written.trim()) && written.trim().split(/\n+/).every(isRow);
}

/** The records that are not empty. A quote inside a cell, as in `15" screen`, is plain text. */
function split(text: string, delimiter: string, checkCount?: (count: number) => void): CsvRecord[] {
  // Loaded on demand but synchronously, because Playwright collects tests synchronously.
  const csv: typeof CsvParse = createRequire(import.meta.url)('csv-parse/sync');
  const bytes = Buffer.from(text);
  const records: CsvRecord[] = [];
  let [line, start] = [1, 0];
  const collect = (untrimmed: string[], { lines: lastLine, bytes: end }: { lines: number; bytes: number }): null => {
    const cells = untrimmed.map((cell) => cell.trim());
    const isOpen = hasOpenQuote(untrimmed, bytes.toString('utf8', start, end), delimiter);
    if (cells.some(Boolean)) records.push({ line, cells, delimiter, isOpen });
    checkCount?.(records.length - HEADER_SEARCH_LINES);
    [line, start] = [lastLine + 1, end];
    return null;
  };
  const lenient = { relax_column_count: true, relax_quotes: true, ltrim: true, record_delimiter: '\n' };
  try {
    csv.parse(bytes, { ...lenient, delimiter, on_record: collect });
  } catch (error) {
    if (!codeOf(error)?.includes('QUOTE')) throw error;
    records.push({ line, cells: [], delimiter, isOpen: true });
  }
  return records;
}

/** The header is the first line with the most expected names and, after that, the most columns. */
function findHeader(text: string, expected: readonly string[]): CsvRecord | undefined {
  const top = text.slice(0, 100_000).split('\n', HEADER_SEARCH_LINES).join('\n');
  const score = ({ cells }: CsvRecord): number => {
    const known = new Set(cells.map(columnKey).filter((key) => expected.includes(key))).size;
    return known > 0 ? known * 1000 + cells.filter(Boolean).length : Math.min(cells.filter(Boolean).length, 2);
  };
  const candidates = DELIMITERS.filter((each) => each === ',' || top.includes(each)).flatMap((each) =>
    split(top, each),
  );
  return candidates.sort((a, b) => score(b) - score(a) || a.line - b.line || b.cells.length - a.cells.length)[0];
}

/** A spreadsheet may save a million empty rows below a table, which would take seconds to parse. */
function withoutEmptyEnd(text: string, delimiter: string): string {
  let end = text.length;
  while (end > 0 && ` \n${delimiter}`.includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

/** The rows below the header. `checkCount` throws to stop the reading of too many. */
export function parseCsvRows(
  text: string,
  name: string,
  expected: readonly string[],
  checkCount: (count: number) => void,
): WrittenRow[] {
  const header = findHeader(text, expected);
  if (!header) return [];
  const { delimiter, cells: columns } = header;
  const records = split(withoutEmptyEnd(text, delimiter), delimiter, checkCount);
  return records.flatMap(({ line, cells, isOpen }) => {
    const place = `${name}, line ${line}`;
    if (isOpen && (line >= header.line || cells.length === 0)) {
      throw new InputError(
        `${place}: a double quote is never closed at the end of its cell. ` +
          'Put quotes around the whole cell, and write each quote inside it twice.',
      );
    }
    if (line <= header.line || cells.join() === columns.join()) return [];
    if (cells.slice(columns.length).some(Boolean)) {
      throw new InputError(
        `${place}: ${cells.length} values under ${columns.length} columns. ` +
          `Put double quotes around a value that holds ${quoted(delimiter)}.`,
      );
    }
    return { place, entries: columns.flatMap((column, index) => (column ? [[column, cells[index] ?? '']] : [])) };
  });
}
