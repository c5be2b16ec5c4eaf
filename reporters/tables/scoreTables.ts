import { judgeLabel } from '../../data/run/attempt.ts';
import { BENCHMARKS } from '../benchmarks.ts';
import { caveatsOf } from '../summary/caveats.ts';
import { distinct, listed, percent, range } from '../format.ts';
import { describeProvenance } from '../summary/provenance.ts';
import { groupBy } from '../stats/basics.ts';
import { scoredCount, type Score } from '../stats/score.ts';
import { ranked, type AgentSummary, type Summary } from '../summary/summary.ts';
import { tableOf, type Table } from './table.ts';

/** Names the benchmarks and the datasets of a run. */
export function headline({ agents, scope }: Summary): string {
  const datasets = Object.values(agents).map(({ provenance }) => provenance.dataset);
  if (datasets.length === 0) return 'No tasks were planned';
  const benchmarks = listed(distinct(datasets.map(({ benchmark }) => BENCHMARKS[benchmark].title)));
  const names = listed(
    distinct(
      Object.values(agents).map(
        ({ subset, provenance }) => `${subset ? 'a subset of ' : ''}${provenance.dataset.name}`,
      ),
    ),
  );
  return `${benchmarks} results on ${names}${scope === 'shard' ? ', this shard only' : ''}`;
}

export function scoreTable(summary: Summary, idLimit: number): Table {
  const agents = ranked(summary);
  const lines = agents.flatMap(([name, agent]) => [
    { name: agent.complete ? name : `${name} (partial)`, score: agent as Score },
    ...Object.entries(agent.domains).map(([domain, score]) => ({ name: `  ${domain}`, score })),
  ]);
  const anyBlocked = agents.some(([, { blocked }]) => blocked > 0);
  return tableOf(
    headline(summary),
    lines,
    [
      ['Agent', ({ name }) => name],
      ['Success', ({ score }) => percent(score.successRate)],
      ['95% interval', ({ score }) => range(score.interval)],
      ['Passed', ({ score }) => score.passed],
      ['Failed', ({ score }) => score.failed],
      anyBlocked && ['Blocked', ({ score }) => score.blocked],
      anyBlocked && ['Without blocked', ({ score }) => percent(score.successRateWithoutBlocked)],
      !summary.complete && ['Unscored', ({ score }) => score.total - scoredCount(score)],
    ],
    caveatsOf(summary, idLimit),
  );
}

function decidingJudges(summary: Summary): string[] {
  const judgesOf = ([, { provenance }]: [string, AgentSummary]): string => listed(provenance.judges.map(judgeLabel));
  return [...groupBy(ranked(summary), judgesOf)].flatMap(([judges, agents]) =>
    judges ? `The score of ${listed(agents.map(([name]) => name))} is decided by ${judges}.` : [],
  );
}

/** Only where some episodes have verdicts by several judges. */
export function judgeScoreTables(summary: Summary): Table[] {
  const lines = ranked(summary)
    .filter(([, { judges }]) => Object.keys(judges).length > 1)
    .flatMap(([agent, { judges }]) => Object.entries(judges).map(([judge, score]) => ({ agent, judge, score })));
  if (lines.length === 0) return [];
  return [
    tableOf(
      'Success by judge',
      lines,
      [
        ['Agent', ({ agent }) => agent],
        ['Judge', ({ judge }) => judge],
        ['Success', ({ score }) => percent(score.successRate)],
        ['95% interval', ({ score }) => range(score.interval)],
        ['Scored', ({ score }) => `${scoredCount(score)}/${score.total}`],
      ],
      decidingJudges(summary),
    ),
  ];
}

export function provenanceLines(summary: Summary): string[] {
  return ranked(summary).flatMap(([name, { provenance }]) => {
    const settings = Object.entries(describeProvenance(provenance)).map((setting) => setting.join(': '));
    return [`Set-up of ${name}`, `  ${settings.join(' · ')}`];
  });
}
