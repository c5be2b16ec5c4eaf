import { PURPOSES, usageEntries, totalUsage, type UsageEntry, type UsageTotal } from '../../data/run/ledger.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { taskKey, type Task } from '../../data/tasks/task.ts';

/** Only the purposes that made calls. */
export type CostSplit = Partial<Record<UsageEntry['purpose'], UsageTotal>>;
export type Cost = UsageTotal & { split: CostSplit };

const NO_USAGE = totalUsage([]);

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

export function totalCost(splits: CostSplit[]): Cost {
  const split: CostSplit = {};
  for (const purpose of PURPOSES) {
    for (const each of splits) if (each[purpose]) split[purpose] = add(split[purpose], each[purpose]);
  }
  return { ...Object.values(split).reduce((total, part) => add(total, part), NO_USAGE), split };
}

/** What a run paid for, with every retry and every judge: money spent on a lost attempt is still spent. */
interface Spending {
  onAttempt(project: string, task: Task, repeat: number): CostSplit;
  onProject(project: string): CostSplit;
  onEverything(): CostSplit;
}

/** The calls of `runs`, and those that have judged their projects in the folder that they were merged into. */
function* callsOf(runs: RunFolder[], merged?: RunFolder): Generator<UsageEntry> {
  const dirs = runs.map(({ dir }) => dir);
  if (!merged || dirs.includes(merged.dir)) return yield* usageEntries(dirs);
  const projects = new Set(runs.flatMap((run) => run.plans().map(({ project }) => project)));
  const counted = new Set<string>();
  for (const entry of usageEntries(dirs)) {
    if (entry.purpose === 'judge') counted.add(entry.id);
    yield entry;
  }
  for (const entry of usageEntries([merged.dir])) {
    const { id, purpose, scope } = entry;
    if (purpose === 'judge' && scope && projects.has(scope.project) && !counted.has(id)) yield entry;
  }
}

export function readSpending(runs: RunFolder[], merged?: RunFolder): Spending {
  const accounts = new Map<string, CostSplit>();
  const account = (...place: (string | number)[]): CostSplit => {
    const key = JSON.stringify(place);
    const split = accounts.get(key) ?? {};
    accounts.set(key, split);
    return split;
  };
  for (const entry of callsOf(runs, merged)) {
    const { scope, purpose } = entry;
    const charged = scope ? [account(scope.project, scope.taskKey, scope.repeat), account(scope.project)] : [];
    const usage = totalUsage([entry]);
    for (const split of [account(), ...charged]) split[purpose] = add(split[purpose], usage);
  }
  return {
    onAttempt: (project, task, repeat) => account(project, taskKey(task), repeat),
    onProject: account,
    onEverything: account,
  };
}
