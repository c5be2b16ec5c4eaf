// The only file of the reporters that lists the benchmarks.
import type { PlannedProject } from '../data/run/projects.ts';
import type { BenchmarkName, Task } from '../data/tasks/task.ts';
import type { ScoresByClue } from './ego2web/clue.ts';
import { ego2webReport } from './ego2web/index.ts';
import { persona2webReport } from './persona2web/index.ts';
import type { PersonaSummary } from './persona2web/scores.ts';
import type { ResultRow } from './summary/resultRow.ts';
import type { Summary } from './summary/summary.ts';
import type { Table } from './tables/table.ts';

/** What the benchmarks add to an agent's entry in summary.json. */
export interface BenchmarkFields {
  byClue?: ScoresByClue;
  persona?: PersonaSummary;
}

type TaskFact = [name: string, value: string | undefined];

/** What one benchmark adds to the reports. `tables` and the task functions give nothing for another's data. */
export interface BenchmarkReport {
  title: string;
  /** What the benchmark calls a task's `domain`. */
  groupName: string;
  failureTypes: readonly string[];
  summaryFields?: (plan: PlannedProject, rows: ResultRow[]) => BenchmarkFields;
  tables: (summary: Summary) => Table[];
  /** The user on whose behalf the task is done. */
  taskUser?: (task: Task) => string | undefined;
  /** Shown under the agent's answer. */
  taskFacts?: (task: Task) => TaskFact[];
  /** The published figures. The first table gets the full width of the page. */
  paper?: { note: string; tables: Table[] };
}

export const BENCHMARKS: Record<BenchmarkName, BenchmarkReport> = {
  ego2web: ego2webReport,
  persona2web: persona2webReport,
};

const ALL = Object.values(BENCHMARKS);

export function benchmarksIn({ agents }: Summary): BenchmarkReport[] {
  const used = Object.values(agents).map(({ provenance }) => BENCHMARKS[provenance.dataset.benchmark]);
  return ALL.filter((benchmark) => used.includes(benchmark));
}

/** A chart that covers several benchmarks uses the words of the first. */
export const mainBenchmark = (summary: Summary): BenchmarkReport => benchmarksIn(summary)[0] ?? ego2webReport;

export const benchmarkTables = (summary: Summary): Table[] => ALL.flatMap(({ tables }) => tables(summary));

export const userOf = (task: Task): string | undefined => ALL.map(({ taskUser }) => taskUser?.(task)).find(Boolean);

export const factsOf = (task: Task): TaskFact[] => ALL.flatMap(({ taskFacts }) => taskFacts?.(task) ?? []);
