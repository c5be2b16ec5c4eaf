import { InputError } from './errors.ts';
import { displayPath } from './files.ts';
import { columnKey, parseCsvItems } from './table/csv.ts';
import { isObject, parseJson, parseJsonItems, type Located } from './table/json.ts';
import { quoted, readText } from './table/text.ts';

export { columnKey, quoted };

/** The official task file is under 1 MB. */
const MAX_TABLE_MEGABYTES = 32;
/** Other tools keep whole screenshots in their JSON. */
const MAX_JSON_MEGABYTES = 256;

export interface Row {
  line: number;
  /** Opens a message about this row: `tasks.csv, line 4`. */
  place: string;
  /** The values by `columnKey`. Text is trimmed, and an empty cell is there with the value `undefined`. */
  cells: Record<string, unknown>;
  /** The values under the names that the file gives them. */
  raw: Record<string, unknown>;
}

/**
 * Reads JSON, JSON Lines or CSV, told apart by content, and leaves out empty rows.
 * `expected` lists column keys that mark a CSV file's header, so that it is found below a title.
 */
export function readTable(file: string, expected: readonly string[] = []): Row[] {
  const text = withoutFence(readText(file, MAX_TABLE_MEGABYTES));
  const name = displayPath(file);
  if (/^\s*<(!doctype|html)/i.test(text)) throw new InputError(`${name} is a web page. Download the raw file.`);
  const isJson =
    /^\s*(\{|\[\s*([[{\]"/,]|null|$))/.test(text) || (/\.(jsonl?|ndjson)$/i.test(file) && text.trim() !== '');
  const items = isJson ? parseJsonItems(text, name) : parseCsvItems(text, name, expected);
  return items
    .flatMap((item, index) => {
      const place = isJson ? `${name}, row ${index + 1} (line ${item.line})` : `${name}, line ${item.line}`;
      return item.value === null ? [] : toRow(item, place);
    })
    .filter(({ cells }) => Object.values(cells).some((value) => value !== undefined));
}

/** A table copied from a chat comes in a code fence. Line numbers stay as they were. */
function withoutFence(text: string): string {
  return text.startsWith('```') ? text.trimEnd().replace(/^```\w*|```$/g, '') : text;
}

function toRow({ line, value: raw }: Located, place: string): Row {
  if (!isObject(raw)) throw new InputError(`${place}: ${quoted(raw)} is not a row. Write each as { "column": value }.`);
  const cleaned = (value: unknown): unknown => (typeof value === 'string' ? value.trim() || undefined : value);
  const cells = Object.entries(raw).map(([column, value]) => [columnKey(column), cleaned(value ?? undefined)]);
  return { line, place, raw, cells: Object.fromEntries(cells) };
}

/** Reads one JSON value that a person or another tool saved. */
export function readJsonFile(file: string): unknown {
  return parseJson(readText(file, MAX_JSON_MEGABYTES), displayPath(file));
}
