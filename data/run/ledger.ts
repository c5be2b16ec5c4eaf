import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { appendRecord, FORMAT_VERSION } from '../../util/files.ts';
import { withLock } from '../../util/lock.ts';
import { ledgerLines, NO_SPEND, NO_TOKENS, usageFile, usageFiles } from './ledgerFormat.ts';
import type { LedgerCall, LedgerLine, Spend, Tokens } from './ledgerFormat.ts';

export { PURPOSES, type Spend } from './ledgerFormat.ts';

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
class LedgerWriter {
  readonly #dir: string;
  readonly #name = randomUUID();
  readonly #file: string;
  readonly #inFlight = new Map<string, number>();
  readonly #seen = new Map<string, { size: number; totals: Spend }>();
  #calls = 0;
  #paid = { usd: 0, unpricedCalls: 0 };
  #turn: Promise<unknown> = Promise.resolve();

  constructor(dir: string) {
    this.#dir = dir;
    this.#file = usageFile(dir, this.#name);
    setInterval(() => {
      if (this.#inFlight.size > 0) fs.utimes(this.#file, new Date(), new Date(), () => {});
    }, HEARTBEAT_MS).unref();
  }

  /** Notes a call that is about to be sent. The function that it returns notes how the call ended. */
  begin(call: LedgerCall, reservedUsd = 0): (ending: CallEnding) => void {
    const id = `${this.#name}:${this.#calls++}`;
    this.#append(id, call, { status: 'sent' }, reservedUsd);
    this.#inFlight.set(id, reservedUsd);
    return (ending) => {
      this.#inFlight.delete(id);
      this.#paid.usd += ending.usd ?? 0;
      if (ending.usd === null) this.#paid.unpricedCalls++;
      this.#append(id, call, ending);
    };
  }

  /** What all processes have spent. It reads only the end of each other file, and only if that file has grown. */
  spend(): Spend {
    const sum = this.#ownSpend();
    for (const file of usageFiles(this.#dir).filter((each) => each !== this.#file)) {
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

  #ownSpend(newlyReserved = 0): Spend {
    return { ...this.#paid, reservedUsd: [...this.#inFlight.values()].reduce((sum, usd) => sum + usd, newlyReserved) };
  }

  #append(id: string, call: LedgerCall, ending: CallEnding, newlyReserved = 0): void {
    const line = { id, at: new Date().toISOString(), ...call, ...ending, running: this.#ownSpend(newlyReserved) };
    appendRecord(this.#file, { formatVersion: FORMAT_VERSION, ...line } satisfies LedgerLine);
  }
}

const opened = new Map<string, LedgerWriter>();

/** The ledger in `<dir>/usage/`. Nothing is written until a call is made. */
export function openLedger(dir: string): LedgerWriter {
  const resolved = path.resolve(dir);
  const ledger = opened.get(resolved) ?? new LedgerWriter(resolved);
  opened.set(resolved, ledger);
  return ledger;
}

export interface UsageEntry extends Omit<LedgerLine, 'formatVersion' | 'status' | 'running'> {
  /** Sent, with no answer on record. The provider may have billed it; its tokens are 0 here and its cost null. */
  cutOff: boolean;
  tokens: Tokens;
  /** Null when unknown. */
  usd: number | null;
}

function entryOf(line: LedgerLine): UsageEntry {
  const { id, at, scope, purpose, model, reportedModel, tokens = NO_TOKENS, tier, storedTokenHours, usd = null } = line;
  const cutOff = line.status !== 'answered';
  return { id, at, scope, purpose, model, reportedModel, cutOff, tokens, tier, storedTokenHours, usd };
}

/** One entry for each call that was not rejected, however many folders hold a copy of it, in no set order. */
export function* usageEntries(dirs: string[]): Generator<UsageEntry> {
  const unanswered = new Map<string, LedgerLine>();
  // The ended calls are kept as numbers for each writer, which take far less memory than whole ids.
  const ended = new Map<string, Set<number>>();
  for (const file of dirs.flatMap(usageFiles)) {
    for (const line of ledgerLines(file)) {
      const [writer = '', number = 0] = line.id.split(':');
      const numbers = ended.get(writer) ?? new Set<number>();
      ended.set(writer, numbers);
      if (numbers.has(Number(number))) continue;
      if (line.status === 'sent' || line.status === 'cut-off') {
        unanswered.set(line.id, line);
        continue;
      }
      numbers.add(Number(number));
      unanswered.delete(line.id);
      if (line.status === 'answered') yield entryOf(line);
    }
  }
  for (const line of unanswered.values()) yield entryOf(line);
}

/** The same entries, oldest first. */
export function readUsage(dirs: string[]): UsageEntry[] {
  return [...usageEntries(dirs)].sort((a, b) => (a.at + a.id < b.at + b.id ? -1 : 1));
}

/** A ledger file that holds just these entries. */
export function ledgerText(entries: UsageEntry[]): string {
  const running = { ...NO_SPEND };
  const lines = entries.map(({ cutOff, ...entry }) => {
    running.usd += entry.usd ?? 0;
    if (!cutOff && entry.usd === null) running.unpricedCalls++;
    const status = cutOff ? 'cut-off' : 'answered';
    return `\n${JSON.stringify({ formatVersion: FORMAT_VERSION, ...entry, status, running } satisfies LedgerLine)}`;
  });
  return lines.join('');
}

export interface UsageTotal extends Tokens {
  /** Answered calls. The tokens and dollars are theirs. */
  calls: number;
  cutOffCalls: number;
  unpricedCalls: number;
  /** Null if the cost of any answered call is unknown. */
  usd: number | null;
  /** The cost of the priced calls alone. */
  knownUsd: number;
}

export function totalUsage(entries: UsageEntry[]): UsageTotal {
  const answered = entries.filter(({ cutOff }) => !cutOff);
  const sum = (amount: (entry: UsageEntry) => number): number =>
    answered.reduce((total, entry) => total + amount(entry), 0);
  const unpricedCalls = sum(({ usd }) => (usd === null ? 1 : 0));
  const knownUsd = sum(({ usd }) => usd ?? 0);
  return {
    calls: answered.length,
    cutOffCalls: entries.length - answered.length,
    unpricedCalls,
    inputTokens: sum(({ tokens }) => tokens.inputTokens),
    cachedInputTokens: sum(({ tokens }) => tokens.cachedInputTokens),
    cacheWriteTokens: sum(({ tokens }) => tokens.cacheWriteTokens),
    outputTokens: sum(({ tokens }) => tokens.outputTokens),
    usd: unpricedCalls > 0 ? null : knownUsd,
    knownUsd,
  };
}
