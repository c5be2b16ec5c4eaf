import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { listFolder, readRecord } from '../../data/util/files.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';

export const ALLURE_RESULTS = 'allure-results';

const resultSchema = z.object({
  historyId: z.string(),
  status: z.string().default('unknown'),
  start: z.number().default(0),
});

interface StoredResult extends z.infer<typeof resultSchema> {
  file: string;
}

const FINALITY: Record<string, number> = { passed: 2, failed: 2, broken: 1 };

/**
 * A test gains a result with each retry, resume and copy of its shard. The last verdict counts, so that a later
 * interruption hides nothing and Allure's counts are those of the summary.
 */
function sortResults(runs: RunFolder[]): { counted: string[]; superseded: string[] } {
  const results = runs
    .flatMap((run) => listFolder(run.path(ALLURE_RESULTS)))
    .filter((file) => file.endsWith('-result.json'))
    .flatMap((file): StoredResult[] => {
      const result = readRecord(file, resultSchema);
      return result ? [{ ...result, file }] : [];
    })
    .sort((a, b) => (FINALITY[a.status] ?? 0) - (FINALITY[b.status] ?? 0) || a.start - b.start);
  const counted = new Set(new Map(results.map(({ historyId, file }) => [historyId, file])).values());
  return { counted: [...counted], superseded: results.map(({ file }) => file).filter((file) => !counted.has(file)) };
}

function withAttachments(resultFile: string): string[] {
  const sources = fs.readFileSync(resultFile, 'utf8').matchAll(/"source":"([\w-]+-attachment[\w.]*)"/g);
  return [resultFile, ...[...sources].map(([, name = '']) => path.join(path.dirname(resultFile), name))];
}

/** The files of one result for each test. */
export function countedAllureFiles(runs: RunFolder[]): string[] {
  return sortResults(runs).counted.flatMap(withAttachments);
}

/** Each resume attaches every screenshot again. They are copies of the attempts' own, so the older ones can go. */
export function pruneAllureResults(run: RunFolder): void {
  for (const file of sortResults([run]).superseded.flatMap(withAttachments)) fs.rmSync(file, { force: true });
}
