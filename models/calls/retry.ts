import { setTimeout as sleep } from 'node:timers/promises';
import { readCount, type Connection } from '../connection.ts';
import { diagnose } from './diagnose.ts';
import { CutOffError } from '../errors.ts';
import { FailedReply } from './finish.ts';
import type { CallOptions } from '../model.ts';

const FIRST_BACK_OFF_MS = 500;
const LONGEST_BACK_OFF_MS = 60_000;
/** After this many waits as asked, other workers are evidently taking the freed capacity, so we also back off. */
const WAITS_AS_ASKED = 3;

/** Doubles each time, and varies so that workers do not come back together. */
function backOff(failures: number): number {
  return Math.round(Math.min(FIRST_BACK_OFF_MS * 2 ** failures, LONGEST_BACK_OFF_MS) * (1 + Math.random() / 4));
}

function waitAfter(failures: number, askedMs: number | undefined): number {
  if (askedMs === undefined) return backOff(failures);
  return failures < WAITS_AS_ASKED ? askedMs : Math.max(askedMs, backOff(failures - WAITS_AS_ASKED));
}

/** A wait that is the provider's doing and not the caller's. An abort ends it with the signal's own reason. */
export async function pause(milliseconds: number, { signal, onWait }: CallOptions): Promise<void> {
  onWait?.(milliseconds);
  await sleep(milliseconds, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/** The one retry policy. It throws a `ModelError` that holds no key, or the reason of an aborted signal. */
export async function withRetries<T>(
  connection: Connection,
  options: CallOptions,
  send: (options: CallOptions) => Promise<T>,
): Promise<T> {
  const mostRetries = readCount('EGO2WEB_MODEL_RETRIES', 0) ?? Infinity;
  const failuresByKind = new Map<number, number>();
  for (let failures = 0; ; failures++) {
    options.signal?.throwIfAborted();
    const started = Date.now();
    let told = 0;
    const onWait: CallOptions['onWait'] = (milliseconds, past) => {
      told += milliseconds;
      options.onWait?.(milliseconds, past);
    };
    try {
      // A signal for this try alone, because SDKs leave listeners on the one that they are given.
      return await send({ onWait, signal: options.signal && AbortSignal.any([options.signal]) });
    } catch (thrown) {
      if (thrown instanceof FailedReply && thrown.billed) options.onBilled?.(thrown.billed);
      options.signal?.throwIfAborted();
      const { retries, askedMs, error } = diagnose(thrown, connection);
      // Counted apart, so that one server error after a long rate limit is still tried again.
      const alike = failuresByKind.get(retries) ?? 0;
      if (alike >= retries || failures >= mostRetries) throw error;
      failuresByKind.set(retries, alike + 1);
      options.onFailedTry?.(error.message);
      if (error instanceof CutOffError) options.onCutOff?.();
      options.onWait?.(Math.max(0, Date.now() - started - told), true);
      await pause(waitAfter(alike, askedMs), options);
    }
  }
}
