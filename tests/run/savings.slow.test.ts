import { expect, onTestFinished, test } from 'vitest';
import { readUsage, totalUsage } from '../../data/run/ledger.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { configWith, datasetFiles, isAgentCall, move, rows } from '../support/benchmark.ts';
import { ego2web, scratch, userProject } from '../support/commands.ts';
import { judgeReply, stageOf } from '../support/judgeReplies.ts';
import { startProvider, type Call } from '../support/provider/index.ts';

const { gemini, openai, anthropic } = DEFAULT_MODELS;

async function setUp(config: string, tasks = 1) {
  const provider = await startProvider({
    videoTokens: () => 12_600,
    reply: (call) => (isAgentCall(call) ? move(call.turn ? 'answer' : 'back', { text: 'Done.' }) : judgeReply(call)),
  });
  onTestFinished(() => provider.close());
  const project = userProject({ ...datasetFiles(rows(tasks)), 'playwright.config.ts': config });
  return { provider, project, env: { ...provider.env, EGO2WEB_DATA: 'data', EGO2WEB_CACHE: scratch() } };
}

const kindOf = (call: Call) => (isAgentCall(call) ? 'agent' : (stageOf(call) ?? 'captions'));
const howSent = (calls: Call[]) =>
  [...new Set(calls.map((call) => [call.api, kindOf(call), call.effort, call.tier].filter(Boolean).join(' ')))].sort();

test('the savings reach the calls that they are for, the ledger and the set-up', async () => {
  const { provider, project, env } = await setUp(
    configWith(`
      ego2webProject('video', { model: '${gemini}', effort: 'high', videoResolution: 'high' }),
      ego2webProject('captions', { model: '${anthropic}', perception: 'captions', captionModel: '${openai}' })`),
  );
  const flex = { ...env, EGO2WEB_TIER: 'flex' };
  const { code, output } = await project.test([], flex);
  expect([code, provider.rejected], output).toEqual([0, []]);
  expect(howSent(provider.calls)).toEqual([
    'anthropic agent',
    'gemini agent high',
    'gemini key points flex',
    'gemini relevance low flex',
    'gemini verdict flex',
    'openai captions low flex',
  ]);
  expect(provider.caches).toMatchObject([{ deleted: true, tokens: expect.toSatisfy((count) => count > 4 * 12_600) }]);
  const usage = readUsage([project.run]);
  expect(totalUsage(usage)).toMatchObject(provider.tally());
  expect(usage.filter((entry) => entry.storedTokenHours)).toMatchObject([
    { purpose: 'agent', scope: { project: 'video' } },
  ]);
  expect(usage.filter(({ purpose, tier }) => (purpose === 'agent') === (tier === 'flex'))).toEqual([]);

  // The tier is no part of the set-up, but the agent's effort is.
  const calls = provider.calls.length;
  const changed = await project.test(['--project=captions'], { ...env, EGO2WEB_EFFORT: 'low' });
  expect(changed.output).toMatch(/another set-up:\s+effort: not set → low\s+Restore/);
  expect(provider.calls).toHaveLength(calls);

  const judged = await ego2web(['judge', project.run, '--model', openai], { cwd: project.dir, env: flex });
  expect(howSent(provider.calls.slice(calls)), judged.output).toEqual([
    'openai key points flex',
    'openai relevance low flex',
    'openai verdict flex',
  ]);
});

test("a command that reports Anthropic's refusal with no status stops the run", async () => {
  const script = `console.log(JSON.stringify({ type: 'model_error', message: 'Refused: reasoning_extraction' }))`;
  const agent = `commandAgent({ name: 'own', command: [process.execPath, '-e', ${JSON.stringify(script)}] })`;
  const preamble = "import { commandAgent } from 'playwright-ego2web';";
  const { project, env } = await setUp(
    configWith(`ego2webProject('own', { webAgent: ${agent}, perception: 'none' })`, preamble),
  );
  expect((await project.test([], env)).output).toMatch(/The run stopped early[^]*rename any\s+field/);
});

test("Anthropic's refusal of a request for reasoning stops the run after one call, and fails no task", async () => {
  const agent = `
    import { z } from 'zod';
    const messages = [{ role: 'user', parts: [{ type: 'text', text: 'Go.' }] }];
    const schema = z.object({ reasoning: z.string() });
    const webAgent = { name: 'own', run: async ({ model }) => (await model.generate({ messages, schema })).text };`;
  const config = configWith(`ego2webProject('own', { webAgent, model: '${anthropic}', perception: 'none' })`, agent);
  const { provider, project, env } = await setUp(config, 3);
  const { code, output } = await project.test(['--workers=1'], env);
  expect([code, provider.calls.length], output).toEqual([1, 1]);
  expect(output).toMatch(/The run stopped early[^]*rename any\s+field/);
  expect(project.summary().agents.own).toMatchObject({ failed: 0, successRate: null });
});
