import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pickerValue } from '../../agents/browser/act/pickers.ts';
import type { Observation } from '../../agents/browser/actions.ts';
import { decisionFor, moveSchema, movesWithPoints } from '../../agents/builtin/moves.ts';
import { inModelPoints, viewFor } from '../../agents/builtin/points.ts';

const screen = { snapshot: '- link "Home" [ref=e1]', viewport: { width: 1280, height: 720 } } as Observation;
const moves = movesWithPoints([]);

async function actionFor(model: string, action: string, text: string | null, ref: string | null = null) {
  const view = await viewFor(model, screen);
  const move = moveSchema(moves, screen, view).safeParse({ explanation: '', note: null, action, ref, text });
  return move.data ? (decisionFor(move.data, moves, screen, view) as any).actions[0] : move.error.message;
}

test.each([
  '500,250',
  '(500, 250)',
  '[500 250]',
  'y=250, x=500',
  '{"x": 500.0, "y": "250"}',
  '<point x1="500" y1="250">',
])('the point %s is in thousandths for Gemini and Qwen3, and else in pixels', async (text) => {
  for (const model of ['gemini/gemini-3.8-flash', 'local/Qwen3-VL-8B'])
    expect(await actionFor(model, 'click_at', text)).toEqual({ type: 'click', target: { x: 640, y: 180 } });
  for (const model of ['openai/gpt-5.4', 'anthropic/claude-sonnet-5-5', 'local/Qwen2.5-VL-7B'])
    expect(await actionFor(model, 'click_at', text)).toEqual({ type: 'click', target: { x: 500, y: 250 } });
});

test.each([
  ['click_at', 'the red pin'],
  ['click_at', '1200,300'],
  ['click_at', '1,2,3'],
  ['drag', '10,10'],
])('%s with %j is asked for again', async (action, text) => {
  expect(await actionFor('gemini/any', action, text)).toContain('x,y in thousandths');
});

test('a scroll takes a reference, a point or neither, and keys may have their usual names', async () => {
  const targetOf = async (text: string | null, ref?: string) =>
    (await actionFor('openai/any', 'scroll_down', text, ref)).target;
  expect([await targetOf(null, 'e1'), await targetOf('5,6'), await targetOf('by 500 px')]).toEqual([
    { ref: 'e1' },
    { x: 5, y: 6 },
    undefined,
  ]);
  expect(await actionFor('openai/any', 'press', 'ctrl+A')).toEqual({ type: 'press', keys: 'ControlOrMeta+a' });
});

test("the browser's points are told in the model's units, and a page's own text is left alone", async () => {
  const told = inModelPoints(
    'click button "(640, 360)" at (640, 360)\n- text: (640, 360)\n- img [ref=x1] [hint=pin at 640,360]',
    await viewFor('gemini/any', screen),
  );
  expect(told).toBe(
    'click button "(640, 360)" at (500, 500)\n- text: (640, 360)\n- img [ref=x1] [hint=pin at 500,500]',
  );
});

test('a date is read as people write it, and never guessed', () => {
  const days = fc.date({ min: new Date('1950-01-01'), max: new Date('2099-01-01'), noInvalidDate: true });
  const property = fc.property(days, fc.constantFrom('en-US', 'en-GB', 'de-DE', 'zh-CN'), (day, language) => {
    const iso = day.toISOString().slice(0, 10);
    const read = (text: string) => pickerValue(text, { type: 'date', language });
    const numeric = day.toLocaleDateString(language, { timeZone: 'UTC' });
    const isSure = day.getUTCDate() > 12 || day.getUTCDate() === day.getUTCMonth() + 1 || /US|CN/.test(language);
    expect(read(numeric)).toBe(isSure ? iso : numeric);
    expect([iso, day.toLocaleDateString('en-US', { timeZone: 'UTC', dateStyle: 'long' })].map(read)).toEqual([
      iso,
      iso,
    ]);
  });
  fc.assert(property, { seed: 1 });
  expect(pickerValue('03/14/2027, 12:05 AM', { type: 'datetime-local', language: 'en-US' })).toBe('2027-03-14T00:05');
});
