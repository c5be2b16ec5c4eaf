import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { listProblems } from './columns.ts';
import { InputError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';
import { columnKey, quoted, readJsonFile, readTable, type TableRow } from './table/index.ts';
import { nestedValue, textLines } from './table/json.ts';
import type { HistorySource } from './task.ts';

/** An object may be a nested value, and a record may lack its time or site. */
const field = z
  .unknown()
  .optional()
  .transform((value) => textLines(value).join('; ').replace(/\s+/g, ' ').trim());

const recordSchema = z.object({
  timestamp: field,
  type: field,
  object: field.pipe(z.string().min(1)),
  website: field,
});
export type HistoryRecord = z.infer<typeof recordSchema>;

export interface History {
  hash: string;
  records: HistoryRecord[];
}

/** A record as agents, judges and reports see it. */
export function recordLine({ timestamp, type, object, website }: HistoryRecord): string {
  return [timestamp, type, object, website].join(' | ');
}

/** A row is one record, or holds a user's whole list of them. */
function recordsIn({ cells, place }: TableRow): HistoryRecord[] {
  const list = nestedValue(cells.memory_bank ?? cells.history ?? cells.user_history);
  return (Array.isArray(list) ? list : [cells]).map((value: unknown) => {
    const record = recordSchema.safeParse(value).data;
    if (record) return record;
    throw new InputError(
      `${place}: ${quoted(value)} is not a history record with timestamp, type, object and website.`,
    );
  });
}

/** The last table read: when one file holds every user, they are looked up one after another. */
let latest: { key: string; rows: TableRow[] } | undefined;

function rowsOf(file: string): TableRow[] {
  const { ctimeMs, size } = fs.statSync(file);
  const key = JSON.stringify([file, ctimeMs, size]);
  if (latest?.key !== key) latest = { key, rows: readTable(file, ['object', 'memory_bank']) };
  return latest.rows;
}

export function readHistory({ file, user }: HistorySource): History {
  const missing = `The history${user ? ` of ${user}` : ''} is missing: ${displayPath(file)}`;
  if (!fs.existsSync(file)) throw new InputError(missing);
  const ownerOf = ({ cells }: TableRow): string => columnKey(textLines(cells.user_id ?? cells.persona).join(''));
  const rows = rowsOf(file);
  if (user === undefined && new Set(rows.map(ownerOf).filter(Boolean)).size > 1) {
    throw new InputError(`${displayPath(file)} holds the histories of several users. Give each user their own file.`);
  }
  const isOwnFile = user === undefined || columnKey(path.basename(file)).includes(columnKey(user));
  const records = rows.filter((row) => isOwnFile || ownerOf(row) === columnKey(user)).flatMap(recordsIn);
  if (records.length === 0) throw new InputError(`${missing} has none.`);
  return { hash: hashOf(records), records };
}

/** Refuses histories that cannot be read, before any money is spent. */
export function requireHistories(sources: HistorySource[], remedy: string): void {
  const distinct = new Map(sources.map((source) => [hashOf(source), source]));
  const problems = [...distinct.values()].flatMap((source) => {
    try {
      readHistory(source);
      return [];
    } catch (error) {
      if (error instanceof InputError) return [error.message];
      throw error;
    }
  });
  if (problems.length > 0) throw new InputError(`${listProblems(problems)}\n${remedy}`);
}

/** A user's standing preferences, one a line, where the dataset states them. */
export function readProfile({ profileFile: file }: HistorySource): string[] | undefined {
  if (!file || !fs.existsSync(file)) return undefined;
  const lines = textLines(z.object({ profile: z.unknown() }).safeParse(readJsonFile(file)).data?.profile);
  if (lines.length > 0) return lines;
  throw new InputError(`${displayPath(file)} holds no profile. Write it as { "profile": ["one fact a line"] }.`);
}
