import { judgeLabel } from '../data/run/attempt.ts';
import { distinct, integer, listed, percent, plural, taskNames } from './format.ts';
import { groupBy } from './stats/basics.ts';
import { scoredCount } from './stats/score.ts';
import { ranked, type AgentSummary, type Summary } from './summary.ts';

function partialScore([name, agent]: [string, AgentSummary], idLimit: number): string[] {
  if (agent.complete) return [];
  if (!agent.possibleRange) return [`${name} has no task to score.`];
  const [low, high] = agent.possibleRange;
  const kinds = (['error', 'unjudged', 'missing'] as const).filter((kind) => agent[kind] > 0);
  return [
    `${name} is partial: ${integer(scoredCount(agent))} of ${integer(agent.total)} scored. ` +
      `The rest could put its rate anywhere from ${percent(low)} to ${percent(high)}.`,
    ...kinds.map((kind) => `  ${kind} (${integer(agent[kind])}): ${taskNames(agent.unscored[kind], idLimit)}`),
  ];
}

function remarksOn(agent: AgentSummary, idLimit: number): string[] {
  const { tasks, repeats, excluded, unverified, provenance } = agent;
  const reasons = excluded.map(({ id, reason }) => `#${id} (${reason})`);
  return [
    tasks + excluded.length < provenance.dataset.size &&
      `covers only ${integer(tasks)} of the dataset's ${plural(provenance.dataset.size, 'task')}.`,
    repeats > 1 && `${repeats} repeats of each task, which the intervals do not count as independent.`,
    excluded.length > 0 && `${plural(excluded.length, 'task')} excluded: ${listed(reasons, idLimit)}.`,
    unverified.length > 0 &&
      `${plural(unverified.length, 'unverified task')}, drafted by a model and checked by nobody.`,
    provenance.reportedModels.length > 1 && `answered by several models: ${listed(provenance.reportedModels)}.`,
  ].filter((remark) => remark !== false);
}

/** Agents on one leaderboard look comparable, so say where they are not. */
function termsOf({ provenance: { dataset, judges } }: AgentSummary): string {
  return `on ${dataset.name} (${dataset.hash}), judged by ${listed(judges.map(judgeLabel)) || 'nobody yet'}.`;
}

/** What a reader must know before quoting a rate. An indented line belongs to the one before it. */
export function caveatsOf(summary: Summary, idLimit: number): string[] {
  const agents = ranked(summary);
  const areUnlike = distinct(agents.map(([, agent]) => termsOf(agent))).length > 1;
  const remarks = agents.flatMap(([name, agent]) =>
    [...(areUnlike ? [termsOf(agent)] : []), ...remarksOn(agent, idLimit)].map((text) => ({ name, text })),
  );
  const shared = [...groupBy(remarks, ({ text }) => text)];
  return [
    ...agents.flatMap((agent) => partialScore(agent, idLimit)),
    ...shared.map(([text, about]) => `${listed(about.map(({ name }) => name))}: ${text}`),
  ];
}
