import { Worker } from 'node:worker_threads';

const TICK_MS = 200;
/** A longer gap between two ticks means that the whole process stood still. */
const LONGEST_GAP_MS = 2000;
const [LAST_TICK, SUSPENDED] = [0, 1];

// The ticker has its own thread. Time in which an agent blocks the main thread therefore still counts as the agent's.
const TICKER = `
  const times = require('node:worker_threads').workerData;
  setInterval(() => {
    const now = BigInt(Date.now());
    const gap = now - Atomics.load(times, ${LAST_TICK});
    if (gap > ${LONGEST_GAP_MS}) Atomics.add(times, ${SUSPENDED}, gap);
    Atomics.store(times, ${LAST_TICK}, now);
  }, ${TICK_MS});`;

let times: BigInt64Array | undefined;

/** From now on, notes the time in which this process is stopped or the machine sleeps. */
export function watchForSuspension(): void {
  if (times) return;
  const shared = (times = new BigInt64Array(new SharedArrayBuffer(16)));
  shared[LAST_TICK] = BigInt(Date.now());
  new Worker(TICKER, { eval: true, workerData: shared, execArgv: [], env: {} }).unref();
}

export function suspendedMs(): number {
  if (!times) return 0;
  const noted = Number(Atomics.load(times, SUSPENDED));
  // Just after waking, the other thread may not have noted the gap yet.
  const gap = Date.now() - Number(Atomics.load(times, LAST_TICK));
  return gap > LONGEST_GAP_MS ? noted + gap : Number(Atomics.load(times, SUSPENDED));
}

/** Like `Date.now()`, on a clock that stands still while the process does. */
export const awakeNow = (): number => Date.now() - suspendedMs();
