import { readFileSync } from 'node:fs';
import path from 'node:path';
import { filesUnder } from '../support/benchmark.ts';
import { readJson, ROOT } from '../support/commands.ts';

/** A sample task that is done on reaching one page. */
export const PAGE_TASK = readJson(ROOT, 'data/sample/dataset/ego2web.json').find(
  (row: any) => row.goal.type === 'page',
);

/** The episodes of one project, each with the folder that holds its screenshots. */
export const episodesOf = (run: string, project: string) =>
  filesUnder(run)
    .filter((file) => path.basename(file) === 'episode.json')
    .map((file) => ({ ...readJson(file), dir: path.dirname(file) }))
    .filter((episode) => episode.project === project);

/** A killed process that nobody has reaped, as in a container, is not running. */
export function isRunning(pid: number) {
  try {
    if (process.platform !== 'linux') return process.kill(pid, 0);
    return !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}
