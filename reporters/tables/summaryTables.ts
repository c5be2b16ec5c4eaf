import { judgeLabel } from '../../data/run/attempt.ts';
import { BENCHMARKS } from '../benchmarks.ts';
import { calibrationTable } from '../exam/tables.ts';
import { caveatsOf } from '../summary/caveats.ts';
import { distinct, listed, percent } from '../format.ts';
import { describeProvenance } from '../summary/provenance.ts';
import { firstTryRemark } from '../summary/tries.ts';
import { groupBy } from '../stats/basics.ts';
import { scoredCount, type Score } from '../stats/score.ts';
import { ranked, type AgentSummary, type Summary } from '../summary/summary.ts';
import { summaryAgreementTables } from './agreementTables.ts';
import { costTable, isFree } from './costTables.ts';
import { SUCCESS_COLUMNS, tableOf, withRows, type Column, type Table } from './table.ts';

/** Names the benchmarks and the datasets of a run. */
export function headline({ agents, scope }: Summary): string {
  const all = Object.values(agents);
  if (all.length === 0) return 'No tasks were planned';
  const benchmarks = distinct(all.map(({ provenance }) => BENCHMARKS[provenance.dataset.benchmark].title));
  const names = distinct(all.map(({ subset, provenance }) => (subset ? 'a subset of ' : '') + provenance.dataset.name));
  return `${listed(benchmarks)} results on ${listed(names)}${scope === 'shard' ? ', this shard only' : ''}`;
}

export function scoreTable(summary: Summary, idLimit: number): Table {
  const agents = ranked(summary);
  const lines = agents.flatMap(([name, agent]) => [
    { ...agent, name: agent.complete ? name : `${name} (partial)` },
    ...Object.entries(agent.domains).map(([domain, score]) => ({ ...score, name: `  ${domain}` })),
  ]);
  const anyBlocked = agents.some(([, { blocked }]) => blocked > 0);
  const columns: (Column<Score & { name: string }> | false)[] = [
    ['Agent', ({ name }) => name],
    ...SUCCESS_COLUMNS,
    lines.some(firstTryRemark) && ['First try', (score) => percent(score.successRateFirstTry)],
    ['Passed', ({ passed }) => passed],
    ['Failed', ({ failed }) => failed],
    anyBlocked && ['Blocked', ({ blocked }) => blocked],
    anyBlocked && ['Without blocked', (score) => percent(score.successRateWithoutBlocked)],
    !summary.complete && ['Unscored', (score) => score.total - scoredCount(score)],
  ];
  return tableOf(headline(summary), lines, columns, caveatsOf(summary, idLimit));
}

function decidingJudges(summary: Summary): string[] {
  const judgesOf = ([, { provenance }]: [string, AgentSummary]): string => listed(provenance.judges.map(judgeLabel));
  return [...groupBy(ranked(summary), judgesOf)].flatMap(([judges, agents]) =>
    judges ? `The score of ${listed(agents.map(([name]) => name))} is decided by ${judges}.` : [],
  );
}

/** Only where some episodes have verdicts by several judges. */
function judgeScoreTable(summary: Summary): Table {
  const lines = ranked(summary)
    .filter(([, { judges }]) => Object.keys(judges).length > 1)
    .flatMap(([agent, { judges }]) => Object.entries(judges).map(([judge, score]) => ({ agent, judge, ...score })));
  const columns: Column<(typeof lines)[number]>[] = [
    ['Agent', ({ agent }) => agent],
    ['Judge', ({ judge }) => judge],
    ...SUCCESS_COLUMNS,
    ['Scored', (score) => `${scoredCount(score)}/${score.total}`],
  ];
  return tableOf('Success by judge', lines, columns, decidingJudges(summary));
}

/** What every output shows after the scores themselves. A run gets only the tables that apply to it. */
export function detailTables(summary: Summary): Record<'scores' | 'agreement' | 'cost', Table[]> {
  return {
    scores: withRows([...Object.values(BENCHMARKS).flatMap(({ tables }) => tables(summary)), judgeScoreTable(summary)]),
    agreement: withRows([...summaryAgreementTables(summary), ...(summary.calibrations ?? []).map(calibrationTable)]),
    cost: isFree(summary.cost) ? [] : [costTable(summary)],
  };
}

export function provenanceLines(summary: Summary): string[] {
  return ranked(summary).flatMap(([name, { provenance }]) => {
    const settings = Object.entries(describeProvenance(provenance)).map((setting) => setting.join(': '));
    return [`Set-up of ${name}`, `  ${settings.join(' · ')}`];
  });
}
