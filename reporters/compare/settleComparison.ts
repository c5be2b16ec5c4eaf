import type { PlannedProject } from '../../data/run/projects.ts';
import { DEFAULT_SEED, seededOrder } from '../../data/tasks/subset.ts';
import type { ProjectRows } from '../summary/resultRow.ts';
import { count } from '../stats/basics.ts';
import { clustersOf } from '../stats/score.ts';
import { evidenceFor, type SequentialTest, type PossibleLead } from '../stats/settled.ts';

interface Settling extends SequentialTest {
  /** The better side once that is settled, and null until then. */
  winner: 'a' | 'b' | null;
  seed: number;
  /** The tasks that both sides were to run, and how many of them lack a score on either. */
  tasks: number;
  unscored: number;
}

export type Settled = { settled: Settling } | { settled: null; settledWithheld: string };

const isWhole = ({ tasks, dataset }: PlannedProject): boolean => tasks.length >= dataset.size;

/** The order that both sides share, or why there is none. Tasks that were picked by hand may favour a side. */
function sharedOrder(plans: PlannedProject[]): { ids: string[]; seed: number } | string {
  if (plans.some((plan) => !plan.subset && !isWhole(plan)))
    return 'it needs a seeded subset or a whole dataset on each side';
  const subsets = plans
    .flatMap(({ subset, tasks }) => (subset ? [{ ...subset, tasks }] : []))
    .sort((a, b) => a.limit - b.limit);
  if (new Set(subsets.map(({ seed }) => seed)).size > 1) return 'the two subsets have different seeds';
  const inBoth = plans
    .map(({ tasks }) => tasks)
    .reduce((a, b) => {
      const ids = new Set(b.map(({ id }) => id));
      return a.filter(({ id }) => ids.has(id));
    });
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
  const order = sharedOrder([a.plan, b.plan]);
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
  return {
    settled: {
      winner: evidence.after === null ? null : leads,
      ...evidence,
      seed: order.seed,
      tasks: tasks.length,
      unscored,
    },
  };
}
