// What the reports say of tasks that were started more than once.
import { OWNERS } from '../../data/run/faults.ts';
import type { Restart, RestartCause } from '../../data/run/restarts.ts';
import { percent, plural, taskNames } from '../format.ts';
import type { Score } from '../stats/score.ts';
import type { AgentSummary } from './summary.ts';

const causeInWords = (cause: RestartCause): string => (cause === 'none' ? 'no fault' : `a fault of the ${cause}`);

export const restartFacts = (restarts: Restart[]): [name: string, text: string][] =>
  restarts.map(({ owner, message }, index) => [
    `Earlier start ${index + 1}`,
    `Set aside after ${causeInWords(owner ?? 'none')}: ${message}`,
  ]);

/** Gives false unless the first-try rate differs from the score. */
export const firstTryRemark = ({ successRate, successRateFirstTry }: Score): string | false =>
  successRateFirstTry !== successRate && `${percent(successRateFirstTry)} on the first try`;

export function restartRemarks(agent: AgentSummary, idLimit: number): (string | false)[] {
  const { restarted, restartedAfter = {} } = agent;
  const causes = [...OWNERS, 'none' as const].flatMap((cause) => {
    const ids = restartedAfter[cause];
    return ids ? `${ids.length} after ${causeInWords(cause)} (${taskNames(ids, idLimit)})` : [];
  });
  const firstTry = firstTryRemark(agent);
  return [
    restarted > 0 &&
      `${plural(restarted, 'task')} ${restarted === 1 ? 'was' : 'were'} started more than once: ${causes.join('; ')}.`,
    firstTry && `${firstTry}, where a task fails if the agent ever crashed on it or left without an answer.`,
  ];
}
