import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { codeOf } from './errors.ts';
import { FORMAT_VERSION, formatVersion, readRecord, writeRecord } from './files.ts';
import { hashOf } from './names.ts';

/** A lock whose holder has been silent for this long belonged to a killed process. */
const STALE_LOCK_MS = 10_000;
const LONGEST_POLL_MS = 250;

/** Waits only for another holder. The library's own retries would also wait out a full disk, for ever. */
async function acquire(file: string): Promise<() => Promise<void>> {
  const { lock } = await import('proper-lockfile');
  fs.mkdirSync(path.dirname(file), { recursive: true });
  for (let pollMs = 10; ; pollMs = Math.min(1.5 * pollMs, LONGEST_POLL_MS)) {
    try {
      // Results are written atomically, so losing a lock can only repeat work.
      return await lock(file, { realpath: false, stale: STALE_LOCK_MS, onCompromised: () => {} });
    } catch (error) {
      if (codeOf(error) !== 'ELOCKED') throw error;
      await sleep(pollMs);
    }
  }
}

/** Runs `work` while no other worker or process does so for `file`. */
export async function withLock<T>(file: string, work: () => Promise<T>): Promise<T> {
  const release = await acquire(file);
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}

/** Gives the stored result for `key`, or computes it once across all workers and stores it. */
export type Remember = <T>(key: unknown, schema: z.ZodType<T>, compute: () => Promise<T>) => Promise<T>;

export function rememberIn(dir: string): Remember {
  return async (key, schema, compute) => {
    const file = path.join(dir, `${hashOf(key)}.json`);
    const entrySchema = z.object({ formatVersion, value: z.unknown() });
    const stored = (): ReturnType<typeof schema.safeParse> | undefined => {
      const entry = readRecord(file, entrySchema);
      return entry && schema.safeParse(entry.value);
    };
    const known = stored();
    if (known?.success) return known.data;
    return withLock(file, async () => {
      const madeMeanwhile = stored();
      if (madeMeanwhile?.success) return madeMeanwhile.data;
      const value = await compute();
      writeRecord(file, { formatVersion: FORMAT_VERSION, value });
      return value;
    });
  };
}
