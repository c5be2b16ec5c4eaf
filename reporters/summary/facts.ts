// What report.html, Allure and Playwright's own report all say of one attempt.
import type { Verdict } from '../../data/run/records.ts';
import type { RestartCause } from '../../data/run/restarts.ts';
import type { TaskResult } from '../../data/run/results.ts';

/** A fact that has no value is not shown. */
export type Fact = [name: string, value: string | undefined | false];

export const NOT_FINISHED = 'This task has not finished. Resume the run, or add its shard to the merge.';

export const causeInWords = (cause: RestartCause = 'none'): string =>
  cause === 'none' ? 'no fault' : `a fault of the ${cause}`;

export const attemptFacts = ({ task, episode, restarts }: TaskResult, testError: string | undefined): Fact[] => [
  ['Rewritten as', episode?.instruction !== task.instruction && episode?.instruction],
  ['Its test failed', testError],
  ...restarts.map(({ owner, message }, index): Fact => [
    `Earlier start ${index + 1}`,
    `Set aside after ${causeInWords(owner)}: ${message}`,
  ]),
];

export const scoresInWords = (scores: Record<string, number> = {}): string =>
  Object.entries(scores)
    .map(([name, score]) => `${name} ${Number(score.toFixed(2))}`)
    .join(', ');

export const verdictFacts = ({ firstFaultyStep, scores, failureType, impossible }: Verdict): Fact[] => [
  ['First faulty step', firstFaultyStep?.toString()],
  ['Scores', scoresInWords(scores)],
  ['Failure type', failureType && `${failureType} (model-labelled)`],
  ['No longer possible?', impossible],
];

export const screenshotRatings = ({ screenshots = [] }: Verdict): string[] =>
  screenshots.map(
    ({ step, score, kept, summary }) => `Step ${step}, ${score} of 5, ${kept ? 'kept' : 'dropped'}: ${summary}`,
  );
