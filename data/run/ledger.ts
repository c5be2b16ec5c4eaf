import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { withLock } from '../cache.ts';
import {
  appendRecord,
  FORMAT_VERSION,
  formatVersion,
  listFolder,
  parseRecord,
  readRecordLines,
  writeAtomically,
} from '../files.ts';

export const PURPOSES = ['agent', 'video', 'judge', 'history', 'authoring'] as const;

const callSchema = z.object({
  scope: z.object({ project: z.string(), taskKey: z.string(), repeat: z.number().int() }).optional(),
  purpose: z.enum(PURPOSES),
  model: z.string(),
});
const tokensSchema = z.object({
  inputTokens: z.number(),
  cachedInputTokens: z.number(),
  cacheWriteTokens: z.number(),
  outputTokens: z.number(),
});
const spendSchema = z.object({ usd: z.number(), unpricedCalls: z.number(), reservedUsd: z.number() });
const NO_TOKENS = { inputTokens: 0, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

/** A call has two lines: one before it is sent, and one when it ends. */
const lineSchema = callSchema.extend({
  formatVersion,
  id: z.string(),
  at: z.string(),
  status: z.enum(['sent', 'answered', 'rejected', 'cut-off']),
  reportedModel: z.string().optional(),
  tokens: tokensSchema.optional(),
  usd: z.number().nullable().optional(),
  /** The totals of the file so far, so that its last line tells the spend however long it grows. */
  running: spendSchema,
});
type Line = z.infer<typeof lineSchema>;
type Call = z.infer<typeof callSchema>;
type Outcome = Pick<Line, 'status' | 'reportedModel' | 'tokens' | 'usd'>;
export type Tokens = z.infer<typeof tokensSchema>;

/** `usd` leaves out the unpriced calls. `reservedUsd` is held for calls in flight. */
export type Spend = z.infer<typeof spendSchema>;
const NO_SPEND: Spend = { usd: 0, unpricedCalls: 0, reservedUsd: 0 };

const HEARTBEAT_MS = 2000;
/** A file that has had no heartbeat for this long belongs to a killed process, whose calls hold no money. */
const SILENCE_MS = 15_000;
const TAIL_BYTES = 8192;

const usageFiles = (dir: string): string[] =>
  listFolder(path.join(dir, 'usage')).filter((file) => file.endsWith('.jsonl'));

function lastTotals(file: string, size: number): Spend {
  const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
  const descriptor = fs.openSync(file, 'r');
  try {
    fs.readSync(descriptor, tail, 0, tail.length, size - tail.length);
  } finally {
    fs.closeSync(descriptor);
  }
  for (const json of tail.toString().split('\n').slice(1).reverse()) {
    const line = parseRecord(json, lineSchema, file);
    if (line) return line.running;
  }
  return readRecordLines(file, lineSchema).at(-1)?.running ?? NO_SPEND;
}

/** One process's pen on a run's account. Each has a file of its own, so shards can be copied together. */
export class UsageLedger {
  readonly #dir: string;
  readonly #file: string;
  readonly #inFlight = new Map<string, number>();
  readonly #seen = new Map<string, { size: number; totals: Spend }>();
  #paid = { usd: 0, unpricedCalls: 0 };
  #heartbeat?: NodeJS.Timeout;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(dir: string) {
    this.#dir = dir;
    this.#file = path.join(dir, 'usage', `${randomUUID()}.jsonl`);
  }

  /** Notes a call that is about to be sent. The function that it returns notes how the call ended. */
  begin(call: Call, reservedUsd = 0): (outcome: Outcome) => void {
    const id = randomUUID();
    this.#append(id, call, { status: 'sent' }, reservedUsd);
    this.#inFlight.set(id, reservedUsd);
    this.#heartbeat ??= setInterval(
      () => fs.utimes(this.#file, new Date(), new Date(), () => {}),
      HEARTBEAT_MS,
    ).unref();
    return (outcome) => {
      this.#inFlight.delete(id);
      if (this.#inFlight.size === 0) {
        clearInterval(this.#heartbeat);
        this.#heartbeat = undefined;
      }
      this.#paid.usd += outcome.usd ?? 0;
      if (outcome.usd === null) this.#paid.unpricedCalls++;
      this.#append(id, call, outcome);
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

  #append(id: string, call: Call, outcome: Outcome, newlyReserved = 0): void {
    const reservedUsd = [...this.#inFlight.values()].reduce((sum, usd) => sum + usd, newlyReserved);
    const running = { ...this.#paid, reservedUsd };
    const line: Line = {
      formatVersion: FORMAT_VERSION,
      id,
      at: new Date().toISOString(),
      ...call,
      ...outcome,
      running,
    };
    appendRecord(this.#file, line);
  }
}

const opened = new Map<string, UsageLedger>();

/** The ledger in `<dir>/usage/`. Nothing is written until a call is made. */
export function openLedger(dir: string): UsageLedger {
  const resolved = path.resolve(dir);
  const ledger = opened.get(resolved) ?? new UsageLedger(resolved);
  opened.set(resolved, ledger);
  return ledger;
}

export interface UsageEntry extends Call {
  id: string;
  at: string;
  reportedModel?: string;
  /** Sent, with no answer on record. The provider may have billed it; its tokens are 0 here and its cost null. */
  cutOff: boolean;
  tokens: Tokens;
  /** Null when unknown. */
  usd: number | null;
}

/** One entry for each call that was not rejected, oldest first, however many of the folders hold a copy of it. */
export function readUsage(dirs: string[]): UsageEntry[] {
  const calls = new Map<string, Line>();
  for (const file of dirs.flatMap(usageFiles)) {
    for (const line of readRecordLines(file, lineSchema)) {
      if (line.status !== 'sent' || !calls.has(line.id)) calls.set(line.id, line);
    }
  }
  return [...calls.values()]
    .filter(({ status }) => status !== 'rejected')
    .sort((a, b) => (a.at + a.id < b.at + b.id ? -1 : 1))
    .map(({ formatVersion: _version, running: _running, status, tokens = NO_TOKENS, usd = null, ...call }) => ({
      ...call,
      cutOff: status !== 'answered',
      tokens,
      usd,
    }));
}

/** Stores entries that were read elsewhere. Those that the folder already holds are left alone. */
export function saveUsage(dir: string, entries: UsageEntry[]): void {
  const known = new Set(readUsage([dir]).map(({ id }) => id));
  const running = { ...NO_SPEND };
  const lines = entries
    .filter(({ id }) => !known.has(id) && known.add(id))
    .map(({ cutOff, ...entry }) => {
      running.usd += entry.usd ?? 0;
      if (!cutOff && entry.usd === null) running.unpricedCalls++;
      const line: Line = { formatVersion: FORMAT_VERSION, ...entry, status: cutOff ? 'cut-off' : 'answered', running };
      return `\n${JSON.stringify(line)}`;
    });
  if (lines.length > 0) writeAtomically(path.join(dir, 'usage', `${randomUUID()}.jsonl`), lines.join(''));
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
