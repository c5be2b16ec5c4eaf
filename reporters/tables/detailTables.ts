import { benchmarkTables } from '../benchmarks.ts';
import type { Summary } from '../summary/summary.ts';
import type { Table } from './table.ts';
import { goalCheckTables, gradedAgreementTables, humanLabelTables } from './agreementTables.ts';
import { costTables } from './costTables.ts';
import { judgeScoreTables } from './scoreTables.ts';

/** What every output shows after the scores themselves. A run gets only the tables that apply to it. */
export function detailTables(summary: Summary): Record<'scores' | 'agreement' | 'cost', Table[]> {
  return {
    scores: [...benchmarkTables(summary), ...judgeScoreTables(summary)],
    agreement: [
      ...goalCheckTables(summary),
      ...humanLabelTables(summary),
      ...gradedAgreementTables(summary.humanLabels?.graded),
    ],
    cost: costTables(summary),
  };
}
