import type { Summary } from '../summary/summary.ts';
import { detailTables } from '../tables/detailTables.ts';
import { provenanceLines, scoreTable } from '../tables/scoreTables.ts';
import { textTables, wrapped } from './columns.ts';

/** The results in 100 columns. Each list of tasks is cut at `idLimit`; summary.json has them all. */
export function renderSummary(summary: Summary, idLimit = 20): string {
  const tables = [scoreTable(summary, idLimit), ...Object.values(detailTables(summary)).flat()];
  return `${textTables(tables)}\n\n${provenanceLines(summary).map(wrapped).join('\n')}`.trimEnd();
}
