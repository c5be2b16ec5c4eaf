import path from 'node:path';
import { z } from 'zod';
import { formatVersion, readRecord } from '../../util/files.ts';

export const SOFTWARE_FILE = 'software.json';

/** What one start of a task ran on. It is written before the agent starts, so a crash has one too. */
const softwareSchema = z.object({
  formatVersion,
  /** The version of playwright-ego2web. */
  package: z.string(),
  playwright: z.string(),
  /** Its name and version. */
  browser: z.string().optional(),
  /** Absent for a project that is not in git. */
  git: z.object({ commit: z.string(), dirty: z.boolean() }).optional(),
  /** Of the content of the project's source files, committed or not. */
  sourceHash: z.string(),
});
export type Software = Omit<z.infer<typeof softwareSchema>, 'formatVersion'>;

/** Absent for the episodes of version 0.1.0 and of other tools. */
export function readSoftware(dir: string): Software | undefined {
  const stored = readRecord(path.join(dir, SOFTWARE_FILE), softwareSchema);
  if (!stored) return undefined;
  const { formatVersion: _, ...software } = stored;
  return software;
}
