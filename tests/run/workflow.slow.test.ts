import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { dealtToShard } from '../../fixtures/runner/sharding.ts';
import { startHub } from '../data/hub.ts';
import { datasetFiles, filesUnder, isAgentCall, move, rows, scoresOf, taskOf } from '../support/benchmark.ts';
import { ego2web, readJson, ROOT, userProject, type Result } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';
import { makeTask } from '../support/runs.ts';
import { runStep, WORKFLOW } from './workflow.ts';

const { jobs } = parse(WORKFLOW);
const provider = await startProvider({
  reply: (call) => judgeReply(call, { pass: taskOf(call) !== 1 }) ?? move('answer', { text: 'Done.' }),
});
afterAll(() => provider.close());
const project = userProject(datasetFiles(rows(4)));
const at = (...segments: string[]) => path.join(project.dir, ...segments);
const SETTINGS = { EGO2WEB_DATA: 'data', EGO2WEB_PERCEPTION: 'none', ...provider.envFor.gemini };
const context = {
  inputs: { project: 'gemini', shards: 3, max_usd: '30', min_success: '0.7' },
  secrets: provider.envFor.gemini,
  strategy: { 'job-total': 3 },
  needs: { plan: { outputs: { usd_per_shard: '' } } },
};

const step = (job: string, id: string, shard?: number, more = {}) =>
  runStep(project.dir, [job, id], { ...context, matrix: { shard } }, { ...SETTINGS, ...more });

const mergedScores = (dir: string) => scoresOf(readJson(at(dir, 'summary.json')).agents.gemini);
const report = (...args: string[]) => ego2web(['report', ...args, '--no-allure'], { cwd: project.dir });

let capped: Result;
beforeAll(async () => {
  mkdirSync(at('node_modules/.bin'));
  symlinkSync(path.join(ROOT, 'node_modules/@playwright/test/cli.js'), at('node_modules/.bin/playwright'));
  symlinkSync(path.join(ROOT, 'dist/cli/main.js'), at('node_modules/.bin/ego2web'));
  await step('plan', 'split');
  expect(readFileSync(at('output'), 'utf8')).toBe('shards=[1,2,3]\nusd_per_shard=10\n');
  // The first shard meets its cap in an earlier dispatch, of which only the packed artifact is left.
  context.needs.plan.outputs.usd_per_shard = '0.0001';
  capped = await step('shard', 'run', 1);
  expect(await step('shard', 'pack', 1)).toMatchObject({ code: 0 });
  rmSync(at('runs'), { recursive: true });
  context.needs.plan.outputs.usd_per_shard = '10';
  for (const shard of [1, 2, 3]) {
    for (const id of ['unpack', 'run']) expect(await step('shard', id, shard)).toMatchObject({ code: 0 });
  }
});

test('a shard that met its cap is red, and a resume carries on from its artifact', () => {
  expect(capped).toMatchObject({ code: 1, output: expect.stringContaining('Raise EGO2WEB_MAX_USD') });
  // The next test shows that the episode which it had paid for was not run again.
  expect(capped.output).toMatch(/Cost: .*, in 1 model call\./);
});

test('the shards run each task once, and merge to the scores of an unsharded run', async () => {
  expect(
    provider.calls
      .filter(isAgentCall)
      .map(taskOf)
      .sort((a, b) => a - b),
  ).toEqual([0, 1, 2, 3]);
  expect(await step('merge', 'merge')).toMatchObject({ code: 0 });
  await project.test(['--project=gemini'], SETTINGS);
  expect(mergedScores('runs/merged')).toEqual(mergedScores('run'));
  expect(mergedScores('run')).toMatchObject({ total: 4, passed: 3, failed: 1 });
  const allure = readJson(at('runs/merged/allure-report/widgets/statistic.json'));
  expect(allure).toMatchObject({ total: 4, passed: 3, failed: 1 });
});

test("the merge job writes the job summary and Playwright's report", async () => {
  await step('merge', 'summary');
  expect(readFileSync(at('job-summary.md'), 'utf8')).toContain('75.0%');
  expect(await step('merge', 'html')).toMatchObject({ code: 0 });
  expect(existsSync(at('runs/merged/playwright-report/index.html'))).toBe(true);
});

test('our reporter rebuilds the run from the blobs alone', async () => {
  const args = ['merge-reports', '--reporter=playwright-ego2web/reporter', 'blob-report'];
  const { output } = await project.playwright(args, { EGO2WEB_RUN: 'from-blobs' });
  expect(output).toMatch(/gemini\s+75\.0%/);
  expect(readJson(at('from-blobs/summary.json')).agents).toEqual(readJson(at('runs/merged/summary.json')).agents);
});

