import { hashOf, oneLine } from '../../util/names.ts';
import type { PlannedProject } from '../../data/run/projects.ts';
import { projectResults, type TaskResult } from '../../data/run/results.ts';
import type { JudgeIdentity } from '../../data/run/records.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import type { Task } from '../../data/tasks/task.ts';
import { distinct } from '../format.ts';
import { readSpending, totalCost } from '../summary/cost.ts';
import { describeSettings, provenanceOf, type Provenance } from '../summary/provenance.ts';
import { attemptCost, resultRowOf, type ProjectRows, type ResultRow } from '../summary/resultRow.ts';
import { regressionOf, type Regression } from './regression.ts';
import { settleComparison, type Settled } from './settleComparison.ts';
import { mean } from '../stats/basics.ts';
import { clusteredWilson, type Cluster, type Interval, byVideo } from '../stats/interval.ts';
import { pairedDifference, type PairedDifference } from '../stats/paired.ts';
import { clustersOf, scoreOf } from '../stats/score.ts';

/** A project from a results.csv has no set-up and no order of tasks. Its tasks have only an instruction and a video. */
export type ComparedProject = ProjectRows & { name: string; isFromCsv?: boolean };

/** The means for an episode of the paired tasks. Each is null where it is not known. */
type Effort = Record<'usd' | 'steps' | 'seconds', number | null>;

interface PairedTask {
  id: string;
  instruction: string;
  video?: string;
  a: Cluster;
  b: Cluster;
}

export type Comparison = Settled & {
  names: { a: string; b: string };
  provenance: { a: Provenance; b: Provenance };
  differences: { setting: string; a?: string; b?: string }[];
  /** Of each side's own tasks, where it differs from that side's score. */
  successRateFirstTry: { a?: number; b?: number };
  /** The ids of the tasks that could not be paired, by cause. */
  unpaired: Record<'onlyInA' | 'onlyInB' | 'reworded' | 'unscored', string[]>;
  paired: number;
  /** Over the paired tasks, if any, each weighing the same however many of its repeats were scored. */
  result: (PairedDifference & { successRateA: number; successRateB: number; adjustedPValue: number }) | null;
  /** The videos of the paired tasks, where a task without one counts as one. */
  videos: number;
  flipped: PairedTask[];
  effort: { a: Effort; b: Effort };
};

/** Two or more agents: each one's score on the tasks that all have, and every pair. */
export interface Ranking {
  tasks: number;
  agents: {
    name: string;
    label: string;
    successRate: number | null;
    interval: Interval | null;
    successRateFirstTry?: number;
    provenance: Provenance;
  }[];
  /** The values are in the order of `agents`. */
  differences: { setting: string; values: (string | undefined)[] }[];
  pairs: Comparison[];
}

export function readComparedProject(
  name: string,
  run: RunFolder,
  plan: PlannedProject,
  judge?: JudgeIdentity,
): ComparedProject {
  const spending = readSpending([run], run, [plan.project]);
  const rowOf = (result: TaskResult): ResultRow => resultRowOf(result, [], attemptCost(result, plan, spending));
  return { name, plan, rows: Array.from(projectResults([run], plan, judge), rowOf) };
}

function differencesOf(projects: ComparedProject[]): Ranking['differences'] {
  const settings = projects.map(({ plan, rows }): Record<string, string> => {
    const { judge = '', ...others } = describeSettings(provenanceOf(plan, rows));
    return { ...(!projects.some(({ isFromCsv }) => isFromCsv) && others), judge, repeats: String(plan.repeats) };
  });
  return distinct(settings.flatMap((each) => Object.keys(each)))
    .map((setting) => ({ setting, values: settings.map((each) => each[setting]) }))
    .filter(({ values }) => new Set(values).size > 1);
}

/** Identifies what the agent was given, because two datasets may use one id for different tasks. */
const inputsHash = (task: Task): string => hashOf([task.instruction, task.video?.id, task.history, task.persona?.user]);

function isSameTask(a: Task, b: Task, isFromCsv?: boolean): boolean {
  if (!isFromCsv) return inputsHash(a) === inputsHash(b);
  const isSameVideo = !a.video || !b.video || a.video.id === b.video.id;
  return isSameVideo && oneLine(a.instruction, Infinity) === oneLine(b.instruction, Infinity);
}

const tasksOf = ({ rows }: ComparedProject): Map<string, Task> => new Map(rows.map(({ task }) => [task.id, task]));

const countsOf = ({ passed, scored }: Cluster): Cluster => ({ passed, scored });

function pair(a: ComparedProject, b: ComparedProject): { pairs: PairedTask[]; unpaired: Comparison['unpaired'] } {
  const [tasksA, tasksB] = [tasksOf(a), tasksOf(b)];
  const [scoredA, scoredB] = [clustersOf(a.rows), clustersOf(b.rows)];
  const onlyInB = [...tasksB.keys()].filter((id) => !tasksA.has(id));
  const unpaired: Comparison['unpaired'] = { onlyInA: [], onlyInB, reworded: [], unscored: [] };
  const pairs: PairedTask[] = [];
  for (const [id, task] of tasksA) {
    const [twin, inA, inB] = [tasksB.get(id), scoredA.get(id), scoredB.get(id)];
    const video = (task.video ?? twin?.video)?.id;
    if (!twin) unpaired.onlyInA.push(id);
    else if (!isSameTask(task, twin, a.isFromCsv || b.isFromCsv)) unpaired.reworded.push(id);
    else if (!inA || !inB) unpaired.unscored.push(id);
    else pairs.push({ id, instruction: task.instruction, video, a: countsOf(inA), b: countsOf(inB) });
  }
  return { pairs, unpaired };
}

