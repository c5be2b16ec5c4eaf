import { dollars, plural } from '../format.ts';
import type { Summary } from '../summary/summary.ts';
import { costNotes, isFree } from '../tables/costTables.ts';
import { allTables, domainTable, provenanceLines, scoreTable } from '../tables/summaryTables.ts';
import { withRows } from '../tables/table.ts';
import { textTable, textTables, wrapped } from '../tables/terminal.ts';

const IDS_IN_THE_ENDING = 10;

/** Every table, in 100 columns. Each list of tasks is cut at `idLimit`; summary.json has them all. */
export function renderSummary(summary: Summary, idLimit = 20): string {
  return `${textTables(allTables(summary, idLimit))}\n\n${provenanceLines(summary).map(wrapped).join('\n')}`.trimEnd();
}

/** The end of a run, on one screen: the score by domain, what makes it doubtful, and the cost. */
export function renderEnding(summary: Summary): string {
  const { cost, agents } = summary;
  // With several agents the domains become columns, which takes fewer lines.
  const byDomain = withRows([domainTable(summary)]);
  const hasSeveralDomains = Object.values(agents).some(({ domains }) => Object.keys(domains).length > 1);
  const tables = [
    scoreTable(summary, IDS_IN_THE_ENDING, byDomain.length === 0),
    ...(hasSeveralDomains ? byDomain : []),
  ];
  const spent = isFree(cost)
    ? 'nothing, as no model call is on record'
    : `${dollars(cost.usd)}, in ${plural(cost.calls, 'model call')}`;
  const costLine = wrapped([`Cost: ${spent}.`, ...costNotes(cost)].filter(Boolean).join(' '));
  return [...tables.map(textTable), costLine].join('\n\n');
}
