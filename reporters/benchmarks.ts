// The only file of the reporters that lists the benchmarks.
import type { PlannedProject } from '../data/run/projects.ts';
import type { BenchmarkName } from '../data/tasks/task.ts';
import { PAPER_NOTE, PAPER_TABLES } from './ego2web/paper.ts';
import { clueTable, scoresByClue } from './ego2web/tables.ts';
import { personaSummary } from './persona2web/scores.ts';
import { personaTables } from './persona2web/tables.ts';
import type { ResultRow } from './summary/resultRow.ts';
import type { AgentSummary, Summary } from './summary/summary.ts';
import type { Table } from './tables/table.ts';

/** What one benchmark adds to the reports. `tables` gives no rows for another's data. */
export interface BenchmarkReport {
  title: string;
  /** What the benchmark calls a task's `domain`. */
  groupName: string;
  summaryFields: (plan: PlannedProject, rows: ResultRow[]) => Partial<AgentSummary>;
  tables: (summary: Summary) => Table[];
  /** The published figures. The first table gets the full width of the page. */
  paper?: { note: string; tables: Table[] };
}

export const BENCHMARKS: Record<BenchmarkName, BenchmarkReport> = {
  ego2web: {
    title: 'Ego2Web',
    groupName: 'domain',
    summaryFields: (_plan, rows) => ({ byClue: scoresByClue(rows) }),
    tables: (summary) => [clueTable(summary)],
    paper: { note: PAPER_NOTE, tables: PAPER_TABLES },
  },
  persona2web: {
    title: 'Persona2Web',
    groupName: 'level',
    summaryFields: (plan, rows) => ({ persona: personaSummary(plan, rows) }),
    tables: personaTables,
  },
};

export function benchmarksIn({ agents }: Summary): BenchmarkReport[] {
  const used = Object.values(agents).map(({ provenance }) => BENCHMARKS[provenance.dataset.benchmark]);
  return Object.values(BENCHMARKS).filter((benchmark) => used.includes(benchmark));
}
