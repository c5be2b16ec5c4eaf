import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { FORMAT_VERSION, formatVersion, listFolder, readRecord, writeRecord } from '../../util/files.ts';
import { OWNERS } from './faults.ts';
import { SOFTWARE_FILE } from './software.ts';

const RESTARTS = 'restarts';
const RECORD = 'restart.json';

/** Why an earlier start of a task did not count. */
const restartSchema = z.object({
  formatVersion,
  at: z.string(),
  /** Absent if no fault ended it, such as when the run was killed. */
  owner: z.enum(OWNERS).optional(),
  message: z.string(),
  /** The folder, beside the attempt's, that holds the episode if that start finished one. */
  movedTo: z.string().optional(),
});
export type Restart = z.infer<typeof restartSchema>;

/** The folders of an attempt's earlier starts, oldest first. */
export const restartFolders = (dir: string): string[] => listFolder(path.join(dir, RESTARTS));

/** Oldest first. */
export function readRestarts(dir: string): Restart[] {
  const folders = restartFolders(dir);
  return folders.flatMap((folder) => readRecord(path.join(folder, RECORD), restartSchema) ?? []);
}

/** Empties an attempt's folder for a new start. What it held goes to `restarts/<n>/`, or to `movedTo` if that is given. */
export function archiveStart(dir: string, why: Pick<Restart, 'owner' | 'message' | 'movedTo'>): void {
  const files = listFolder(dir).filter((file) => path.basename(file) !== RESTARTS);
  if (files.length === 0) return;
  const archive = path.join(dir, RESTARTS, String(readRestarts(dir).length + 1).padStart(3, '0'));
  const record = { formatVersion: FORMAT_VERSION, at: new Date().toISOString(), ...why };
  if (why.movedTo) {
    // In one move, so that no kill can part an episode from its screenshots.
    const aside = path.join(path.dirname(dir), why.movedTo);
    fs.renameSync(dir, aside);
    fs.mkdirSync(dir);
    if (fs.existsSync(path.join(aside, RESTARTS))) fs.renameSync(path.join(aside, RESTARTS), path.join(dir, RESTARTS));
    writeRecord(path.join(archive, RECORD), record);
    // A merge copies the attempt's folder alone.
    const software = path.join(aside, SOFTWARE_FILE);
    if (fs.existsSync(software)) fs.copyFileSync(software, path.join(archive, SOFTWARE_FILE));
    return;
  }
  writeRecord(path.join(archive, RECORD), record);
  for (const file of files) fs.renameSync(file, path.join(archive, path.basename(file)));
}
