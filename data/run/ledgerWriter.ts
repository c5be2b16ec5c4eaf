import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { withLock } from '../../util/lock.ts';
import { appendRecord, FORMAT_VERSION } from '../../util/files.ts';
import {
  ledgerLines,
  NO_SPEND,
  usageFile,
  usageFiles,
  type LedgerCall,
  type LedgerLine,
  type Spend,
} from './ledgerFormat.ts';

type CallEnding = Pick<LedgerLine, 'status' | 'reportedModel' | 'tokens' | 'tier' | 'storedTokenHours' | 'usd'>;

const HEARTBEAT_MS = 2000;
/** A file that has had no heartbeat for this long belongs to a killed process, whose calls hold no money. */
const SILENCE_MS = 15_000;
const TAIL_BYTES = 2048;

function lastTotals(file: string, size: number): Spend {
  const last = [...ledgerLines(file, Math.max(0, size - TAIL_BYTES))].at(-1) ?? [...ledgerLines(file)].at(-1);
  return last?.running ?? NO_SPEND;
}

/** Writes one process's calls to a file of its own, so that shards can be copied together. */
export class LedgerWriter {
  readonly #dir: string;
  readonly #name = randomUUID();
  readonly #file: string;
  readonly #inFlight = new Map<string, number>();
  readonly #seen = new Map<string, { size: number; totals: Spend }>();
  #calls = 0;
  #paid = { usd: 0, unpricedCalls: 0 };
  #heartbeat?: NodeJS.Timeout;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(dir: string) {
    this.#dir = dir;
    this.#file = usageFile(dir, this.#name);
  }

  /** Notes a call that is about to be sent. The function that it returns notes how the call ended. */
  begin(call: LedgerCall, reservedUsd = 0): (ending: CallEnding) => void {
    const id = `${this.#name}:${this.#calls++}`;
    this.#append(id, call, { status: 'sent' }, reservedUsd);
    this.#inFlight.set(id, reservedUsd);
    this.#heartbeat ??= setInterval(
      () => fs.utimes(this.#file, new Date(), new Date(), () => {}),
      HEARTBEAT_MS,
    ).unref();
    return (ending) => {
      this.#inFlight.delete(id);
      if (this.#inFlight.size === 0) {
        clearInterval(this.#heartbeat);
        this.#heartbeat = undefined;
      }
      this.#paid.usd += ending.usd ?? 0;
      if (ending.usd === null) this.#paid.unpricedCalls++;
      this.#append(id, call, ending);
    };
  }

  /** Of all processes. It reads only the end of each file that has grown. */
  spend(): Spend {
    const sum = { ...NO_SPEND };
    for (const file of usageFiles(this.#dir)) {
      const { size, mtimeMs } = fs.statSync(file);
      const seen = this.#seen.get(file);
      const totals = seen?.size === size ? seen.totals : lastTotals(file, size);
      this.#seen.set(file, { size, totals });
      sum.usd += totals.usd;
      sum.unpricedCalls += totals.unpricedCalls;
      if (Math.abs(Date.now() - mtimeMs) < SILENCE_MS) sum.reservedUsd += totals.reservedUsd;
    }
    return sum;
  }

  /** Calls of one process queue here, which is quicker than their polling for the lock. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(() => withLock(path.join(this.#dir, 'usage', '.cap'), work));
    this.#turn = result.catch(() => {});
    return result;
  }

  #append(id: string, call: LedgerCall, ending: CallEnding, newlyReserved = 0): void {
    const reservedUsd = [...this.#inFlight.values()].reduce((sum, usd) => sum + usd, newlyReserved);
    const running = { ...this.#paid, reservedUsd };
    const line: LedgerLine = {
      formatVersion: FORMAT_VERSION,
      id,
      at: new Date().toISOString(),
      ...call,
      ...ending,
      running,
    };
    appendRecord(this.#file, line);
  }
}
