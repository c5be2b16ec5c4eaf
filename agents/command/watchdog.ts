// A program of its own: `watchdog <mark> [pid]`. Only its parent holds its input open, so the input ends when the
// parent does, even by SIGKILL, when no code of the parent's can run.
import { setTimeout as sleep } from 'node:timers/promises';
import { killGroup, killMarked } from './processTree.ts';

const MOST_SWEEPS = 20;
const SWEEP_MS = 100;
/** Time for workers to close their browsers and remove their profiles. */
const GRACE_MS = 1500;

const [mark, pid] = process.argv.slice(2);
if (mark) {
  await new Promise((resolve) => process.stdin.on('end', resolve).on('error', resolve).resume());
  if (Number(pid) > 1) killGroup(Number(pid));
  else await sleep(GRACE_MS);
  for (let sweep = 0; sweep < MOST_SWEEPS && killMarked(mark); sweep++) await sleep(SWEEP_MS);
}
