import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { datasetFiles, isAgentCall, move, rows, taskOf } from '../support/benchmark.ts';
import { ego2web, readJson, userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';

const idsIn = (output: string) => [...output.matchAll(/› #(\S+)/g)].map(([, id]) => id!);

test('--list shows a subset that mixes domains, grows by adding, and keeps each task in its shard', async () => {
  const project = userProject(datasetFiles(rows(60)));
  const list = async (env: object, ...args: string[]) =>
    idsIn((await project.test(['--list', '--project=gemini', ...args], { EGO2WEB_DATA: 'data', ...env })).output);
  const six = await list({ EGO2WEB_LIMIT: '6' });
  expect(six.map((id) => Number(id) % 2).toSorted((a, b) => a - b)).toEqual([0, 0, 0, 1, 1, 1]);
  expect(await list({ EGO2WEB_LIMIT: '6', EGO2WEB_SEED: '1' })).not.toEqual(six);
  const shard = await list({ EGO2WEB_LIMIT: '6' }, '--shard=2/3');
  const grown = await list({ EGO2WEB_LIMIT: '12' }, '--shard=2/3');
  expect([shard.length, grown.length]).toEqual([2, 4]);
  expect(grown.filter((id) => six.includes(id))).toEqual(shard);
  const ofDomain = await list({ EGO2WEB_LIMIT: '4' }, '-g', '@knowledge-lookup', '--repeat-each=2');
  expect([...new Set(ofDomain)].map((id) => Number(id) % 2)).toEqual([1, 1, 1, 1]);
  const personas = await project.test(['--list', '--project=persona-offline'], { EGO2WEB_LIMIT: '5' });
  expect(idsIn(personas.output)).toHaveLength(5);
});

test('a subset is complete, marked and priced; a higher limit runs only the new tasks; another seed is refused', async () => {
  const provider = await startProvider({ reply: (call) => judgeReply(call) ?? move('answer', { text: 'Done.' }) });
  onTestFinished(() => provider.close());
  const taskRows = rows(40).map((row) => (row.id % 4 < 2 ? row : { ...row, excluded: 'Gone.' }));
  const project = userProject(datasetFiles(taskRows));
  const env = {
    ...provider.envFor.gemini,
    EGO2WEB_DATA: 'data',
    EGO2WEB_PERCEPTION: 'none',
    EGO2WEB_MIN_SUCCESS: '0.5',
  };
  const run = (more: object, ...args: string[]) =>
    project.test(['--project=gemini', '--workers=1', ...args], { ...env, ...more });
  const ran = () => provider.calls.filter(isAgentCall).map(taskOf);

  const first = await run({ EGO2WEB_LIMIT: '2' });
  expect(first.code, first.output).toBe(0);
  expect(project.summary()).toMatchObject({
    complete: true,
    agents: { gemini: { total: 2, subset: { limit: 2, seed: 0 } } },
  });
  expect(first.output).toMatch(/Estimate for 2 tasks[^]*All 20 tasks with gemini: \$.*assuming[^]*1\/2/);
  for (const file of ['summary.md', 'report.html']) {
    expect(readFileSync(path.join(project.run, file), 'utf8')).toMatch(/results on a subset of[^]*seed 0/);
  }

  const raised = await run({ EGO2WEB_LIMIT: '3' });
  expect(ran()).toHaveLength(3);
  expect(new Set(ran().filter((id) => id % 4 < 2)).size).toBe(3);
  expect(raised.output).toMatch(/Estimate for 1 task left[^]*MIN_SUCCESS=0.5 is met, on a subset/);
  const [, low, high = low] = /All 20 tasks with gemini: \$([\d.]+)(?: to \$([\d.]+))?,.*ledger of 3/.exec(
    raised.output,
  )!;
  const { usd } = project.summary().cost;
  expect(Number(low)).toBeLessThan((usd / 3) * 20 * 1.05);
  expect(Number(high)).toBeGreaterThan((usd / 3) * 20 * 0.95);

  const reseeded = await run({ EGO2WEB_LIMIT: '3', EGO2WEB_SEED: '7' });
  expect(reseeded).toMatchObject({ code: 1, output: expect.stringContaining('EGO2WEB_SEED: 0 → 7') });
  expect(ran()).toHaveLength(3);

  // Nor does a merge pass two selections off as one subset.
  const other = { EGO2WEB_LIMIT: '1', EGO2WEB_SEED: '7', EGO2WEB_RUN: 'other' };
  expect((await run(other, '-g', '@knowledge-lookup')).output).toContain('1 of the 10 tasks that were selected');
  expect(new Set(ran()).size).toBe(4);
  await ego2web(['report', 'run', 'other', '--out', 'both', '--no-allure'], { cwd: project.dir });
  const both = readJson(project.dir, 'both/summary.json').agents.gemini;
  expect([both.total, both.subset]).toEqual([4, undefined]);
});
