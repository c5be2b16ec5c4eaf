import { hashOf } from '../data/names.ts';
import type { PlannedProject } from '../data/run/projects.ts';
import { projectResults } from '../data/run/results.ts';
import type { JudgeIdentity } from '../data/run/records.ts';
import type { RunFolder } from '../data/run/runFolder.ts';
import type { Task } from '../data/task.ts';
import { describeProvenance, provenanceOf } from './provenance.ts';
import { rowOf, type Row } from './rows.ts';
import { mean } from './stats/basics.ts';
import type { Cluster } from './stats/interval.ts';
import { pairedDifference, type PairedDifference } from './stats/paired.ts';
import { clustersOf } from './stats/score.ts';

export interface Side {
  name: string;
  plan: PlannedProject;
  rows: Row[];
}

interface PairedTask {
  id: string;
  instruction: string;
  a: Cluster;
  b: Cluster;
}

export interface Comparison {
  names: { a: string; b: string };
  differences: { setting: string; a?: string; b?: string }[];
  /** The ids of the tasks that could not be paired, by cause. */
  unpaired: Record<'onlyInA' | 'onlyInB' | 'reworded' | 'unscored', string[]>;
  paired: number;
  /** Over the paired tasks, if any, each weighing the same however many of its repeats were scored. */
  result: (PairedDifference & { successRateA: number; successRateB: number }) | null;
  flipped: PairedTask[];
}

export function readSide(name: string, run: RunFolder, plan: PlannedProject, judge?: JudgeIdentity): Side {
  return { name, plan, rows: Array.from(projectResults([run], plan, judge), (result) => rowOf(result)) };
}

const settingsOf = ({ plan, rows }: Side): Record<string, string> => ({
  ...describeProvenance(provenanceOf(plan, rows)),
  repeats: String(plan.repeats),
});

function differencesOf(...sides: [Side, Side]): Comparison['differences'] {
  const [a, b] = [settingsOf(sides[0]), settingsOf(sides[1])];
  return Object.keys({ ...a, ...b })
    .filter((setting) => a[setting] !== b[setting])
    .map((setting) => ({ setting, a: a[setting], b: b[setting] }));
}

/** What the agent was given. Two datasets may use one id for different tasks. */
const questionOf = ({ instruction, video, persona }: Task): string => hashOf([instruction, video?.id, persona?.user]);

const tasksOf = ({ rows }: Side): Map<string, Task> => new Map(rows.map(({ task }) => [task.id, task]));

function pair(a: Side, b: Side): { pairs: PairedTask[]; unpaired: Comparison['unpaired'] } {
  const [tasksA, tasksB] = [tasksOf(a), tasksOf(b)];
  const [scoredA, scoredB] = [clustersOf(a.rows), clustersOf(b.rows)];
  const onlyInB = [...tasksB.keys()].filter((id) => !tasksA.has(id));
  const unpaired: Comparison['unpaired'] = { onlyInA: [], onlyInB, reworded: [], unscored: [] };
  const pairs: PairedTask[] = [];
  for (const [id, task] of tasksA) {
    const [twin, inA, inB] = [tasksB.get(id), scoredA.get(id), scoredB.get(id)];
    if (!twin) unpaired.onlyInA.push(id);
    else if (questionOf(task) !== questionOf(twin)) unpaired.reworded.push(id);
    else if (!inA || !inB) unpaired.unscored.push(id);
    else pairs.push({ id, instruction: task.instruction, a: inA, b: inB });
  }
  return { pairs, unpaired };
}

const rateOf = ({ passed, scored }: Cluster): number => passed / scored;

const leadOfA = ({ a, b }: PairedTask): number => rateOf(a) - rateOf(b);

export function compare(a: Side, b: Side): Comparison {
  const { pairs, unpaired } = pair(a, b);
  const rate = (side: 'a' | 'b'): number => mean(pairs.map((task) => rateOf(task[side]))) ?? 0;
  return {
    names: { a: a.name, b: b.name },
    differences: differencesOf(a, b),
    unpaired,
    paired: pairs.length,
    result:
      pairs.length > 0
        ? { successRateA: rate('a'), successRateB: rate('b'), ...pairedDifference(pairs.map(leadOfA)) }
        : null,
    flipped: pairs.filter((task) => leadOfA(task) !== 0).sort((x, y) => leadOfA(y) - leadOfA(x)),
  };
}
