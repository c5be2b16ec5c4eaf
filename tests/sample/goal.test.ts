import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Goal } from '../../data/tasks/task.ts';
import { goalJudge } from '../../judge/goal.ts';

const ORIGIN = 'http://127.0.0.1:4000';

function judge(goal: Goal | undefined, { urls = [`${ORIGIN}/s/`], ...rest }: Record<string, any>) {
  const steps = urls.map((url: string) => ({ url, title: 'A page' }));
  return goalJudge.judge({ episode: { task: { goal }, steps, answer: null, ...rest } } as any);
}
const outcome = async (...args: Parameters<typeof judge>) => (await judge(...args)).outcome;

describe('a page goal', () => {
  const goal: Goal = { type: 'page', path: '/s/item/a1' };
  test.each([
    ['the page', [`${ORIGIN}/s/item/a1`], 'passed'],
    ['the page with a query and a fragment', [`${ORIGIN}/s/item/a1?from=x#top`], 'passed'],
    ['a page that was visited and left', [`${ORIGIN}/s/item/a1`, `${ORIGIN}/s/item/b2`], 'failed'],
    ['a longer path', [`${ORIGIN}/s/item/a12`], 'failed'],
    ['the path in a query', [`${ORIGIN}/s/search?q=/s/item/a1`], 'failed'],
    ['the path on another server', ['https://example.com/s/item/a1'], 'failed'],
    ['a blank page', ['about:blank'], 'failed'],
  ])('%s', async (_, urls, expected) => {
    expect(await outcome(goal, { urls: [`${ORIGIN}/s/`, ...urls], answer: `${ORIGIN}/s/item/a1` })).toBe(expected);
  });
});

test.each(['sample-1', 'personas-7'])('a page goal of %s and its miss are worded with names', async (mount) => {
  const goal: Goal = { type: 'page', path: `/${mount}/wayfinch/item/ludanth-riverside-d0b8` };
  const { keyPoints } = await judge(goal, { urls: [`${ORIGIN}/${mount}/`] });
  expect(keyPoints).toEqual([
    { text: 'End on the page of Ludanth Riverside on Wayfinch', met: false, reason: 'It ended on "A page".' },
  ]);
});

describe('a cart goal', () => {
  const goal: Goal = { type: 'cart', items: ['a', 'b'] };
  test.each([
    [['b', 'a'], 'passed'],
    [['a'], 'failed'],
    [['a', 'b', 'c'], 'failed'],
    [['a', 'a', 'b'], 'failed'],
    [[], 'failed'],
    [undefined, 'unjudged'],
  ])('%j is %s', async (cart, expected) => {
    expect(await outcome(goal, { cart, answer: 'I added both.' })).toBe(expected);
  });
});

describe('an answer goal', () => {
  test.each([
    ['1965', 'It was introduced in **1965** (see 2 sources; 1965 again).', 'passed'],
    ['1965', '1965 or 1971', 'failed'],
    ['1965', '1900-1965', 'failed'],
    ['1965', '19650', 'failed'],
    ['1965', '', 'failed'],
    ['1965', null, 'failed'],
    ['555-0128', 'At 80 Foundry Road: 555 0128.', 'passed'],
    ['555-0128', '5550128', 'passed'],
    ['555-0128', '555-0128, 555-0131', 'failed'],
    ['Old Town', 'old town.', 'passed'],
    ['Old Town', 'Old Town, Riverside or Station', 'failed'],
  ])('%s answered as %j is %s', async (text, answer, expected) => {
    expect(await outcome({ type: 'answer', text }, { answer })).toBe(expected);
  });

  test('a list of candidates never passes, wherever the right one stands', async () => {
    const years = fc.uniqueArray(fc.integer({ min: 1880, max: 1999 }), { minLength: 2 });
    const separator = fc.constantFrom(' ', ', ', '/', '\n', '-', ' or ');
    const property = fc.asyncProperty(years, separator, fc.nat(), async (list, between, index) => {
      const goal: Goal = { type: 'answer', text: String(list[index % list.length]) };
      return (await outcome(goal, { answer: list.join(between) })) === 'failed';
    });
    await fc.assert(property, { seed: 1 });
  });
});

test('a task without a goal is left unjudged', async () => {
  expect(await outcome(undefined, { answer: 'Done' })).toBe('unjudged');
});
