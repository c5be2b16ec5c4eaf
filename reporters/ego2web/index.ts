import { FAILURE_TYPES } from '../../data/run/failureTypes.ts';
import type { BenchmarkReport } from '../benchmarks.ts';
import { distinct, percent } from '../format.ts';
import { ranked, type Summary } from '../summary/summary.ts';
import type { Table } from '../tables/table.ts';
import { clueTables, scoresByClue } from './clue.ts';
import { PAPER_NOTE, PAPER_TABLES } from './paper.ts';

/** The paper's table, for several agents or an ablation's perceptions: one row each, and a column for each domain. */
function domainTables(summary: Summary): Table[] {
  const agents = ranked(summary).filter(([, { provenance }]) => provenance.dataset.benchmark === 'ego2web');
  if (agents.length < 2) return [];
  const domains = distinct(agents.flatMap(([, agent]) => Object.keys(agent.domains)));
  const rows = agents.map(([name, agent]) => [
    agent.complete ? name : `${name} (partial)`,
    ...[...domains.map((domain) => agent.domains[domain]), agent].map((score) => percent(score?.successRate)),
  ]);
  return [{ title: 'Success by domain', header: ['Agent', ...domains, 'All'], rows, notes: [] }];
}

export const ego2webReport: BenchmarkReport = {
  title: 'Ego2Web',
  groupName: 'domain',
  failureTypes: FAILURE_TYPES,
  summaryFields: (_plan, rows) => ({ byClue: scoresByClue(rows) }),
  tables: (summary) => [...domainTables(summary), ...clueTables(summary)],
  paper: { note: PAPER_NOTE, tables: PAPER_TABLES },
};
