import type { PlannedProject } from '../../data/run/projects.ts';
import { DEFAULT_SEED, seededOrder } from '../../data/tasks/subset.ts';
import type { ProjectRows } from '../summary/resultRow.ts';
import { count } from '../stats/basics.ts';
import { byVideo, type OnVideo } from '../stats/interval.ts';
import { SIGNIFICANCE } from '../stats/paired.ts';
import { clustersOf } from '../stats/score.ts';

/** The least and the most that A's pass rate on a task can turn out to exceed B's by. They are equal once it is scored. */
interface PossibleLead extends OnVideo {
  least: number;
  most: number;
}

interface SequentialTest {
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

interface Settling extends SequentialTest {
  /** The better side once that is settled, and null until then. */
  winner: 'a' | 'b' | null;
  seed: number;
  /** The tasks that both sides were to run, and how many of them lack a score on either. */
  tasks: number;
  unscored: number;
  /** False if the tasks have too few videos, whatever their results. */
  canSettle: boolean;
}

export type Settled = { settled: Settling } | { settled: null; settledWithheld: string };

const isWhole = ({ tasks, dataset }: PlannedProject): boolean => tasks.length >= dataset.size;

/** The order that both sides share, or why there is none. Tasks that were picked by hand may favour a side. */
function sharedOrder(a: PlannedProject, b: PlannedProject): { ids: string[]; seed: number } | string {
  if ([a, b].some((plan) => !plan.subset && !isWhole(plan)))
    return 'it needs a seeded subset or a whole dataset on each side';
  const subsets = [a, b].flatMap(({ subset }) => subset ?? []).sort((x, y) => x.limit - y.limit);
  if (new Set(subsets.map(({ seed }) => seed)).size > 1) return 'the two subsets have different seeds';
  const idsInB = new Set(b.tasks.map(({ id }) => id));
  const inBoth = a.tasks.filter(({ id }) => idsInB.has(id));
  const { order, seed = DEFAULT_SEED } = subsets[0] ?? {};
  return { seed, ids: order ?? seededOrder(inBoth, seed).map(({ id }) => id) };
}

/** For a task's id, the lowest and the highest pass rate that it can end with. */
function possibleRates({ plan: { repeats }, rows }: ProjectRows): (id: string) => [number, number] {
  const clusters = clustersOf(rows);
  return (id) => {
    const { passed = 0, scored = 0 } = clusters.get(id) ?? {};
    return [passed / repeats, (passed + repeats - scored) / repeats];
  };
}

/** Whether the side that `leads` is settled to be the better, as one of `comparisons` that are made together. */
export function settleComparison(
  [a, b]: [ProjectRows, ProjectRows],
  { leads, reworded, comparisons }: { leads: 'a' | 'b'; reworded: string[]; comparisons: number },
): Settled {
  const order = sharedOrder(a.plan, b.plan);
  if (typeof order === 'string') return { settled: null, settledWithheld: order };
  const planned = [...a.plan.tasks, ...b.plan.tasks];
  const skipped = new Set([...reworded, ...planned.flatMap(({ id, excluded }) => (excluded === undefined ? [] : id))]);
  const videos = new Map(planned.map(({ id, video }) => [id, video?.id]));
  const [ratesOfA, ratesOfB] = [possibleRates(a), possibleRates(b)];
  const tasks = order.ids
    .filter((id) => !skipped.has(id))
    .map((id): PossibleLead => {
      const [[lowA, highA], [lowB, highB]] = [ratesOfA(id), ratesOfB(id)];
      return { video: videos.get(id), least: lowA - highB, most: highA - lowB };
    });
  const evidence = evidenceFor(leads, tasks, comparisons);
  const unscored = count(tasks, ({ least, most }) => least < most);
  const winner = evidence.after === null ? null : leads;
  const allWon = byVideo(tasks).map(() => ({ least: 1, most: 1 }));
  const canSettle = evidenceFor('a', allWon, comparisons).after !== null;
  return { settled: { winner, ...evidence, seed: order.seed, tasks: tasks.length, unscored, canSettle } };
}
