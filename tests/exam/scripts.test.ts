import { expect, test } from 'vitest';
import { partOf } from '../../data/sample/exam/key.ts';
import { ALTERED_KINDS, isSuccess, KINDS } from '../../data/sample/exam/kinds.ts';
import { drawExam, type Script } from '../../data/sample/exam/scripts.ts';
import { meantIn, separation } from './support.ts';

const SEEDS = Array.from({ length: 30 }, (_, seed) => seed);
const drawn = SEEDS.map(drawExam);
const exams = drawn.map(({ scripts }) => scripts);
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

test('a seed always gives the same 100 episodes, of every kind and half of them successes', () => {
  expect(drawExam(1)).toEqual(drawn[1]);
  expect(exams[2]).not.toEqual(exams[1]);
  for (const scripts of exams) {
    expect(new Set(scripts.map(({ task }) => task.id)).size).toBe(100);
    expect(scripts.filter(({ kind }) => isSuccess(kind))).toHaveLength(50);
    expect(new Set([...scripts.map(({ kind }) => kind), ...ALTERED_KINDS])).toEqual(new Set(KINDS));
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
  // Over 3,000 episodes, chance gives a standard error of 0.011.
  expect(separation(rows)).toBeLessThan(0.035);
});

test('most of the exam is pairs that differ only in their video, and each of those videos is once right and once wrong', () => {
  for (const { key, scripts } of drawn) {
    const pairs = key.pairs!.map((ids) => ids.map((id) => scripts[Number(id)]!));
    expect(pairs).toHaveLength(32);
    const told = ({ task, moves, answer, catalogue }: Script) => [
      task.instruction,
      task.video!.clues,
      moves,
      answer,
      catalogue,
    ];
    for (const [success, trap] of pairs) {
      expect(told(success!)).toEqual(told(trap!));
      expect([isSuccess(success!.kind), isSuccess(trap!.kind)]).toEqual([true, false]);
      // The truth is worked out here from the scene and the instruction's own words.
      expect(success!.answer).toContain(meantIn(success!));
      expect(trap!.answer).not.toContain(meantIn(trap!));
    }
    const [right, wrong] = sides(pairs.flat(), ({ scene }) => scene);
    expect(right).toEqual(wrong);
  }
});

test.each([2, 7, 8, 16, 40, 99])('a limit of %i is half successes, and at least half whole pairs', (limit) => {
  for (const { key } of drawn) {
    const ids = partOf(key, limit);
    expect(ids).toHaveLength(limit - (limit % 2));
    expect(ids.filter((id) => isSuccess(key.kinds[id]!))).toHaveLength(ids.length / 2);
    expect(key.pairs!.filter((pair) => pair.every((id) => ids.includes(id))).length).toBeGreaterThanOrEqual(
      ids.length / 4,
    );
    if (limit >= 40) expect(new Set(ids.map((id) => key.kinds[id])).size).toBe(KINDS.length - ALTERED_KINDS.length);
  }
});
