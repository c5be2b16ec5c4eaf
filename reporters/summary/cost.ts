import type { Attempt } from '../../data/run/attempt.ts';
import { PURPOSES, usageEntries, totalUsage, type UsageEntry, type UsageTotal } from '../../data/run/ledger.ts';
import type { PlannedProject } from '../../data/run/projects.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { readTranscript } from '../../data/run/transcript/read.ts';
import { tryOrUndefined } from '../../util/tryOrUndefined.ts';

/** Only the purposes that made calls. */
export type CostSplit = Partial<Record<UsageEntry['purpose'], UsageTotal>>;
export type Cost = UsageTotal & { split: CostSplit };
/** By `accountKey`. */
export type Spending = Record<string, CostSplit>;

export const NO_USAGE = totalUsage([]);

function add(a: UsageTotal = NO_USAGE, b: UsageTotal = NO_USAGE): UsageTotal {
  return {
    calls: a.calls + b.calls,
    cutOffCalls: a.cutOffCalls + b.cutOffCalls,
    unpricedCalls: a.unpricedCalls + b.unpricedCalls,
    inputTokens: a.inputTokens + b.inputTokens,
    cachedInputTokens: a.cachedInputTokens + b.cachedInputTokens,
    cacheWriteTokens: a.cacheWriteTokens + b.cacheWriteTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    usd: a.usd === null || b.usd === null ? null : addDollars(a.usd, b.usd),
    knownUsd: addDollars(a.knownUsd, b.knownUsd),
  };
}

/** Adds in whole billionths, so that the order of shards cannot change the last digit. */
const addDollars = (a: number, b: number): number => (Math.round(a * 1e9) + Math.round(b * 1e9)) / 1e9;

/** What an agent spent on calls that never reached us. Every total that it is part of is unknown. */
export const UNSEEN: CostSplit = { agent: { ...NO_USAGE, usd: null } };

export const isUnseen = (usage: UsageTotal | undefined): boolean => usage?.usd === null && usage.calls === 0;

export function totalCost(splits: CostSplit[]): Cost {
  const split: CostSplit = {};
  for (const purpose of PURPOSES) {
    for (const each of splits) if (each[purpose]) split[purpose] = add(split[purpose], each[purpose]);
  }
  return { ...Object.values(split).reduce((total, part) => add(total, part), NO_USAGE), split };
}

/** The calls of `runs`, and those that have judged `projects` in the folder that the runs were merged into. */
function* callsOf(runs: RunFolder[], merged: RunFolder, projects: string[]): Generator<UsageEntry> {
  const dirs = runs.map(({ dir }) => dir);
  if (dirs.includes(merged.dir)) return yield* usageEntries(dirs);
  const counted = new Set<string>();
  for (const entry of usageEntries(dirs)) {
    if (entry.purpose === 'judge') counted.add(entry.id);
    yield entry;
  }
  for (const entry of usageEntries([merged.dir])) {
    const { id, purpose, scope } = entry;
    if (purpose === 'judge' && scope && projects.includes(scope.project) && !counted.has(id)) yield entry;
  }
}

/** Names the spending of one attempt, of one project, or with no argument of the whole run. */
export const accountKey = (...place: [project?: string, taskKey?: string, repeat?: number]): string =>
  JSON.stringify(place);

/** What each account paid, with every retry and every judge: money spent on a lost attempt is still spent. */
export function readSpending(runs: RunFolder[], merged: RunFolder, projects: string[]): Spending {
  const accounts: Spending = {};
  for (const entry of callsOf(runs, merged, projects)) {
    const { scope, purpose } = entry;
    const charged = scope ? [accountKey(scope.project, scope.taskKey, scope.repeat), accountKey(scope.project)] : [];
    const usage = totalUsage([entry]);
    for (const account of [accountKey(), ...charged]) {
      const split = (accounts[account] ??= {});
      split[purpose] = add(split[purpose], usage);
    }
  }
  return accounts;
}

/** Whether the agent calls a model, and we have not seen those calls. */
export function hasUnseenCalls({ project, agentCalls }: PlannedProject, { dir }: Attempt, spending: Spending): boolean {
  if (agentCalls === 'unseen') return true;
  if (agentCalls === undefined || spending[accountKey(project)]?.agent) return false;
  // A call that the provider rejected is in the transcript, although it has no cost in the ledger.
  return !tryOrUndefined(() => readTranscript(dir).calls.some(({ purpose }) => purpose === 'agent'));
}
