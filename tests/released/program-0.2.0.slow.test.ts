import { beforeAll, describe, expect, test } from 'vitest';
import { smallDatasets } from '../formats/frozen.ts';
import { reportText } from '../formats/shown.ts';
import { programFile, releasedProject, SCAFFOLD_0_2_0, startShop } from './support.ts';

const files = smallDatasets();
const [row] = JSON.parse(files['data/ego2web.json'] as string);
const project = releasedProject({
  ...SCAFFOLD_0_2_0,
  ...files,
  'data/ego2web.json': JSON.stringify([{ ...row, history: 'mine.json' }]),
  'data/mine.json': files['users/histories/User_One.json']!,
  'playwright.config.ts': programFile('config-0.2.0.ts'),
  'command.mjs': programFile('command-0.2.0.mjs'),
  'bin/client.mjs': programFile('client.mjs'),
});
const TOOLS = { watch: ['start', 'end'], zoom: ['seconds', 'x', 'y', 'width', 'height'], search_history: ['query'] };

describe("a user's agents, on a task with a video and a history", () => {
  const episodeOf = (name: string) => project.records(name, 'episode.json')[0];
  const answerOf = (name: string) => JSON.parse(episodeOf(name).answer);

  beforeAll(async () => {
    const shop = await startShop();
    const { code, output } = await project.test(['--project=*', '--workers=1'], {
      SHOP_URL: shop.url,
      EGO2WEB_START_URL: shop.url,
      EGO2WEB_MIN_SUCCESS: '0',
      PERSONA2WEB_EMBEDDINGS: 'none',
    });
    shop.close();
    expect(code, output).toBe(0);
  });

  test('an agent gets the rules and the tools, and its looks and log are kept', () => {
    expect(answerOf('watcher')).toMatchObject({
      given: { rules: expect.stringContaining('CAPTCHA'), perception: 'rewatch', allowCookieConsent: true, called: 7 },
      tools: TOOLS,
      pictures: 8 + 1,
      isRefused: true,
      found: [{ type: 'text', text: expect.stringContaining('lentil soup') }],
    });
    expect(episodeOf('watcher')).toMatchObject({
      looks: [{ tool: 'watch', start: 1, end: 2, afterStep: 0 }, { tool: 'zoom' }],
      sawClue: true,
      retrievals: [{ query: 'soup' }],
    });
    expect(episodeOf('watcher').steps[0]).toMatchObject({
      screenText: expect.stringContaining('Mugs in stock'),
      timing: { startedAt: expect.any(String), durationMs: expect.any(Number) },
    });
    expect(reportText(project.run)).toContain('A line of my own log.');
  });

  test("a judge's first faulty step and its doubt about the task are stored", () => {
    const stored = { firstFaultyStep: 0, impossible: 'The shop has closed.' };
    expect(project.records('watcher', 'verdicts')).toMatchObject([stored]);
  });

  test('the built-in agent takes instructions, and its model is told the effort and may bill more', () => {
    expect(answerOf('told')).toEqual({ effort: 'high', end: expect.stringContaining('Check the size.') });
    expect(project.summary().agents.told.cost.usd).toBe(2);
  });

  test("agentErrors scores the agent's own crash", () => {
    expect(project.summary().agents.crasher).toMatchObject({ error: 0, notableEndings: { crash: 1 } });
    expect(episodeOf('crasher')).toMatchObject({ notableEnding: 'crash', answer: null });
  });

  test('a command calls tools, and is told when to repeat a model call', () => {
    const { tools, zoomed, ...told } = answerOf('command');
    for (const [name, required] of Object.entries(TOOLS)) {
      const input = expect.objectContaining({ type: 'object', required });
      expect(tools).toContainEqual(expect.objectContaining({ name, description: expect.any(String), input }));
    }
    expect(zoomed).toMatchObject({ type: 'tool_result', error: null, stepsLeft: 40 });
    expect(zoomed.parts).toContainEqual({
      type: 'image',
      mimeType: 'image/jpeg',
      data: expect.stringMatching(/^\/9j/),
    });
    expect(told).toMatchObject({
      video: { perception: 'rewatch', frames: { length: 2 } },
      hasHistory: true,
      refused: { type: 'tool_result', error: expect.any(String), parts: [{ type: 'text', text: expect.any(String) }] },
      calls: [{ type: 'retry' }, { type: 'retry' }, { type: 'accepted' }],
    });
    expect(episodeOf('command').looks).toMatchObject([{ tool: 'zoom', thought: 'What is on the label?' }]);
    expect(reportText(project.run)).toContain('A line of my standard error.');
  });

  test('an MCP client is told its task, and has each released tool', () => {
    const { tools, ...told } = answerOf('mcp');
    expect(told).toMatchObject({
      task: { instruction: row.instruction, rules: expect.stringContaining('CAPTCHA'), maxSteps: 40, maxSeconds: 1800 },
      server: 'ego2web',
      pictures: [2, 1, 8],
      page: expect.stringContaining('Place order'),
      isError: true,
    });
    const needs = (names: string, required: string[]) => names.split(' ').map((name) => [name, required] as const);
    for (const [name, required] of [
      ...Object.entries(TOOLS),
      ...needs('video observe back wait read scroll_down scroll_up', []),
      ...needs('navigate', ['url']),
      ...needs('click hover', ['ref']),
      ...needs('answer press switch_tab click_at drag', ['text']),
      ...needs('type search select', ['ref', 'text']),
    ]) {
      expect.soft(tools[name] && (tools[name].required ?? []), name).toEqual(required);
    }
    const optional = { properties: { ref: {}, text: {} } };
    expect(tools).toMatchObject({ scroll_down: optional, scroll_up: optional, read: { properties: { text: {} } } });
    expect(episodeOf('mcp')).toMatchObject({ ending: 'answered', steps: { length: 2 } });
  });
});
