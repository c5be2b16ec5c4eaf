import { InputError } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';
import { columnKey, parseCsvRows, type WrittenRow } from './csv.ts';
import { isObject, parseJson, parseJsonItems } from './json.ts';
import { quoted, readText } from './text.ts';

export { columnKey, quoted };

/** The official task file is under 1 MB. */
const MAX_TABLE_MEGABYTES = 32;
/** Enough for the histories of every user in one file. */
const MAX_ROWS = 500_000;
/** Other tools keep whole screenshots in their JSON. */
const MAX_JSON_MEGABYTES = 256;

export interface TableRow {
  /** Opens a message about this row: `tasks.csv, line 4`. */
  place: string;
  /** The values by `columnKey`. Text is trimmed, and an empty cell is there with the value `undefined`. */
  cells: Record<string, unknown>;
  /** The values under the names that the file gives them. */
  raw: Record<string, unknown>;
  isEncodingGuessed: boolean;
}

/**
 * Reads JSON, JSON Lines or CSV, told apart by content, and leaves out empty rows.
 * `expected` lists column keys that mark a CSV file's header, so that it is found below a title.
 */
export function readTable(file: string, expected: readonly string[] = [], maxRows = MAX_ROWS): TableRow[] {
  const { text: saved, isGuess: isEncodingGuessed } = readText(file, MAX_TABLE_MEGABYTES);
  // A table copied from a chat comes in a code fence. Line numbers stay as they were.
  const text = saved.startsWith('```') ? saved.trimEnd().replace(/^```\w*|```$/g, '') : saved;
  const name = displayPath(file);
  if (/^\s*<(!doctype|html)/i.test(text)) throw new InputError(`${name} is a web page. Download the raw file.`);
  const checkCount = (count: number): void => {
    if (count > maxRows) throw new InputError(`${name} has more than ${maxRows} rows. Is it the right file?`);
  };
  const isJson =
    /^\s*(\{|\[\s*([[{\]"/,]|null|$))/.test(text) || (/\.(jsonl?|ndjson)$/i.test(file) && text.trim() !== '');
  const rows = isJson ? parseJsonItems(text, name).map(jsonRow) : parseCsvRows(text, name, expected, checkCount);
  checkCount(rows.length);
  return rows
    .map((row) => ({ place: row.place, cells: cellsOf(row), raw: Object.fromEntries(row.entries), isEncodingGuessed }))
    .filter(({ cells }) => Object.values(cells).some((value) => value !== undefined));
}

function jsonRow({ place, value }: { place: string; value: unknown }): WrittenRow {
  if (value === null || isObject(value)) return { place, entries: Object.entries(value ?? {}) };
  throw new InputError(`${place}: ${quoted(value)} is not a row. Write each as { "column": value }.`);
}

function cellsOf({ place, entries }: WrittenRow): TableRow['cells'] {
  const cells = new Map<string, unknown>();
  for (const [column, written] of entries) {
    const key = columnKey(column);
    const value = typeof written === 'string' ? written.trim() || undefined : (written ?? undefined);
    const earlier = cells.get(key);
    if (key && earlier !== undefined && value !== undefined && JSON.stringify(earlier) !== JSON.stringify(value)) {
      throw new InputError(`${place}: two columns are called ${quoted(column)}. Remove one.`);
    }
    cells.set(key, value ?? earlier);
  }
  return Object.fromEntries(cells);
}

/** Reads one JSON value that a person or another tool saved. */
export function readJsonFile(file: string): unknown {
  return parseJson(readText(file, MAX_JSON_MEGABYTES).text, displayPath(file));
}
