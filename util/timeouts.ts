import { suspendedMs } from './awakeClock.ts';

/** What `within` gives for work that took too long. */
export const LATE = Symbol('late');

/**
 * Stops waiting after `ms`. The wait starts again if the process was suspended. The work itself continues, and a later
 * failure of it is ignored.
 */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | typeof LATE> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<typeof LATE>((resolve) => {
    const start = (suspended: number): void => {
      timer = setTimeout(() => (suspendedMs() > suspended ? start(suspendedMs()) : resolve(LATE)), Math.max(ms, 0));
    };
    start(suspendedMs());
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** For a question that a page may never answer, because it hangs, navigates or closes. */
export async function ifAnswered<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  const answer = await within(ms, work).catch(() => undefined);
  return answer === LATE ? undefined : answer;
}

export function untilAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Handles the failure of a call whose page may be gone by the time that it arrives. */
export function ignore(): undefined {
  return undefined;
}
