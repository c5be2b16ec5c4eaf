import { expect, test } from 'vitest';
import type { AgentContext } from '../../agents/agent.ts';
import { agentOccam } from '../../agents/shipped.ts';
import { prunedView } from '../../agents/occam/pageView.ts';
import { createModel } from '../../models/providers.ts';
import { inTurn, MODELS, useProvider } from '../models/support.ts';

const SNAPSHOT = `Scroll for more: 900 px below
- navigation
  - link "Shoes" [ref=e1] [url=/shoes?page=1]
  - text: Shoes
- list
  - listitem
    - link "Ridge Runner" [ref=e2] [url=/item/2]
    - text: $79
- table
  - row
    - cell: Size
    - cell: 44
- textbox "Search" [ref=e3]: boots`;

test('the pruned view keeps every reference and fact, and drops structure, addresses and repeats', () => {
  expect(prunedView(SNAPSHOT)).toEqual([
    'Scroll for more: 900 px below',
    'link "Shoes" [ref=e1]',
    '- link "Ridge Runner" [ref=e2] $79',
    '| Size | 44 |',
    'textbox "Search" [ref=e3]: boots',
  ]);
});

const reply = (thought: string, { plan = null, keep = [], ...move }: Record<string, unknown> = {}) => ({
  json: { plan, keep, move: { thought, note: null, action: 'click', ref: 'e2', text: null, ...move } },
});

test.each(MODELS)('on %s, a branch hides other steps, a prune brings them back, and notes outlive both', async (id) => {
  const provider = await useProvider(
    inTurn(
      reply('root step', { keep: ['e2'] }),
      reply('branch step', { plan: { change: 'branch', id: 0, text: 'Try the filters' }, note: 'It costs $79' }),
      reply('lost', { plan: { change: 'prune', id: 7, text: 'No such plan' } }),
      reply('back', { plan: { change: 'prune', id: 0, text: 'No size filter' } }),
      reply('done', { action: 'answer', text: '$79' }),
    ),
  );
  const page = {
    title: 'Shop',
    url: '/',
    action: 'click',
    snapshot: SNAPSHOT,
    notices: [],
    screenshot: Buffer.from('x'),
  };
  const thoughts: string[] = [];
  const browser = {
    observe: async () => page,
    act: async (_: unknown, thought: string) => (thoughts.push(thought), page),
  };
  const context = {
    instruction: 'Find shoes',
    browser,
    model: createModel(id),
    maxSteps: 9,
    signal: new AbortController().signal,
  };
  expect(await agentOccam.run(context as unknown as AgentContext)).toBe('$79');

  const [, second, third, corrected, last] = provider.calls.map(({ texts }) => texts.join('\n'));
  expect(second).toContain('You kept:\n- link "Ridge Runner" $79');
  expect(third).toMatch(/\[1\] Try the filters \(active\)[^]*branch step/);
  expect(third).not.toContain('root step');
  expect(corrected).toContain('must be an open plan: 0, 1');
  expect(last).toMatch(/given up: No size filter[^]*It costs \$79[^]*root step/);
  expect(last).not.toContain('branch step');
  expect(thoughts[1]).toContain('New plan: Try the filters');
  expect(provider.calls.flatMap(({ images }) => images)).toEqual([]);
});
