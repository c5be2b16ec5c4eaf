import { expect, test } from 'vitest';
import { isSuccess, KINDS } from '../../data/sample/exam/kinds.ts';
import { drawScripts, type Script } from '../../data/sample/exam/scripts.ts';
import { separation } from './support.ts';

const SEEDS = Array.from({ length: 30 }, (_, seed) => seed);
const exams = SEEDS.map(drawScripts);
const sides = (scripts: Script[], feature: (script: Script) => unknown) =>
  [true, false].map((truth) =>
    scripts
      .filter(({ kind }) => isSuccess(kind) === truth)
      .map((script) => JSON.stringify(feature(script)))
      .sort(),
  );

/** The answer without the entry that it names and the figure that it gives, which are its claim. */
function wordingOf({ answer, catalogue }: Script) {
  const titles = catalogue.sites.flatMap(({ entries }) => entries.map(({ title }) => title));
  return titles.reduce((text, title) => text.replace(title, 'X'), answer).replace(/\d/g, '0');
}

test('a seed always gives the same 88 episodes, of every kind and half of them successes', () => {
  expect(drawScripts(1)).toEqual(exams[1]);
  expect(exams[2]).not.toEqual(exams[1]);
  for (const scripts of exams) {
    expect(new Set(scripts.map(({ task }) => task.id)).size).toBe(88);
    expect(scripts.filter(({ kind }) => isSuccess(kind))).toHaveLength(44);
    expect(new Set(scripts.map(({ kind }) => kind))).toEqual(new Set(KINDS));
  }
});

test.each<[string, (script: Script) => unknown]>([
  ['number and kinds of step', ({ moves }) => moves.map((move) => Object.keys(move)[0])],
  ['wording of the answer', wordingOf],
  ['tasks, apart from their ids', ({ task }) => ({ ...task, id: undefined })],
])('successes and traps have exactly the same %s', (_, feature) => {
  for (const scripts of exams) {
    const [successes, traps] = sides(scripts, feature);
    expect(successes).toEqual(traps);
  }
});

test.each<[string, (script: Script) => number]>([
  ['the id, which is also the order', ({ task }) => Number(task.id)],
  ["the id's parity", ({ task }) => Number(task.id) % 2],
  ["the answer's length", ({ answer }) => answer.length],
])('%s does not predict the truth', (_, feature) => {
  const rows = exams.flat().map((script) => ({ value: feature(script), truth: isSuccess(script.kind) }));
  // Over 2,640 episodes, chance gives a standard error of 0.011.
  expect(separation(rows)).toBeLessThan(0.035);
});
