import path from 'node:path';
import type { TaskResult } from '../../data/run/results.ts';

/** A file's address in a report. It is relative to the run folder, so it also works in a merged folder. */
export function addressOf({ run }: TaskResult, file: string): string {
  return path.relative(run.dir, file).split(path.sep).map(encodeURIComponent).join('/');
}
