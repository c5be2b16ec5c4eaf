import { describe, expect, it } from 'vitest';
import { visit } from '../browser/support.ts';
import { inTurn, useProvider } from '../models/support.ts';
import { AGENTS, CLAUDE, computer, GEMINI, GPT, run, sizeOf } from './support.ts';

const CORNERS = ['left:0;top:0', 'right:0;bottom:0', 'right:0;top:0', 'left:0;bottom:0'];
const targets = CORNERS.map(
  (corner, index) =>
    `<div style="position:fixed;${corner};width:10px;height:10px;background:red" onclick="document.title+=${index}"></div>`,
);

it.each([
  { width: 800, height: 600, deviceScaleFactor: 1, sent: '800x600' },
  { width: 800, height: 600, deviceScaleFactor: 2, sent: '800x600' },
  { width: 1920, height: 1080, deviceScaleFactor: 1, sent: '1440x810' },
  { width: 1920, height: 1080, deviceScaleFactor: 2, sent: '1440x810' },
])('every agent hits 10 px corners at $width x $height, ratio $deviceScaleFactor', async (display) => {
  const { width, height, deviceScaleFactor, sent } = display;
  const { browser } = await visit(targets.join(''), { context: { viewport: { width, height }, deviceScaleFactor } });
  const [left, top] = [5 / width, 5 / height];
  const centres = [
    [left, top],
    [1 - left, 1 - top],
    [1 - left, top],
    [left, 1 - top],
  ] as const;
  for (const each of AGENTS) {
    const provider = await useProvider({
      reply: ({ turn, images }) =>
        turn > 0 ? { text: 'Done.' } : { toolCalls: centres.map(([x, y]) => each.click(x, y, sizeOf(images.at(-1)!))) },
    });
    await run(each, browser);
    const sizes = provider.calls.flatMap(({ images }) => images.map((jpeg) => Object.values(sizeOf(jpeg)).join('x')));
    expect(new Set(sizes)).toEqual(new Set([sent]));
  }
  expect(await browser.page.title()).toBe('0123'.repeat(AGENTS.length));
});

describe('a form is filled with native key names, and the dialog that follows is reported', () => {
  const form = `<form onsubmit="alert('Sent ' + q.value); return false">
    <input id="q" value="old" style="position:fixed;left:0;top:0;width:200px;height:50px"></form>`;

  it.each([
    [
      CLAUDE,
      [
        { name: 'left_click', input: { coordinate: [20, 20] } },
        { name: 'key', input: { text: 'ctrl+a' } },
        { name: 'type', input: { text: 'kettles' } },
        { name: 'key', input: { text: 'BackSpace' } },
        { name: 'key', input: { text: 'Return' } },
      ],
    ],
    [
      GPT,
      [
        computer(
          { type: 'click', button: 'left', x: 20, y: 20 },
          { type: 'keypress', keys: ['CTRL', 'A'] },
          { type: 'type', text: 'kettle\n' },
        ),
      ],
    ],
    [GEMINI, [{ name: 'type_text_at', input: { x: 20, y: 20, text: 'kettle' } }]],
  ])('$agent.name', async (each, toolCalls) => {
    const provider = await useProvider(inTurn({ toolCalls }, { text: 'Done.' }));
    const { browser, steps } = await visit(form);
    expect(await run(each, browser)).toBe('Done.');
    expect(steps).toHaveLength(2);
    expect(provider.calls[1]!.text).toMatch(/Sent kettle\b/);
  });
});
