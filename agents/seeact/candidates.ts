import type { PageElement } from '../browser/actions.ts';
import { nameOf } from '../browser/record/words.ts';

/** A model chooses better among few, so the likeliest elements are offered a group at a time. */
const MOST_CANDIDATES = 50;
const GROUP_SIZE = 17;

interface Candidate {
  letter: string;
  ref: string;
  description: string;
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Ranks by shared words, a rare one counting for more. SeeAct itself uses a trained ranker here. */
function ranked(elements: PageElement[], wanted: string): PageElement[] {
  const sought = new Set(wordsOf(wanted));
  const shared = elements.map(
    ({ role, name }) => new Set(wordsOf(`${role} ${name}`).filter((word) => sought.has(word))),
  );
  const rarity = (word: string): number => 1 / shared.filter((words) => words.has(word)).length;
  const scores = shared.map((words) => [...words].reduce((sum, word) => sum + rarity(word), 0));
  return elements
    .map((element, index) => ({ element, score: scores[index]! }))
    .sort((a, b) => b.score - a.score)
    .map(({ element }) => element);
}

/** The multiple-choice questions to ask in turn, the likeliest first. Each keeps the order of the page. */
export function candidateGroups(elements: PageElement[], wanted: string, snapshot: string): Candidate[][] {
  const lines = snapshot.split('\n');
  // The snapshot's line adds a field's value, a list's options and a link's address.
  const describe = (element: PageElement): string => {
    const mark = ` [ref=${element.ref}]`;
    const line = lines.find((each) => each.includes(mark));
    return line?.replace(mark, '').replace(/^\s*- /, '') ?? nameOf(element);
  };
  const likeliest = ranked(elements, wanted).slice(0, MOST_CANDIDATES);
  return Array.from({ length: Math.ceil(likeliest.length / GROUP_SIZE) }, (_, group) => {
    const members = new Set(likeliest.slice(group * GROUP_SIZE, (group + 1) * GROUP_SIZE));
    return elements
      .filter((element) => members.has(element))
      .map((element, index) => ({
        letter: String.fromCharCode(65 + index),
        ref: element.ref,
        description: describe(element),
      }));
  });
}
