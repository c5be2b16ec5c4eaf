import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { listProblems } from '../dataset/rows.ts';
import { InputError } from '../errors.ts';
import { displayPath } from '../files.ts';
import { hashOf } from '../names.ts';
import { columnKey, quoted, readJsonFile, readTable, type Row } from '../table.ts';
import type { Dataset, Task } from '../task.ts';
import { profileFile } from './layout.ts';
import { linesOf, unpacked } from './rows.ts';

/** An object may be a nested value, and a record may lack its time or site. */
const field = z
  .unknown()
  .optional()
  .transform((value) => linesOf(value).join('; ').replace(/\s+/g, ' ').trim());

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
function recordsIn({ cells, place }: Row): HistoryRecord[] {
  const list = unpacked(cells.memory_bank ?? cells.history ?? cells.user_history);
  return (Array.isArray(list) ? list : [cells]).map((value: unknown) => {
    const record = recordSchema.safeParse(value).data;
    if (record) return record;
    throw new InputError(
      `${place}: ${quoted(value)} is not a history record with timestamp, type, object and website.`,
    );
  });
}

/** The last table read: when one file holds every user, they are looked up one after another. */
let latest: { key: string; rows: Row[] } | undefined;

function rowsOf(file: string): Row[] {
  const { ctimeMs, size } = fs.statSync(file);
  const key = JSON.stringify([file, ctimeMs, size]);
  if (latest?.key !== key) latest = { key, rows: readTable(file, ['object', 'memory_bank']) };
  return latest.rows;
}

export function readHistory(dataset: Dataset, task: Task): History {
  const [file, user] = [dataset.contextFile(task), task.persona?.user ?? ''];
  if (!fs.existsSync(file)) throw new InputError(`The history of ${user} is missing: ${displayPath(file)}`);
  const isOwnFile = columnKey(path.basename(file)).includes(columnKey(user));
  const ownerOf = ({ cells }: Row): string => columnKey(linesOf(cells.user_id ?? cells.persona).join(''));
  const records = rowsOf(file)
    .filter((row) => isOwnFile || ownerOf(row) === columnKey(user))
    .flatMap(recordsIn);
  if (records.length === 0) throw new InputError(`The history of ${user} is missing: ${displayPath(file)} has none.`);
  return { hash: hashOf(records), records };
}

/** Refuses, before any money is spent, tasks whose user has no readable history. */
export function requireHistories(dataset: Dataset, tasks: Task[]): void {
  const oneForEachUser = new Map(tasks.filter(({ excluded }) => !excluded).map((task) => [task.persona?.user, task]));
  const problems = [...oneForEachUser.values()].flatMap((task) => {
    try {
      readHistory(dataset, task);
      return [];
    } catch (error) {
      if (error instanceof InputError) return [error.message];
      throw error;
    }
  });
  if (problems.length === 0) return;
  throw new InputError(
    `${listProblems(problems)}\nPut the histories there, or set PERSONA2WEB_HISTORIES to their folder. ` +
      '`npx ego2web download persona2web` fetches the official ones.',
  );
}

/** A user's standing preferences, one a line, where the dataset states them. */
export function readProfile(dataset: Dataset, task: Task): string[] | undefined {
  const file = profileFile(dataset.dir, task.persona?.user ?? '');
  if (!fs.existsSync(file)) return undefined;
  const lines = linesOf(z.object({ profile: z.unknown() }).safeParse(readJsonFile(file)).data?.profile);
  if (lines.length > 0) return lines;
  throw new InputError(`${displayPath(file)} holds no profile. Write it as { "profile": ["one fact a line"] }.`);
}
