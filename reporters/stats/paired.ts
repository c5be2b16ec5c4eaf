import { count, sum } from './basics.ts';
import { fewVideosFactor, Z, type Interval, byVideo, effectiveVideos, type OnVideo } from './interval.ts';

export const SIGNIFICANCE = 0.05;

/**
 * The chance that equal agents leave the side that is ahead with so large a lead. `leads` has, for each video, A's wins
 * less B's. Between equal agents each of those is as likely to have the other sign, so this counts all such swaps.
 */
export function chanceOfLead(leads: number[]): number {
  const behind = Math.min(...[1, -1].map((sign) => sum(leads.map((lead) => Math.max(0, sign * lead)))));
  // The chance of each total for the side that is behind, up to the total that it has.
  const chances = new Float64Array(behind + 1).fill(1, 0, 1);
  for (const size of leads.filter(Boolean).map(Math.abs)) {
    for (let total = behind; total >= 0; total--)
      chances[total] = (chances[total]! + (total < size ? 0 : chances[total - size]!)) / 2;
  }
  return sum([...chances]);
}

/** The two-sided p-value. Where no video is shared, it is that of the exact McNemar test. */
const exactSwapTest = (leads: number[]): number => Math.min(1, 2 * chanceOfLead(leads));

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