const rateOf = ({ passed, scored }: Cluster): number => passed / scored;

const leadOfA = ({ a, b }: PairedTask): number => rateOf(a) - rateOf(b);

const differenceOn = (pairs: PairedTask[]): PairedDifference =>
  pairedDifference(pairs.map((task) => ({ lead: leadOfA(task), video: task.video })));

/** Of two equal agents, the one with more repeats has more passes and wins most hard tasks. So each gets as many. */
function withEqualRepeats(a: ComparedProject, b: ComparedProject): [ComparedProject, ComparedProject] {
  const repeats = Math.min(a.plan.repeats, b.plan.repeats);
  const cut = ({ plan, rows, ...rest }: ComparedProject): ComparedProject => ({
    ...rest,
    plan: { ...plan, repeats },
    rows: rows.filter(({ repeat }) => repeat < repeats),
  });
  return [cut(a), cut(b)];
}

function firstTryOf({ rows }: ComparedProject): number | undefined {
  const { successRate, successRateFirstTry } = scoreOf(rows);
  return successRateFirstTry === successRate ? undefined : (successRateFirstTry ?? undefined);
}

function effortOn({ rows }: ComparedProject, pairs: PairedTask[]): Effort {
  const ids = new Set(pairs.map(({ id }) => id));
  const played = rows.filter(({ task, steps }) => ids.has(task.id) && steps !== undefined);
  const meanOf = (figure: (row: ResultRow) => number | undefined): number | null =>
    mean(played.flatMap((row) => figure(row) ?? []));
  const { usd, split } = totalCost(played.map(({ cost }) => cost));
  return {
    usd: usd === null || Object.keys(split).length === 0 ? null : usd / played.length,
    steps: meanOf(({ steps }) => steps),
    seconds: meanOf(({ seconds }) => seconds),
  };
}

export function regressionFrom(base: ComparedProject, next: ComparedProject): Regression {
  const even = withEqualRepeats(base, next);
  return regressionOf([base.rows, next.rows], pair(...even).pairs, even[1]);
}

function compare(a: ComparedProject, b: ComparedProject, comparisons: number): Comparison {
  const { pairs, unpaired } = pair(a, b);
  const rate = (side: 'a' | 'b'): number => mean(pairs.map((task) => rateOf(task[side]))) ?? 0;
  const even = withEqualRepeats(a, b);
  const { betterA, betterB, pValue } = differenceOn(pair(...even).pairs);
  const wins = { betterA, betterB, pValue, adjustedPValue: Math.min(1, pValue * comparisons) };
  return {
    names: { a: a.name, b: b.name },
    provenance: { a: provenanceOf(a.plan, a.rows), b: provenanceOf(b.plan, b.rows) },
    differences: differencesOf([a, b]).map(({ setting, values }) => ({ setting, a: values[0], b: values[1] })),
    successRateFirstTry: { a: firstTryOf(a), b: firstTryOf(b) },
    unpaired,
    paired: pairs.length,
    videos: byVideo(pairs).length,
    result:
      pairs.length > 0 ? { successRateA: rate('a'), successRateB: rate('b'), ...differenceOn(pairs), ...wins } : null,
    ...(a.isFromCsv || b.isFromCsv
      ? { settled: null, settledWithheld: 'it needs a run folder on each side' }
      : settleComparison(even, { leads: rate('a') < rate('b') ? 'b' : 'a', reworded: unpaired.reworded, comparisons })),
    effort: { a: effortOn(a, pairs), b: effortOn(b, pairs) },
    flipped: pairs.filter((task) => leadOfA(task) !== 0).sort((x, y) => leadOfA(y) - leadOfA(x)),
  };
}

export function rank(projects: ComparedProject[]): Ranking {
  const sides = projects.flatMap((a, index) => projects.slice(index + 1).map((b) => [a, b] as const));
  const pairs = sides.map(([a, b]) => compare(a, b, sides.length));
  const unshared = new Set(pairs.flatMap(({ unpaired }) => Object.values(unpaired).flat()));
  const haveOwnNames = distinct(projects.map(({ plan }) => plan.project)).length === projects.length;
  const sharedTasks = ({ rows }: ComparedProject): Cluster[] => [
    ...clustersOf(rows.filter(({ task }) => !unshared.has(task.id))).values(),
  ];
  const agents = projects.map((project) => {
    const { name, plan, rows } = project;
    // As in a pair, each task weighs the same however many of its repeats were scored.
    const scored = plan.repeats;
    const tasks = sharedTasks(project).map((task) => ({ ...task, passed: rateOf(task) * scored, scored }));
    return {
      name,
      label: haveOwnNames ? plan.project : name,
      successRate: mean(tasks.map(rateOf)),
      interval: tasks.length > 0 ? clusteredWilson(tasks) : null,
      successRateFirstTry: firstTryOf(project),
      provenance: provenanceOf(plan, rows),
    };
  });
  return { tasks: sharedTasks(projects[0]!).length, agents, differences: differencesOf(projects), pairs };
}
