import { type Episode, GOAL_CHECK, type Judgement } from '../data/run/records.ts';
import type { Goal } from '../data/tasks/task.ts';
import type { Judge, KeyPoint } from './judge.ts';

/** Only the last page counts, and only on the server where the episode began. */
function checkPage(path: string, { steps }: Episode): KeyPoint {
  const [start, end] = [steps.at(0), steps.at(-1)].map((step) => URL.parse(step?.url ?? ''));
  const isOnSample = end?.origin === start?.origin;
  return {
    text: `End on the page ${path}`,
    met: isOnSample && end?.pathname === path,
    reason: end
      ? `It ended on "${steps.at(-1)?.title}" (${isOnSample ? end.pathname : end.href}).`
      : 'It opened no page.',
  };
}

function checkCart(items: string[], cart: string[]): KeyPoint {
  const listed = (ids: string[]): string => ids.toSorted().join(', ') || 'nothing';
  return {
    text: `Have exactly ${listed(items)} in the cart`,
    met: listed(cart) === listed(items),
    reason: `The cart holds ${listed(cart)}.`,
  };
}

const plain = (text: string): string => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ');

/**
 * A number may be part of a sentence, if the sentence has no other number of the same form. A list of guesses therefore
 * fails. Wrong words cannot be recognised by their form, so any other goal must be the whole answer.
 */
function states(answer: string, expected: string): boolean {
  if (!/^[\d ]+$/.test(expected)) return answer === expected;
  const form = expected.replace(/\d/g, '\\d').replaceAll(' ', ' ?');
  const given = answer.match(new RegExp(`(?<!\\d)${form}(?!\\d)`, 'g')) ?? [];
  return given.length > 0 && given.every((value) => value.replaceAll(' ', '') === expected.replaceAll(' ', ''));
}

function checkAnswer(text: string, { answer }: Episode): KeyPoint {
  return {
    text: `Answer ${text}, and offer no alternative`,
    met: answer !== null && states(plain(answer), plain(text)),
    reason: answer ? `It answered "${answer}".` : 'It gave no answer.',
  };
}

function check(goal: Goal, episode: Episode): KeyPoint | undefined {
  if (goal.type === 'page') return checkPage(goal.path, episode);
  if (goal.type === 'answer') return checkAnswer(goal.text, episode);
  return episode.cart && checkCart(goal.items, episode.cart);
}

export function judgeGoal(episode: Episode): Judgement {
  const { goal } = episode.task;
  if (!goal) return { outcome: 'unjudged', reasoning: 'This task has no goal to check. Judge it with a model.' };
  const result = check(goal, episode);
  if (!result) return { outcome: 'unjudged', reasoning: 'The episode has no record of the cart.' };
  const reasoning = `The goal was ${result.met ? 'reached' : 'not reached'}.`;
  return { outcome: result.met ? 'passed' : 'failed', reasoning, keyPoints: [result] };
}

/** Compares the recorded end state with the task's goal. It calls no model. */
export const goalJudge: Judge = {
  name: GOAL_CHECK.name,
  usesModel: false,
  judge: ({ episode }) => Promise.resolve(judgeGoal(episode)),
};
