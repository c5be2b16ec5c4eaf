// A program of its own: `watchdog <pid> <mark>`. Only the worker holds its input open, so the input ends when the
// worker does, even by SIGKILL, when no code of the worker's can run.
import { setTimeout as sleep } from 'node:timers/promises';
import { killGroup, killMarked } from './processTree.ts';

const MOST_SWEEPS = 20;
const SWEEP_MS = 100;

const [pid, mark] = process.argv.slice(2);
if (Number(pid) > 1 && mark) {
  await new Promise((resolve) => process.stdin.on('end', resolve).on('error', resolve).resume());
  killGroup(Number(pid));
  for (let sweep = 0; sweep < MOST_SWEEPS && killMarked(mark); sweep++) await sleep(SWEEP_MS);
}
