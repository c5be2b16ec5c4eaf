import { caveatsOf } from '../caveats.ts';
import { distinct, listed, percent, range } from '../format.ts';
import { describeProvenance } from '../provenance.ts';
import { scoredCount, type Score } from '../stats/score.ts';
import { ranked, type Summary } from '../summary.ts';
import { tableOf, type Table } from '../table.ts';

const BENCHMARKS = { ego2web: 'Ego2Web', persona2web: 'Persona2Web' };

/** `Ego2Web results on the sample`. */
export function headline({ agents, scope }: Summary): string {
  const datasets = Object.values(agents).map(({ provenance }) => provenance.dataset);
  if (datasets.length === 0) return 'No tasks were planned';
  const benchmarks = listed(distinct(datasets.map(({ benchmark }) => BENCHMARKS[benchmark])));
  const names = listed(distinct(datasets.map(({ name }) => name)));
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

/** The paper's table, for several agents or an ablation's perceptions: one row each, and a column for each domain. */
export function domainTables(summary: Summary): Table[] {
  const agents = ranked(summary).filter(([, { provenance }]) => provenance.dataset.benchmark === 'ego2web');
  if (agents.length < 2) return [];
  const domains = distinct(agents.flatMap(([, agent]) => Object.keys(agent.domains)));
  const rows = agents.map(([name, agent]) => [
    agent.complete ? name : `${name} (partial)`,
    ...[...domains.map((domain) => agent.domains[domain]), agent].map((score) => percent(score?.successRate)),
  ]);
  return [{ title: 'Success by domain', header: ['Agent', ...domains, 'All'], rows, notes: [] }];
}

/** Only where some episodes have verdicts by several judges. */
export function judgeScoreTables(summary: Summary): Table[] {
  const lines = ranked(summary)
    .filter(([, { judges }]) => Object.keys(judges).length > 1)
    .flatMap(([agent, { judges }]) => Object.entries(judges).map(([judge, score]) => ({ agent, judge, score })));
  if (lines.length === 0) return [];
  return [
    tableOf('Success by judge', lines, [
      ['Agent', ({ agent }) => agent],
      ['Judge', ({ judge }) => judge],
      ['Success', ({ score }) => percent(score.successRate)],
      ['95% interval', ({ score }) => range(score.interval)],
      ['Scored', ({ score }) => `${scoredCount(score)}/${score.total}`],
    ]),
  ];
}

export function provenanceLines(summary: Summary): string[] {
  return ranked(summary).flatMap(([name, { provenance }]) => {
    const settings = Object.entries(describeProvenance(provenance)).map((setting) => setting.join(': '));
    return [`Set-up of ${name}`, `  ${settings.join(' · ')}`];
  });
}
