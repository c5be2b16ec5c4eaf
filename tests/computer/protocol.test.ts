import { describe, expect, it } from 'vitest';
import type { Action, AgentBrowser, Observation } from '../../agents/browser/actions.ts';
import { keysNamed } from '../../agents/computer/keys.ts';
import { FatalModelError, UnreadableReplyError } from '../../models/errors.ts';
import { createModel } from '../../models/providers.ts';
import { inTurn, useProvider } from '../models/support.ts';
import type { ToolCall } from '../support/provider/index.ts';
import { AGENTS, CLAUDE, computer, GEMINI, GPT, navigate, run, sizeOf } from './support.ts';

const viewport = { width: 1200, height: 800 };
const JPEG = Buffer.from('ffd8ffe0', 'hex');

/** Notes what it is asked to do. The real browser is in browser.test.ts. */
function notingBrowser(after: Partial<Observation> = {}) {
  const steps: { actions: Action[]; thought?: string }[] = [];
  const recorded: (string | undefined)[][] = [];
  const page = { url: 'http://shop.test/', screenshot: JPEG, viewport, action: 'open', notices: [], completed: 0 };
  const browser = {
    observe: async () => page,
    act: async (actions: Action[], thought?: string) => ({
      ...page,
      action: `step ${steps.push({ actions, thought })}`,
      ...after,
    }),
    record: async (...words: string[]) => recorded.push(words),
  } as unknown as AgentBrowser;
  return { browser, steps, recorded };
}

const call = (name: string, input: object = {}): ToolCall => ({ name, input });
const at = { x: 600, y: 200 };
const grid = { x: 500, y: 250 };
const coordinate = [600, 200];

it.each<[(typeof AGENTS)[number], [ToolCall, ...object[]][]]>([
  [
    CLAUDE,
    [
      [
        call('triple_click', { coordinate, text: 'shift' }),
        { type: 'click', target: at, count: 3, modifiers: ['Shift'] },
      ],
      [call('right_click'), { type: 'click', button: 'right', target: undefined }],
      [call('left_click_drag', { start_coordinate: [1, 2], coordinate }), { type: 'drag', path: [{ x: 1, y: 2 }, at] }],
      [call('mouse_move', { coordinate }), { type: 'hover', target: at }],
      [call('left_mouse_down'), { type: 'mouseDown' }],
      [
        call('scroll', { coordinate, scroll_direction: 'up', scroll_amount: 3 }),
        { type: 'scroll', target: at, dx: 0, dy: -300 },
      ],
      [call('key', { text: 'Page_Down', repeat: 2 }), { keys: 'PageDown' }, { keys: 'PageDown' }],
      [call('key', { text: 'alt+Left' }), { type: 'back' }],
      [
        call('hold_key', { text: 'shift', duration: 1 }),
        { type: 'keyDown' },
        { seconds: 1 },
        { type: 'keyUp', key: 'Shift' },
      ],
      [call('screenshot')],
      [navigate('forward'), { type: 'forward' }],
    ],
  ],
  [
    GPT,
    [
      [computer({ type: 'click', button: 'wheel', ...at }), { type: 'click', button: 'middle', target: at }],
      [computer({ type: 'click', button: 'back', ...at }), { type: 'back' }],
      [computer({ type: 'double_click', ...at, keys: null }, { type: 'wait' }), { count: 2 }, { type: 'wait' }],
      [computer({ type: 'scroll', ...at, scroll_x: -5, scroll_y: 400 }), { target: at, dx: -5, dy: 400 }],
      [computer({ type: 'drag', path: [at, at], keys: ['ALT'] }), { key: 'Alt' }, { type: 'drag' }, { type: 'keyUp' }],
      [call('computer', { action: { type: 'move', ...at } }), { type: 'hover', target: at }],
      [computer({ type: 'screenshot' })],
      [navigate('http://shop.test/a'), { type: 'navigate', url: 'http://shop.test/a' }],
    ],
  ],
  [
    GEMINI,
    [
      [call('click_at', { x: 1000, y: 1000 }), { type: 'click', target: { x: 1199, y: 799 } }],
      [call('type', { text: 'a' }), { type: 'type', clear: false, submit: false }],
      [call('type_text_at', { ...grid, text: 'a', press_enter: false }), { target: at, clear: true, submit: false }],
      [call('scroll_at', { ...grid, direction: 'right', magnitude: 500 }), { target: at, dx: 600, dy: 0 }],
      [call('scroll', { ...grid, direction: 'down', magnitude_in_pixels: 250 }), { dy: 250 }],
      [call('scroll_document', { direction: 'down' }), { target: undefined, dy: 640 }],
      [call('hotkey', { keys: ['Control', 'L'] }), { keys: 'ControlOrMeta+l' }],
      [call('drag_and_drop', { x: 0, y: 0, destination_x: 500, destination_y: 250 }), { path: [{ x: 0, y: 0 }, at] }],
      [call('drag_and_drop', { start_x: 0, start_y: 0, end_x: 500, end_y: 250 }), { path: [{ x: 0, y: 0 }, at] }],
      [call('open_web_browser')],
      [call('go_back'), { type: 'back' }],
    ],
  ],
])('$agent.name translates its own vocabulary', async (each, table) => {
  const provider = await useProvider(inTurn(...table.map(([one]) => ({ toolCalls: [one] }))));
  const { browser, steps } = notingBrowser();
  await run(each, browser);
  expect(provider.rejected).toEqual([]);
  expect(steps.map(({ actions }) => actions)).toMatchObject(table.map(([, ...actions]) => actions));
  // Each step adds exactly one screenshot, whatever kind of call it answers.
  expect(provider.calls.map(({ images }) => images.length)).toEqual(provider.calls.map((_, turn) => turn + 1));
});

