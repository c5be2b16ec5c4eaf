import { judgeLabel } from '../../data/run/attempt.ts';
import { FAILURE_TYPES } from '../../data/run/failureTypes.ts';
import { BENCHMARKS } from '../benchmarks.ts';
import { calibrationTable } from '../exam/tables.ts';
import { caveatsOf, firstTryRemark } from '../summary/caveats.ts';
import { distinct, listed, NONE, percent, taskNames } from '../format.ts';
import { describeProvenance } from '../summary/provenance.ts';
import { groupBy, sum } from '../stats/basics.ts';
import { scoredCount, type Score } from '../stats/score.ts';
import { byDomain, ranked, type AgentSummary, type Summary } from '../summary/summary.ts';
import { summaryAgreementTables } from './agreementTables.ts';
import { costTable, effortTable, isFree } from './costTables.ts';
import { SUCCESS_COLUMNS, tableOf, withRows, type Column, type Columns, type Table } from './table.ts';

type Agent = [name: string, agent: AgentSummary];

const FLAKY_SHOWN = 20;

/** Names the benchmarks and the datasets of a run. */
export function headline({ agents, scope }: Summary): string {
  const all = Object.values(agents);
  if (all.length === 0) return 'No tasks were planned';
  const benchmarks = distinct(all.map(({ provenance }) => BENCHMARKS[provenance.dataset.benchmark].title));
  const names = distinct(all.map(({ subset, provenance }) => (subset ? 'a subset of ' : '') + provenance.dataset.name));
  return `${listed(benchmarks)} results on ${listed(names)}${scope === 'shard' ? ', this shard only' : ''}`;
}

const nameOf = ([name, { complete }]: Agent): string => (complete ? name : `${name} (partial)`);

export function scoreTable(summary: Summary, idLimit: number, hasDomains = true): Table {
  const agents = ranked(summary);
  const lines = agents.flatMap(([name, agent]) => [
    { ...agent, name: nameOf([name, agent]) },
    ...Object.entries(hasDomains ? agent.domains : {}).map(([domain, score]) => ({ ...score, name: `  ${domain}` })),
  ]);
  const anyBlocked = agents.some(([, { blocked }]) => blocked > 0);
  const columns: Columns<Score & { name: string }> = [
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
  const judgesOf = ([, { provenance }]: Agent): string => listed(provenance.judges.map(judgeLabel));
  return [...groupBy(ranked(summary), judgesOf)].flatMap(([judges, agents]) =>
    judges ? `The score of ${listed(agents.map(([name]) => name))} is decided by ${judges}.` : [],
  );
}

const AGENT: Column<Agent> = ['Agent', nameOf];

const share = (part: number, whole: number): string =>
  whole > 0 ? `${percent(part / whole)} (${part}/${whole})` : NONE;
const rateOf = (score?: Score): string => (score ? share(score.passed, scoredCount(score)) : NONE);

/** The paper's main table: each agent's rate by people, and by each judge. */
function judgeScoreTable(summary: Summary): Table {
  const agents = ranked(summary);
  const hasPeople = agents.some(([, { humanScore }]) => humanScore);
  const hasTwo = agents.some(([, { judges }]) => Object.keys(judges).length > 1);
  const judges = distinct(agents.flatMap(([, agent]) => Object.keys(agent.judges)));
  const columns: Columns<Agent> = [
    AGENT,
    hasPeople && ['Human labels', ([, { humanScore }]) => rateOf(humanScore)],
    ...judges.map((judge): Column<Agent> => [judge, ([, agent]) => rateOf(agent.judges[judge])]),
  ];
  const notes = ['Each rate is over the episodes that have that label or verdict.', ...decidingJudges(summary)];
  return tableOf('Success by judge', hasPeople || hasTwo ? agents : [], columns, notes);
}

/** The paper's table for several agents, and for an ablation's perceptions. Persona2Web has its own, by level. */
export function domainTable(summary: Summary): Table {
  const agents = ranked(summary).filter(([, { provenance }]) => provenance.dataset.benchmark === 'ego2web');
  const domains = distinct(agents.flatMap(([, agent]) => Object.keys(agent.domains))).sort(byDomain);
  const perceptions = distinct(agents.map(([, { provenance }]) => provenance.perception ?? NONE));
  return tableOf('Success by domain', agents.length > 1 ? agents : [], [
    AGENT,
    perceptions.length > 1 && ['Perception', ([, { provenance }]) => provenance.perception ?? NONE],
    ...domains.map((domain): Column<Agent> => [domain, ([, agent]) => percent(agent.domains[domain]?.successRate)]),
    ['All', ([, { successRate }]) => percent(successRate)],
  ]);
}

function repeatTable(summary: Summary): Table {
  const agents = ranked(summary);
  const lines = agents.flatMap(
    ([name, agent]) => agent.repeatRates?.map((rate, at) => ({ name, agent, rate, k: at + 1 })) ?? [],
  );
  const columns: Column<(typeof lines)[number]>[] = [
    ['Agent', ({ name }) => name],
    ['k', ({ k }) => k],
    ['pass@k', ({ agent, k }) => percent(agent.passAtK?.[k])],
    ['pass^k', ({ agent, k }) => percent(agent.passAllK?.[k])],
    ['Repeat k alone', ({ rate }) => percent(rate)],
  ];
  return tableOf('Repeats', lines, columns, [
    'pass@k is the chance that any of k tries of a task passes, and pass^k that all of them do.',
    ...agents.flatMap(([name, { flaky = [] }]) =>
      flaky.length > 0 ? `Flaky for ${name}: ${taskNames(flaky, FLAKY_SHOWN)}.` : [],
    ),
  ]);
}

function failureTable(summary: Summary): Table {
  // Persona2Web has its own table of causes.
  const agents = ranked(summary).filter(([, agent]) => !agent.persona && Object.keys(agent.failureTypes).length > 0);
  const seen = agents.flatMap(([, { failureTypes }]) => Object.keys(failureTypes));
  const columns = agents.map(([name, { failureTypes }]): Column<string> => [
    name,
    (type) => share(failureTypes[type] ?? 0, sum(Object.values(failureTypes))),
  ]);
  const types = seen.length > 0 ? distinct([...FAILURE_TYPES, ...seen]) : [];
  const note = "Model-labelled: the judge's model chose each type. Shares are of the failures that have one.";
  return tableOf('Failure types', types, [['Type', String], ...columns], [note]);
}

/** What every output shows after the scores themselves. A run gets only the tables that have something to say. */
export function detailTables(summary: Summary): Record<'scores' | 'agreement' | 'cost', Table[]> {
  const ofBenchmarks = Object.values(BENCHMARKS).flatMap(({ tables }) => tables(summary));
  const scores = [judgeScoreTable(summary), domainTable(summary), repeatTable(summary), ...ofBenchmarks];
  return {
    scores: withRows([...scores, failureTable(summary)]),
    agreement: withRows([...summaryAgreementTables(summary), ...(summary.calibrations ?? []).map(calibrationTable)]),
    cost: withRows([effortTable(summary), ...(isFree(summary.cost) ? [] : [costTable(summary)])]),
  };
}

export const allTables = (summary: Summary, idLimit: number): Table[] => [
  scoreTable(summary, idLimit),
  ...Object.values(detailTables(summary)).flat(),
];

export function provenanceLines(summary: Summary): string[] {
  return ranked(summary).flatMap(([name, { provenance }]) => {
    const settings = Object.entries(describeProvenance(provenance)).map((setting) => setting.join(': '));
    return [`Set-up of ${name}`, `  ${settings.join(' · ')}`];
  });
}
