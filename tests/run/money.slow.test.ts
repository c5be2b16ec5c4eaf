import { afterAll, expect, test } from 'vitest';
import { readUsage, totalUsage } from '../../data/run/ledger.ts';
import { datasetFiles, filesUnder, isAgentCall, move, rows } from '../support/benchmark.ts';
import { readJson, userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider, type Reply } from '../support/provider/index.ts';

// The agent loops on a useless action. Each of its calls costs a dollar, and judging is free.
const FREE = { inputTokens: 1, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };
let refusal: Reply | undefined;
const provider = await startProvider({
  reply: (call) =>
    refusal ??
    (isAgentCall(call)
      ? { ...move('press', { text: 'Tab' }), usage: { ...FREE, outputTokens: 1 } }
      : { ...judgeReply(call, { pass: false }), usage: FREE }),
});
afterAll(() => provider.close());
const ENV = {
  ...provider.envFor.openai,
  EGO2WEB_DATA: 'data',
  EGO2WEB_PERCEPTION: 'none',
  EGO2WEB_PRICES: '{"openai/*":{"input":0,"output":1000000}}',
};
const episodesOf = (run: string) =>
  filesUnder(run)
    .filter((file) => file.endsWith('episode.json'))
    .map((file) => readJson(file));

test("the run's cap holds across workers, and what it cuts off is missing", async () => {
  const project = userProject(datasetFiles(rows(8)));
  const env = { ...ENV, EGO2WEB_MAX_STEPS: '2', EGO2WEB_MAX_USD: '8' };
  const { code, output } = await project.test(['--project=gpt', '--workers=2'], env);
  expect(code).toBe(1);
  expect(output.match(/The run stopped early\. .*\$8/g)).toHaveLength(1);
  expect(output).toMatch(/\$\d\.00 so far/);
  expect(totalUsage(readUsage([project.run])).usd).toBeLessThanOrEqual(9);
  const { failed, missing, error, unjudged } = project.summary().agents.gpt;
  expect({ error, unjudged, all: failed + missing }).toEqual({ error: 0, unjudged: 0, all: 8 });
  expect(missing).toBeGreaterThanOrEqual(5);
  expect(episodesOf(project.run)[0]).toMatchObject({ ending: 'step-limit', steps: { length: 3 } });
});

test("a dead key or spent quota stops the run at once; then a task's own cap ends it, and it is judged", async () => {
  const project = userProject(datasetFiles(rows(20)));
  const env = { ...ENV, EGO2WEB_MAX_TASK_USD: '2' };
  for (const error of ['dead-key', 'spent-quota'] as const) {
    refusal = { error };
    const before = provider.calls.length;
    const { code, output } = await project.test(['--project=gpt', '--workers=1'], env);
    expect(code).toBe(1);
    expect(provider.calls.length - before).toBe(1);
    expect(output.match(/The run stopped early/g)).toHaveLength(1);
    expect(project.summary().agents.gpt).toMatchObject({ failed: 0, error: 0, missing: 20, successRate: null });
  }
  refusal = undefined;
  await project.test(['--project=gpt', '-g', '#0 '], env);
  expect(episodesOf(project.run)).toMatchObject([{ ending: 'cost-limit', steps: { length: 3 } }]);
  expect(project.summary().agents.gpt).toMatchObject({ failed: 1, missing: 19 });
});