it.each([
  ['ctrl++', ['ControlOrMeta', '+']],
  ['cmd+shift+T', ['ControlOrMeta', 'Shift', 't']],
  ['+', ['+']],
  ['A', ['A']],
  ['_', ['_']],
  ['f5', ['F5']],
])('reads the keys %s', (chord, keys) => expect(keysNamed(chord)).toEqual(keys));

describe.each(AGENTS)('$agent.name', (each) => {
  const click = each.click(0.5, 0.5, viewport);

  it('answers every call of a batch that failed half way, and passes on why', async () => {
    const provider = await useProvider(inTurn({ text: 'Three things.', toolCalls: [click, navigate('x'), click] }));
    const { browser, steps } = notingBrowser({ error: 'Not allowed.', completed: 1, notices: ['A tab opened.'] });
    await run(each, browser);
    expect(steps).toMatchObject([{ thought: 'Three things.', actions: [{}, {}, {}] }]);
    expect(provider.calls[1]!.text).toMatch(/Not allowed\.[^]*A tab opened\./);
    if (each !== CLAUDE) return;
    expect(provider.calls[1]!.body.messages.at(-1).content.slice(0, 3)).toMatchObject([
      { content: 'Done.', toolset_name: 'computer' },
      { content: 'Not allowed.', is_error: true },
      { content: 'Not executed: an earlier computer action in this turn failed.', is_error: true },
    ]);
  });

  it('recovers from a cut-off reply and a bad call without taking a step', async () => {
    const provider = await useProvider(
      inTurn(
        { stop: 'truncated', toolCalls: [click] },
        { toolCalls: [call('navigate', { address: 1 })] },
        { text: 'Found.' },
      ),
    );
    const { browser, steps } = notingBrowser();
    expect(await run(each, browser)).toBe('Found.');
    expect(steps).toEqual([]);
    expect(provider.calls[2]!.text).toContain('Bad arguments');
  });

  it('ends after three refusals, with no answer', async () => {
    const provider = await useProvider({ reply: () => ({ stop: 'refused', text: 'No.' }) });
    await expect(run(each, notingBrowser().browser)).rejects.toThrow(UnreadableReplyError);
    expect(provider.calls).toHaveLength(3);
  });

  it('raises the output limit after a reply that met it, and says so when that does not help', async () => {
    const provider = await useProvider({ reply: () => ({ stop: 'truncated' }) });
    await expect(run(each, notingBrowser().browser)).rejects.toMatchObject({ kind: 'output-limit' });
    const limits = provider.calls.map(({ body }) => /tokens":(\d+)/i.exec(JSON.stringify(body))?.[1]);
    expect(limits).toEqual(['16000', '32000', '64000']);
  });

  it('stays cacheable, and starts afresh before it holds too many screenshots', async () => {
    const provider = await useProvider(inTurn(...Array.from({ length: 52 }, () => ({ toolCalls: [click] }))));
    await run(each, notingBrowser().browser);
    const { cachedInputTokens, inputTokens } = provider.tally();
    expect(cachedInputTokens / inputTokens).toBeGreaterThan(0.9);
    expect(provider.calls.slice(-4).map(({ images }) => images.length)).toEqual([50, 1, 2, 3]);
    expect(provider.calls.at(-1)!.text).toMatch(/The task: Do it\.[^]*step 1\.[^]*step 52\./);
  });

  it("refuses another provider's model", async () => {
    await expect(run(each, notingBrowser().browser, { model: createModel('local/') })).rejects.toThrow(FatalModelError);
  });
});

it.each([
  [GPT, call('computer', { actions: [{ type: 'wait' }], pending_safety_checks: [{ id: 'a', message: 'It pays.' }] })],
  [GEMINI, call('click', { ...grid, safety_decision: { decision: 'require_confirmation', explanation: 'It pays.' } })],
])('$agent.name stops where the provider wants a confirmation', async (each, flagged) => {
  const provider = await useProvider(inTurn({ toolCalls: [flagged] }));
  const { browser, steps, recorded } = notingBrowser();
  await expect(run(each, browser)).rejects.toMatchObject({ name: 'ConfirmationNeededError' });
  expect([steps, provider.calls.length]).toEqual([[], 1]);
  expect(recorded).toEqual([[expect.stringContaining('a person to confirm'), 'It pays.']]);
});

it('shows a blank screen of the right size when the page could not be captured', async () => {
  const provider = await useProvider(inTurn({ toolCalls: [computer({ type: 'wait' })] }));
  await run(GPT, notingBrowser({ screenshot: undefined }).browser);
  expect(sizeOf(provider.calls[1]!.images[1]!)).toEqual(viewport);
});

it('says before any call that OpenAI takes no keyframes beside its tool', async () => {
  const video = { perception: 'keyframes' as const, parts: [] };
  await expect(run(GPT, notingBrowser().browser, { video })).rejects.toThrow('Use captions');
});
