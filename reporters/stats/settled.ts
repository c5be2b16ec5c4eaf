import { SIGNIFICANCE } from './paired.ts';
import type { OnVideo } from './interval.ts';

/** The least and the most that A's pass rate on a task can turn out to exceed B's by. They are equal once it is scored. */
export interface PossibleLead extends OnVideo {
  least: number;
  most: number;
}

export interface SequentialTest {
  /** The highest e-value reached for this side. Equal agents ever reach x with a chance of at most 1 / x. */
  evidence: number;
  /** The e-value that settles it. */
  needed: number;
  /** How many tasks it took to reach that, if it was reached. */
  after: number | null;
}

/**
 * An anytime-valid test that `side` is the better agent, over tasks in an order that was fixed beforehand. After w wins
 * and l losses the e-value is 2^(w+l) w! l! / (w+l+1)!. Each video has one vote, cast by its first task on which the
 * agents differ, and an unscored task goes as badly for `side` as it still can. So no later result undoes the answer.
 */
export function evidenceFor(side: 'a' | 'b', tasks: PossibleLead[], comparisons = 1): SequentialTest {
  const needed = comparisons / SIGNIFICANCE;
  const voted = new Set<string>();
  let [wins, losses, logValue, highest] = [0, 0, 0, 0];
  let after: number | null = null;
  for (const [index, { video, least, most }] of tasks.entries()) {
    const lead = side === 'a' ? least : -most;
    if (lead === 0 || (video !== undefined && voted.has(video))) continue;
    if (video !== undefined) voted.add(video);
    const alike = lead > 0 ? ++wins : ++losses;
    logValue += Math.log((2 * alike) / (wins + losses + 1));
    if (wins > losses) highest = Math.max(highest, logValue);
    if (highest >= Math.log(needed)) after ??= index + 1;
  }
  // JSON has no infinity.
  return { evidence: Math.min(Math.exp(highest), Number.MAX_VALUE), needed, after };
}
