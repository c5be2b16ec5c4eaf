import { count, sum } from './basics.ts';
import { fewVideosFactor, Z, type Interval, byVideo, effectiveVideos, type OnVideo } from './interval.ts';

export const SIGNIFICANCE = 0.05;

/** The two-sided p-value of the exact McNemar test, from the two counts of discordant pairs. */
export function exactMcNemar(onlyA: number, onlyB: number): number {
  const n = onlyA + onlyB;
  // In logarithms, because 2 ** -n underflows past a thousand pairs.
  let logChance = -n * Math.LN2;
  let tail = 0;
  for (let k = 0; k <= Math.min(onlyA, onlyB); k++) {
    tail += Math.exp(logChance);
    logChance += Math.log((n - k) / (k + 1));
  }
  return Math.min(1, 2 * tail);
}

/**
 * The same test where each video's wins change sides together. `leads` has, for each video, the tasks that A won less
 * those that B won. The p-value is the share of all such swaps that leave a total lead at least as large.
 */
function exactSwapTest(leads: number[]): number {
  const [forA, forB] = [sum(leads.filter((lead) => lead > 0)), -sum(leads.filter((lead) => lead < 0))];
  if (leads.every((lead) => Math.abs(lead) <= 1)) return exactMcNemar(forA, Math.abs(forB));
  // The chance of each total for the side that is behind, up to the total that it has.
  let chances = new Float64Array(Math.min(forA, forB) + 1).fill(1, 0, 1);
  for (const size of leads.filter(Boolean).map(Math.abs)) {
    chances = chances.map((chance, total, before) => (chance + (total < size ? 0 : (before[total - size] ?? 0))) / 2);
  }
  return Math.min(1, 2 * sum([...chances]));
}

/** A's pass rate on one task minus B's, from -1 to 1. */
interface TaskDifference extends OnVideo {
  lead: number;
}

export interface PairedDifference {
  /** A's success rate minus B's. */
  difference: number;
  interval: Interval;
  /** The tasks on which A did better, and those on which B did. */
  betterA: number;
  betterB: number;
  pValue: number;
}

/**
 * The interval is Bonett and Price's: a normal one after adding a task won by each side, so that it has a width even
 * when no task differs. Shared videos can widen it, and never narrow it.
 */
export function pairedDifference(tasks: TaskDifference[]): PairedDifference {
  const padded: TaskDifference[] = [...tasks, { lead: 1 }, { lead: -1 }];
  const centre = sum(padded.map(({ lead }) => lead)) / padded.length;
  const squares = (groups: TaskDifference[][]): number =>
    sum(groups.map((group) => sum(group.map(({ lead }) => lead - centre)) ** 2));
  const videos = byVideo(padded);
  const spread = Math.max(squares(videos), squares(padded.map((task) => [task])));
  const halfWidth = (Z * Math.sqrt(spread * fewVideosFactor(effectiveVideos(videos), padded.length))) / padded.length;
  return {
    difference: sum(tasks.map(({ lead }) => lead)) / tasks.length,
    interval: [Math.max(-1, centre - halfWidth), Math.min(1, centre + halfWidth)],
    betterA: count(tasks, ({ lead }) => lead > 0),
    betterB: count(tasks, ({ lead }) => lead < 0),
    pValue: exactSwapTest(byVideo(tasks).map((video) => sum(video.map(({ lead }) => Math.sign(lead))))),
  };
}
