import { InputError } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';
import { columnKey, parseCsvItems } from './csv.ts';
import { isObject, parseJsonValue, parseJsonItems, type ValueAtLine } from './json.ts';
import { quoted, readDecodedText } from './text.ts';

export { columnKey, quoted };

/** The official task file is under 1 MB. */
const MAX_TABLE_MEGABYTES = 32;
/** Enough for the histories of every user in one file. */
const MAX_ROWS = 500_000;
/** Other tools keep whole screenshots in their JSON. */
const MAX_JSON_MEGABYTES = 256;

export interface TableRow {
  line: number;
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
  const { text: saved, isGuess } = readDecodedText(file, MAX_TABLE_MEGABYTES);
  const text = withoutFence(saved);
  const name = displayPath(file);
  if (/^\s*<(!doctype|html)/i.test(text)) throw new InputError(`${name} is a web page. Download the raw file.`);
  const isJson =
    /^\s*(\{|\[\s*([[{\]"/,]|null|$))/.test(text) || (/\.(jsonl?|ndjson)$/i.test(file) && text.trim() !== '');
  const items = isJson ? parseJsonItems(text, name, maxRows) : parseCsvItems(text, name, expected, maxRows);
  return items
    .flatMap((item, index) => {
      const place = isJson ? `${name}, row ${index + 1} (line ${item.line})` : `${name}, line ${item.line}`;
      return item.value === null ? [] : { ...toRow(item, place), isEncodingGuessed: isGuess };
    })
    .filter(({ cells }) => Object.values(cells).some((value) => value !== undefined));
}

/** A table copied from a chat comes in a code fence. Line numbers stay as they were. */
function withoutFence(text: string): string {
  return text.startsWith('```') ? text.trimEnd().replace(/^```\w*|```$/g, '') : text;
}

function toRow({ line, value: raw }: ValueAtLine, place: string): Omit<TableRow, 'isEncodingGuessed'> {
  if (!isObject(raw)) throw new InputError(`${place}: ${quoted(raw)} is not a row. Write each as { "column": value }.`);
  const cleaned = (value: unknown): unknown => (typeof value === 'string' ? value.trim() || undefined : value);
  const cells = new Map<string, unknown>();
  for (const [column, written] of Object.entries(raw)) {
    const [key, value] = [columnKey(column), cleaned(written ?? undefined)];
    const earlier = cells.get(key);
    if (key && earlier !== undefined && value !== undefined && JSON.stringify(earlier) !== JSON.stringify(value)) {
      throw new InputError(`${place}: two columns are called ${quoted(column)}. Remove one.`);
    }
    cells.set(key, value ?? earlier);
  }
  return { line, place, raw, cells: Object.fromEntries(cells) };
}

/** Reads one JSON value that a person or another tool saved. */
export function readJsonFile(file: string): unknown {
  return parseJsonValue(readDecodedText(file, MAX_JSON_MEGABYTES).text, displayPath(file));
}
