import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scriptedProvider } from '../released/support.ts';
import { filesUnder, isAgentCall, taskOf } from '../support/benchmark.ts';
import { stageOf } from '../support/judgeReplies.ts';
import { expectWhole } from './whole.ts';
import { frozenFiles, frozenProject020 } from './frozen.ts';
import { lostAdditions, reportText } from './shown.ts';

const ENV = {
  EGO2WEB_DATA: 'data',
  PERSONA2WEB_DATA: 'users',
  PERSONA2WEB_EMBEDDINGS: 'none',
  EGO2WEB_MIN_SUCCESS: '0',
};

test('a finished run of 0.2.0 resumes whole, and calls no model', async () => {
  const provider = await scriptedProvider();
  const project = frozenProject020('finished-0.2.0');
  const args = ['--project=gemini-rewatch', '--project=persona-on-demand', '--grep=task-|@level-2', '--workers=1'];
  const { code, output } = await project.test(args, { ...provider.envFor.gemini, ...ENV });
  expect(code, output).toBe(0);
  expect([...provider.calls, ...provider.rejected]).toEqual([]);
  expectWhole(project);

  expect(await project.ego2web(['report', 'run', '--no-allure'])).toMatchObject({ code: 0 });
  expectWhole(project);
});

test('a killed run of 0.2.0 resumes to a complete score, runs only the agents that are left, and judges all under one prompt', async () => {
  const provider = await scriptedProvider();
  const project = frozenProject020('half-finished-0.2.0');
  const env = { ...provider.envFor.openai, ...ENV, EGO2WEB_LIMIT: '4', EGO2WEB_SEED: '3', EGO2WEB_EFFORT: 'low' };
  const { code, output } = await project.test(['--project=gpt', '--workers=1'], env);
  expect(code, output).toBe(0);
  expect(project.summary().agents.gpt).toMatchObject({
    complete: true,
    total: 4,
    passed: 3,
    failed: 1,
    restarted: 1,
    // The frozen ledger holds 11 answered calls, and the one that the kill cut off.
    cost: { calls: 11 + provider.tally().calls, cutOffCalls: 1 },
  });
  const callsFor = (id: number) =>
    provider.calls.filter((call) => taskOf(call) === id).map((call) => (isAgentCall(call) ? 'agent' : stageOf(call)));
  const whole = ['agent', 'key points', 'relevance', 'verdict'];
  expect([1, 2, 4, 5].map(callsFor)).toEqual([whole.slice(1), whole.slice(1), whole, whole]);
  expect(provider.calls).toHaveLength(4 * whole.length - 2);
  expect(provider.rejected).toEqual([]);

  // The old verdicts stay beside the new ones, and the killed start is kept as an earlier one.
  expect(project.changed(/^run\/(attempts\/gpt\/[12]-(?!.*assertions)|(evidence|pictures|usage|cache)\/)/)).toEqual([]);
  const [, killed] = Object.entries(frozenFiles('half-finished-0.2.0')).find(([file]) =>
    /\/4-.*agent\.jsonl/.test(file),
  )!;
  const kept = filesUnder(path.join(project.run, 'attempts')).filter((file) => readFileSync(file, 'utf8') === killed);
  expect(kept).toEqual([expect.stringContaining('restarts')]);
  expect(reportText(project.run)).toContain('Unreadable.');
  for (const id of [1, 2]) expect(lostAdditions(project.run, id)).toEqual([]);
});
