import { distinct, integer, listed, percent, plural, range } from '../format.ts';
import { describeProvenance } from '../provenance.ts';
import { scoredCount, type Score } from '../stats/score.ts';
import { ranked, type AgentSummary, type Summary } from '../summary.ts';
import { tableOf, type Table } from '../table.ts';

const BENCHMARKS = { ego2web: 'Ego2Web', persona2web: 'Persona2Web' };

export const taskNames = (ids: string[], limit?: number): string =>
  listed(
    ids.map((id) => `#${id}`),
    limit,
  );

/** `Ego2Web results on the sample`. */
export function headline({ agents, scope }: Summary): string {
  const datasets = Object.values(agents).map(({ provenance }) => provenance.dataset);
  if (datasets.length === 0) return 'No tasks were planned';
  const benchmarks = listed(distinct(datasets.map(({ benchmark }) => BENCHMARKS[benchmark])));
  const names = listed(distinct(datasets.map(({ name }) => name)));
  return `${benchmarks} results on ${names}${scope === 'shard' ? ', this shard only' : ''}`;
}

function partialCaveat(name: string, agent: AgentSummary, idLimit: number): string[] {
  if (agent.complete) return [];
  if (agent.total === 0) return [`${name} has no task to score.`];
  const [low, high] = agent.possibleRange ?? [];
  const kinds = (['error', 'unjudged', 'missing'] as const).filter((kind) => agent[kind] > 0);
  return [
    `${name} is partial: ${integer(scoredCount(agent))} of ${integer(agent.total)} scored. ` +
      `The rest could put its rate anywhere from ${percent(low)} to ${percent(high)}.`,
    ...kinds.map((kind) => `  ${integer(agent[kind])} ${kind}: ${taskNames(agent.unscored[kind], idLimit)}`),
  ];
}

/** What a reader must know before quoting this agent's rate. An indented line belongs to the one before it. */
export function caveatsOf(name: string, agent: AgentSummary, idLimit: number): string[] {
  const { tasks, repeats, excluded, unverified, provenance } = agent;
  const excludedTasks = excluded.map(({ id, reason }) => `#${id} (${reason})`);
  return [
    ...partialCaveat(name, agent, idLimit),
    tasks + excluded.length < provenance.dataset.size &&
      `${name} covers ${integer(tasks)} of the dataset's ${plural(provenance.dataset.size, 'task')}.`,
    repeats > 1 && `${name} tries each task ${repeats} times. Its intervals do not count repeats as independent.`,
    excluded.length > 0 &&
      `${name} leaves out ${plural(excluded.length, 'excluded task')}: ${listed(excludedTasks, idLimit)}.`,
    unverified.length > 0 &&
      `${name} includes ${plural(unverified.length, 'unverified task')}, drafted by a model and checked by nobody.`,
    provenance.reportedModels.length > 1 && `${name} was served by ${listed(provenance.reportedModels)}.`,
  ].filter((line) => line !== false);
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
    agents.flatMap(([name, agent]) => caveatsOf(name, agent, idLimit)),
  );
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

/** One line for each agent. */
export function provenanceLines(summary: Summary): string[] {
  return ranked(summary).map(([name, { provenance }]) => {
    const settings = Object.entries(describeProvenance(provenance)).map((setting) => setting.join(' '));
    return `${name}: ${settings.join(', ')}`;
  });
}
