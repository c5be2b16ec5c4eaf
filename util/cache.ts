import path from 'node:path';
import { z } from 'zod';
import { InputError } from './errors.ts';
import { FORMAT_VERSION, formatVersion, readRecord, storedForm, writeRecord } from './files.ts';
import { withLock } from './lock.ts';
import { hashOf } from './names.ts';

/** The hash detects damage that leaves the JSON valid. Version 0.1.0 stored no hash. */
const entrySchema = z.object({ formatVersion, value: z.unknown(), hash: z.string().optional() });

/** A damaged entry counts as absent, so it is made again. */
function readEntry<T>(file: string, schema: z.ZodType<T>): z.ZodSafeParseResult<T> | undefined {
  try {
    const entry = readRecord(file, entrySchema);
    return entry && (!entry.hash || entry.hash === hashOf(entry.value)) ? schema.safeParse(entry.value) : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Gives the stored result for `key`, or computes it once across all workers and stores it. */
export type Remember = <T>(key: unknown, schema: z.ZodType<T>, compute: () => Promise<T>) => Promise<T>;

export function rememberIn(dir: string): Remember {
  return async (key, schema, compute) => {
    const file = path.join(dir, `${hashOf(key)}.json`);
    const known = readEntry(file, schema);
    if (known?.success) return known.data;
    return withLock(file, async () => {
      const madeMeanwhile = readEntry(file, schema);
      if (madeMeanwhile?.success) return madeMeanwhile.data;
      const value = await compute();
      writeRecord(file, { formatVersion: FORMAT_VERSION, value, hash: hashOf(storedForm(value)) });
      return value;
    });
  };
}
