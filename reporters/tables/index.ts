import type { Summary } from '../summary.ts';
import type { Table } from '../table.ts';
import { goalCheckTables, humanLabelTables } from './agreement.ts';
import { costTables } from './cost.ts';
import { judgeScoreTables } from './scores.ts';

/** What every output shows after the scores themselves. A run gets only the tables that apply to it. */
export function detailTables(summary: Summary): Record<'scores' | 'agreement' | 'cost', Table[]> {
  return {
    scores: [...judgeScoreTables(summary)],
    agreement: [...goalCheckTables(summary), ...humanLabelTables(summary)],
    cost: costTables(summary),
  };
}
