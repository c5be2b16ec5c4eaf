import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { FORMAT_VERSION, formatVersion, listFolder, readRecord, writeRecord } from '../../util/files.ts';
import { OWNERS, type Owner } from './faults.ts';
import { fileNameSchema } from './fileName.ts';

export const RESTARTS = 'restarts';
export const RESTART_FILE = 'restart.json';

/** Why an earlier start of a task did not count. */
const restartSchema = z.object({
  formatVersion,
  at: z.string(),
  /** Absent if no fault ended it, such as when the run was killed. */
  owner: z.enum(OWNERS).optional(),
  message: z.string(),
  /** The folder, beside the attempt's, that holds the episode if that start finished one. */
  movedTo: fileNameSchema.optional(),
});
export type RestartRecord = Omit<z.infer<typeof restartSchema>, 'formatVersion'>;

/** `none` is a start that no fault ended: the run was stopped, the video changed, or another folder's episode counts. */
export type RestartCause = Owner | 'none';

export interface Restart extends RestartRecord {
  /** The folder of its record. */
  recordDir: string;
  /** The folder of its steps, its transcript and any episode. */
  dir: string;
}

/** The other starts of the attempt in `dir`, oldest first. */
export function readRestarts(dir: string): Restart[] {
  const restarts = listFolder(path.join(dir, RESTARTS)).flatMap((recordDir) => {
    const record = readRecord(path.join(recordDir, RESTART_FILE), restartSchema);
    return record
      ? { ...record, recordDir, dir: record.movedTo ? path.join(dir, '..', record.movedTo) : recordDir }
      : [];
  });
  return restarts.sort((a, b) => a.at.localeCompare(b.at));
}

/** Writes the record of one more start. Its files are then to be put in the `dir` that this gives. */
export function addRestart(dir: string, { at, owner, message, movedTo }: RestartRecord): Restart {
  // The folders' names give the number, so that a lost record cannot make this start overwrite another.
  const numbers = listFolder(path.join(dir, RESTARTS)).map((each) => Number(path.basename(each)) || 0);
  const recordDir = path.join(dir, RESTARTS, String(Math.max(0, ...numbers) + 1).padStart(3, '0'));
  writeRecord(path.join(recordDir, RESTART_FILE), { formatVersion: FORMAT_VERSION, at, owner, message, movedTo });
  return readRestarts(dir).find((each) => each.recordDir === recordDir)!;
}

/** Empties an attempt's folder for a new start. What it held goes to `restarts/<n>/`, or to `movedTo` if that is given. */
export function archiveStart(dir: string, record: RestartRecord): void {
  if (!record.movedTo) {
    const files = listFolder(dir).filter((file) => path.basename(file) !== RESTARTS);
    const archive = addRestart(dir, record).dir;
    for (const file of files) fs.renameSync(file, path.join(archive, path.basename(file)));
    return;
  }
  // In one move, so that no kill can part an episode from its screenshots.
  const aside = path.join(path.dirname(dir), record.movedTo);
  fs.renameSync(dir, aside);
  fs.mkdirSync(dir);
  if (fs.existsSync(path.join(aside, RESTARTS))) fs.renameSync(path.join(aside, RESTARTS), path.join(dir, RESTARTS));
  addRestart(dir, record);
}
