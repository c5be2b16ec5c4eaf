import path from 'node:path';
import { FORMAT_VERSION } from '../../util/files.ts';
import { ledgerLines, NO_SPEND, NO_TOKENS, usageFiles } from './ledgerFormat.ts';
import type { LedgerCall, LedgerLine, Tokens } from './ledgerFormat.ts';
import { LedgerWriter } from './ledgerWriter.ts';

export { PURPOSES, type Spend } from './ledgerFormat.ts';

const opened = new Map<string, LedgerWriter>();

/** The ledger in `<dir>/usage/`. Nothing is written until a call is made. */
export function openLedger(dir: string): LedgerWriter {
  const resolved = path.resolve(dir);
  const ledger = opened.get(resolved) ?? new LedgerWriter(resolved);
  opened.set(resolved, ledger);
  return ledger;
}

export interface UsageEntry extends LedgerCall, Pick<LedgerLine, 'tier' | 'storedTokenHours'> {
  id: string;
  at: string;
  reportedModel?: string;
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
  // Numbers by writer take a fraction of the memory that whole ids would.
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
    const line: LedgerLine = {
      formatVersion: FORMAT_VERSION,
      ...entry,
      status: cutOff ? 'cut-off' : 'answered',
      running,
    };
    return `\n${JSON.stringify(line)}`;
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
