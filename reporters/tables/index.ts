import { gradedAgreementTables, personaTables } from '../persona/tables.ts';
import type { Summary } from '../summary.ts';
import type { Table } from '../table.ts';
import { goalCheckTables, humanLabelTables } from './agreement.ts';
import { costTables } from './cost.ts';
import { domainTables, judgeScoreTables } from './scores.ts';

/** What every output shows after the scores themselves. A run gets only the tables that apply to it. */
export function detailTables(summary: Summary): Record<'scores' | 'agreement' | 'cost', Table[]> {
  return {
    scores: [...domainTables(summary), ...personaTables(summary), ...judgeScoreTables(summary)],
    agreement: [
      ...goalCheckTables(summary),
      ...humanLabelTables(summary),
      ...gradedAgreementTables(summary.humanLabels?.graded),
    ],
    cost: costTables(summary),
  };
}
