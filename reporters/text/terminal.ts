import type { Summary } from '../summary/summary.ts';
import { detailTables, provenanceLines, scoreTable } from '../tables/summaryTables.ts';
import { textTables, wrapped } from '../tables/terminal.ts';

/** The results in 100 columns. Each list of tasks is cut at `idLimit`; summary.json has them all. */
export function renderSummary(summary: Summary, idLimit = 20): string {
  const tables = [scoreTable(summary, idLimit), ...Object.values(detailTables(summary)).flat()];
  return `${textTables(tables)}\n\n${provenanceLines(summary).map(wrapped).join('\n')}`.trimEnd();
}
