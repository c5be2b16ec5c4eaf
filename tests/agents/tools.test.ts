import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { commandAgent } from '../../agents/command/agent.ts';
import type { Tool } from '../../agents/context/tool.ts';
import { agentOccam } from '../../agents/shipped.ts';
import { image, text } from '../../models/model.ts';
import { AGENTS as COMPUTER_AGENTS, run } from '../computer/support.ts';
import { useProvider } from '../models/support.ts';
import { ROOT } from '../support/commands.ts';
import type { Reply } from '../support/provider/index.ts';
import { notingBrowser, WAYS } from './support.ts';

// No agent knows this tool, so these tests show that a context can add one without touching any.

const PICTURE = readFileSync(path.join(ROOT, 'docs/images/report.jpg'));
const GOOD = { shelf: 2, side: 'left' };

const shelfTool: Tool<typeof GOOD> = {
  name: 'open_shelf',
  description: 'look into a shelf',
  input: z.object({ shelf: z.int(), side: z.string() }),
  step: ({ shelf }) => `open shelf ${shelf}`,
  run: async ({ shelf, side }) => [text(`Shelf ${shelf} holds oat milk on the ${side}.`), image(PICTURE)],
};

describe.each(WAYS)('$agent.name', (way) => {
  async function play(replies: Reply[], more: object) {
    const provider = await useProvider({ reply: () => replies.shift() ?? way.answer });
    const { browser, steps } = notingBrowser();
    expect(await run(way, browser, more)).toBe('Oat.');
    expect(provider.rejected).toEqual([]);
    return { calls: provider.calls, steps };
  }

  test('offers a tool that it is handed, and shows its error and its result', async () => {
    const replies = [way.call('open_shelf', { shelf: 'top' }), way.call('open_shelf', GOOD)];
    const { calls, steps } = await play(replies, { tools: [shelfTool] });
    expect(JSON.stringify(calls[0]!.body)).toMatch(/open_shelf.*look into a shelf.*side/);
    expect(calls[1]!.text).toMatch(/Bad arguments for open_shelf[^]*shelf/);
    expect(calls[2]!.text).toContain('Shelf 2 holds oat milk on the left.');
    expect(calls[2]!.images.some((each) => each.equals(PICTURE))).toBe(way.agent !== agentOccam);
    expect(steps).toEqual(['call the tool "open_shelf" wrongly, to no effect', 'open shelf 2']);
  });

  test('spends no step on a tool that takes none', async () => {
    const { calls, steps } = await play([way.call('open_shelf', GOOD)], { tools: [{ ...shelfTool, step: undefined }] });
    expect(calls[1]!.text).toContain('oat milk');
    expect(calls[1]!.text).not.toContain('Steps left: 39');
    expect(steps).toEqual([]);
  });

  test('offers the search of a history that a wrapping agent gave it, and none without one', async () => {
    const offered = async (more: object) => JSON.stringify((await play([], more)).calls[0]!.body);
    expect(await offered({ history: { search: async () => [] } })).toContain('search_history');
    expect(await offered({})).not.toContain('search_history');
  });
});

test.each(COMPUTER_AGENTS)('$agent.name may call a tool and use the browser in one reply', async (way) => {
  const toolCalls = [way.click(0.5, 0.5, { width: 800, height: 600 }), { name: 'open_shelf', input: GOOD }];
  const provider = await useProvider({ reply: ({ turn }) => (turn === 0 ? { toolCalls } : { text: 'Oat.' }) });
  const { browser, steps } = notingBrowser();
  expect(await run(way, browser, { tools: [shelfTool] })).toBe('Oat.');
  expect(provider.calls[1]!.text).toContain('oat milk');
  expect(steps).toEqual(['open shelf 2', 'act']);
});

test('a command reads the tools in its task, and calls them by name', async () => {
  const script = `
    const lines = require('node:readline').createInterface({ input: process.stdin })[Symbol.asyncIterator]();
    const ask = async (line) => (line && console.log(JSON.stringify(line)), JSON.parse((await lines.next()).value));
    (async () => {
      const { tools } = await ask();
      const unknown = await ask({ type: 'tool', name: 'fly' });
      const good = await ask({ type: 'tool', name: tools[0].name, input: ${JSON.stringify(GOOD)} });
      console.log(JSON.stringify({ type: 'answer', text: JSON.stringify({ tools, unknown, good }) }));
    })();`;
  const agent = commandAgent({ name: 'c', command: [process.execPath, '-e', script] });
  const more = { tools: [shelfTool], maxSeconds: 60 };
  const { tools, unknown, good } = JSON.parse(
    (await run({ agent, model: 'local/' }, notingBrowser().browser, more)) as string,
  );
  expect(tools).toMatchObject([{ name: 'open_shelf', input: { type: 'object', required: ['shelf', 'side'] } }]);
  expect(unknown).toMatchObject({ error: 'This task has no tool "fly".', stepsLeft: 39 });
  expect(good).toEqual({
    type: 'tool_result',
    parts: [
      { type: 'text', text: 'Shelf 2 holds oat milk on the left.' },
      { type: 'image', mimeType: 'image/jpeg', data: PICTURE.toString('base64') },
    ],
    error: null,
    stepsLeft: 38,
  });
});
