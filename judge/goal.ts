import { type Episode, GOAL_CHECK, type Judgement } from '../data/run/records.ts';
import type { Goal } from '../data/tasks/task.ts';
import type { Judge, KeyPoint } from './judge.ts';

const SAMPLE_PAGE = /^\/(?:sample|personas)-\d+\//;
const ENTRY_PAGE = new RegExp(`${SAMPLE_PAGE.source}([^/]+)/item/([^/]+)$`);

const asTitle = (slug: string): string =>
  slug.replaceAll('-', ' ').replace(/\b\w(?=\w)/g, (first) => first.toUpperCase());

/** The id of one of the sample's entries is its title and four hex digits. Any other id is left as it is. */
const nameOf = (id: string): string => (/-[\da-f]{4}$/.test(id) ? asTitle(id.slice(0, -5)) : id);

const namesOf = (ids: string[]): string => ids.map(nameOf).sort().join(', ') || 'nothing';

function describeGoal(goal: Goal): string {
  if (goal.type === 'cart') return `Have exactly ${namesOf(goal.items)} in the cart`;
  if (goal.type === 'answer') return `Answer ${goal.text}, and offer no alternative`;
  const [, site, entry] = ENTRY_PAGE.exec(goal.path) ?? [];
  return `End on the page ${site && entry ? `of ${nameOf(entry)} on ${asTitle(site)}` : goal.path}`;
}

type Finding = Omit<KeyPoint, 'text'>;

/** Only the last page counts, and only on the server where the episode began. */
function checkPage(path: string, { steps }: Episode): Finding {
  const [start, end] = [steps.at(0), steps.at(-1)].map((step) => URL.parse(step?.url ?? ''));
  if (!end) return { met: false, reason: 'It opened no page.' };
  const isOnSample = end.origin === start?.origin;
  const address = !isOnSample ? ` (${end.href})` : SAMPLE_PAGE.test(end.pathname) ? '' : ` (${end.pathname})`;
  return { met: isOnSample && end.pathname === path, reason: `It ended on "${steps.at(-1)?.title}"${address}.` };
}

function checkCart(items: string[], cart: string[]): Finding {
  const met = cart.toSorted().join() === items.toSorted().join();
  const isElsewhere = !met && namesOf(cart) === namesOf(items);
  return { met, reason: `The cart holds ${namesOf(cart)}${isElsewhere ? ', but in another shop' : ''}.` };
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

function checkAnswer(text: string, { answer }: Episode): Finding {
  return {
    met: answer !== null && states(plain(answer), plain(text)),
    reason: answer ? `It answered "${answer}".` : 'It gave no answer.',
  };
}

function check(goal: Goal, episode: Episode): Finding | undefined {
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
  return { outcome: result.met ? 'passed' : 'failed', reasoning, keyPoints: [{ text: describeGoal(goal), ...result }] };
}

/** Compares the recorded end state with the task's goal. It calls no model. */
export const goalJudge: Judge = {
  name: GOAL_CHECK.name,
  usesModel: false,
  judge: ({ episode }) => Promise.resolve(judgeGoal(episode)),
};