test('a re-run job pays nothing, order and copies change nothing, and a lost shard fails the merge', async () => {
  const before = provider.calls.length;
  cpSync(at('runs/shard-2'), at('earlier'), { recursive: true });
  expect(await step('shard', 'run', 2)).toMatchObject({ code: 0 });
  expect(provider.calls).toHaveLength(before);
  await report('runs/shard-3', 'earlier', 'runs/shard-1', 'runs/shard-2', '--out', 'shuffled');
  expect(mergedScores('shuffled')).toEqual(mergedScores('run'));
  const partial = await report('runs/shard-1', 'runs/shard-2', '--out', 'partial');
  expect(partial.code).toBe(1);
  expect(partial.output).toContain('missing (1): #3');
});

test('each picture is uploaded once, for a stated time, and the artifacts alone give the same report', async () => {
  for (const shard of [1, 2, 3]) {
    await step('shard', 'pack', shard);
    const packed = readFileSync(at(`shard-${shard}-of-3.tar`));
    const pictures = filesUnder(at(`runs/shard-${shard}`)).filter((file) => /\.(jpg|png|mp4)$/.test(file));
    expect(pictures.filter((file) => file.includes('allure-results')).length).toBeGreaterThan(8);
    for (const bytes of pictures.map((file) => readFileSync(file))) {
      expect(packed.indexOf(bytes)).toBeGreaterThan(0);
      expect(packed.lastIndexOf(bytes)).toBe(packed.indexOf(bytes));
    }
    expect(packed.includes('blob-')).toBe(false);
  }
  rmSync(at('runs'), { recursive: true });
  for (const id of ['unpack', 'merge']) expect(await step('merge', id)).toMatchObject({ code: 0 });
  expect(mergedScores('runs/merged')).toEqual(mergedScores('run'));
  const uploaded = readdirSync(at('runs/merged')).filter((name) => name.includes('.'));
  expect(uploaded).toEqual(expect.arrayContaining(['report.html', 'summary.json']));
  expect(readFileSync(at('runs/merged/report.html'), 'utf8')).not.toContain('data:image/jpeg');
  const steps = Object.values<any>(jobs).flatMap((job) => job.steps);
  const uploads = steps.filter(({ uses }) => uses?.includes('upload-artifact'));
  expect(uploads.map((each) => each.with['retention-days'])).toEqual([14, 14]);
});

test('the inputs limit and seed reach each shard', async () => {
  Object.assign(context.inputs, { limit: '2', seed: '5' });
  // The two tasks go to the first two shards.
  const { output } = await step('shard', 'run', 3, { EGO2WEB_RUN: 'subset' });
  expect(output).toContain('2 tasks of data (a subset, seed 5)');
});

test('a run is not resumed under another number of shards, which would deal its tasks anew', async () => {
  const check = (artifacts: string) => {
    writeFileSync(at('node_modules/.bin/gh'), `#!/bin/sh\nprintf '${artifacts}'`, { mode: 0o755 });
    return step('plan', 'resumable', 0, { PATH: `${at('node_modules/.bin')}:${process.env.PATH}` });
  };
  expect(await check('ego2web-report\\nshard-2-of-3\\n')).toMatchObject({ code: 0 });
  for (const artifacts of ['shard-2-of-30\\n', '']) {
    expect(await check(artifacts)).toMatchObject({
      code: 1,
      output: expect.stringContaining('no results in 3 shards'),
    });
  }
});

test('a shard whose dataset cache is lost downloads the dataset', async () => {
  expect(jobs.shard.steps.find(({ id }: any) => id === 'dataset').with).not.toHaveProperty('fail-on-cache-miss');
  const files = Object.entries(datasetFiles(rows(1))).map(([name, content]) => [name.slice(5), Buffer.from(content)]);
  const hub = await startHub(Object.fromEntries(files));
  expect(await step('shard', 'download', 1, hub.env)).toMatchObject({ code: 0 });
  expect(existsSync(at('datasets/ego2web/ego2web.json'))).toBe(true);
});

test('every shard gets an even mix of each domain and site', () => {
  const tests = rows(500).map(({ id, domain }) => ({
    project: 'gemini',
    task: { ...makeTask(id), domain: id < 230 ? 'Others' : domain!, sites: [`site-${Math.floor(id / 37)}`] },
  }));
  const shards = [1, 2, 3, 4, 5, 6, 7].map((current) => dealtToShard(tests, { current, total: 7 }));
  expect(new Set(shards.flat()).size).toBe(500);
  for (const keyOf of [(task: any) => task.domain, (task: any) => task.domain + task.sites]) {
    for (const key of new Set(tests.map(({ task }) => keyOf(task)))) {
      const sizes = shards.map((shard) => shard.filter(({ task }) => keyOf(task) === key).length);
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    }
  }
});
