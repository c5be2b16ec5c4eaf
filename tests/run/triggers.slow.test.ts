// Whole runs of the workflow for each trigger. Its commands are real; the cache, the artifacts and `gh` are stand-ins.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { findChromium } from '../../agents/browser/chromium.ts';
import { datasetFiles, filesUnder, move, rows } from '../support/benchmark.ts';
import { readJson, ROOT, scratch, start, userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';
import { envOf, filled, holds, runStep, WORKFLOW } from './workflow.ts';

let isBroken = false;
const provider = await startProvider({
  reply: (call) => judgeReply(call, { pass: !isBroken }) ?? move('answer', { text: 'Done.' }),
});
afterAll(() => provider.close());

const [cache, github] = [scratch(), scratch({ 'comments.json': '[]' })];
const comments = () => readJson(github, 'comments.json');
writeFileSync(
  path.join(github, 'gh'),
  `#!/usr/bin/env node
  const fs = require('fs'), args = process.argv.slice(2), file = ${JSON.stringify(path.join(github, 'comments.json'))};
  const all = JSON.parse(fs.readFileSync(file));
  if (!args.includes('-X')) for (const [id, body] of all.entries()) body.startsWith(process.env.MARK) && console.log(id);
  else all[args[2] === 'POST' ? all.length : args[3].split('/').at(-1)] = fs.readFileSync(args[5].replace('body=@', ''), 'utf8');
  fs.writeFileSync(file, JSON.stringify(all));`,
  { mode: 0o755 },
);

const tasks = rows(5).map((row) => ({ ...row, vid: `v${row.id}` }));
const video = Object.values(datasetFiles(rows(1)))[1]!;
const repository: Record<string, string | Buffer> = {
  'data/ego2web.json': JSON.stringify(tasks),
  ...Object.fromEntries(tasks.map(({ vid }) => [`data/ego2web_video/${vid}.mp4`, video])),
};

function checkOut() {
  const { dir } = userProject(repository);
  mkdirSync(path.join(dir, 'node_modules/.bin'));
  symlinkSync(path.join(ROOT, 'node_modules/@playwright/test/cli.js'), path.join(dir, 'node_modules/.bin/playwright'));
  symlinkSync(path.join(ROOT, 'dist/cli/main.js'), path.join(dir, 'node_modules/.bin/ego2web'));
  return dir;
}

function restore(dir: string, file: string, keys: string[]) {
  const stored = readdirSync(cache).sort().reverse();
  const hit = keys.flatMap((key) => stored.filter((name) => decodeURIComponent(name).startsWith(key)))[0];
  if (hit) cpSync(path.join(cache, hit), path.join(dir, file));
  return hit;
}

/** Runs the script of a github-script step in `dir`, where npm installs a cache library that reads our stand-in. */
async function runScript(script: string, dir: string, env: object) {
  const library = 'node_modules/@actions/cache/lib/cache.js';
  const temporary = scratch({
    'package.json': '{"type":"module"}',
    'node_modules/@actions/cache/package.json': '{"type":"module"}',
    [library]: `
    import fs from 'node:fs';
    export const restoreCache = async ([file], key) => {
      const hit = fs.readdirSync(${JSON.stringify(cache)}).find((name) => name.startsWith(key));
      if (hit) fs.cpSync(${JSON.stringify(cache)} + '/' + hit, file);
      return hit;
    };`,
  });
  const code = `const exec = { exec() {} }, core = { warning: console.log }; (async () => { ${script} })();`;
  return start(process.execPath, ['--input-type=commonjs', '-e', code], {
    cwd: dir,
    env: { ...env, RUNNER_TEMP: temporary },
  });
}

let runs = 0;
async function runWorkflow(
  event: string,
  { inputs = {}, pullRequest, hasSecrets = true, hasQuota = true, text = WORKFLOW }: any = {},
) {
  const [workflow, artifacts, id] = [parse(text), scratch(), ++runs];
  const context: any = {
    inputs,
    secrets: hasSecrets ? provider.envFor.gemini : {},
    github: {
      event_name: event,
      repository: 'acme/agent',
      run_id: id,
      run_attempt: 1,
      event: { pull_request: pullRequest },
    },
    needs: {},
  };
  const given = {
    ...provider.envFor.gemini,
    EGO2WEB_DATA: 'data',
    EGO2WEB_PERCEPTION: 'none',
    PATH: `${github}:${process.env.PATH}`,
    GITHUB_RUN_ID: `${id}`,
  };
  const result = { failed: [] as string[], summary: '', artifacts, caps: [] as string[] };
  async function runJob(name: string, matrix?: object) {
    const [dir, job] = [checkOut(), { ...context, matrix, steps: {} }];
    let hasFailed = false;
    for (const step of workflow.jobs[name].steps) {
      const now = { ...job, env: envOf(workflow, name, step, job) };
      if (!holds(step.if, now) || (hasFailed && !/always|cancelled/.test(step.if ?? ''))) continue;
      const {
        path: file = '',
        key,
        name: artifact,
        'restore-keys': others = '',
      }: any = Object.fromEntries(Object.entries(step.with ?? {}).map(([input, value]) => [input, filled(value, now)]));
      let ended: { code: number | null; output?: string; outputs?: object } = { code: 0 };
      if (step.id === 'run') result.caps.push(now.env.EGO2WEB_MAX_USD!);
      if (step.run && step.id) ended = await runStep(dir, [name, step.id], job, given, text);
      else if (step.uses?.includes('cache/restore')) restore(dir, file, [key, ...others.split('\n').filter(Boolean)]);
      else if (step.uses?.includes('cache/save'))
        cpSync(path.join(dir, file), path.join(cache, encodeURIComponent(key)));
      else if (step.uses?.includes('github-script'))
        ended = await runScript(step.with.script, dir, { ...now.env, ...given });
      else if (step.uses?.includes('download-artifact'))
        for (const each of filesUnder(artifacts)) cpSync(each, path.join(dir, path.basename(each)));
      else if (step.uses?.includes('upload-artifact') && !hasQuota) ended = { code: 1 };
      else if (step.uses?.includes('upload-artifact'))
        await start(
          'bash',
          ['-c', `mkdir "$0"; cp -r ${file.trim().split('\n').join(' ')} "$0"`, path.join(artifacts, artifact)],
          { cwd: dir },
        );
      job.steps[step.id] = { outcome: ended.code === 0 ? 'success' : 'failure', outputs: ended.outputs };
      if (ended.code === 0 || step['continue-on-error']) continue;
      hasFailed = true;
      result.failed.push(`${step.id}: ${ended.output}`);
    }
    const outputs = Object.entries(workflow.jobs[name].outputs ?? {}).map(([output, value]) => [
      output,
      filled(value, job),
    ]);
    context.needs[name] = { result: hasFailed ? 'failure' : 'success', outputs: Object.fromEntries(outputs) };
    if (existsSync(path.join(dir, 'job-summary.md')))
      result.summary += readFileSync(path.join(dir, 'job-summary.md'), 'utf8');
    rmSync(dir, { recursive: true });
  }
  await runJob('plan');
  if (context.needs.plan.result === 'success' && holds(workflow.jobs.shard.if, context)) {
    const shards = JSON.parse(context.needs.plan.outputs.shards);
    context.strategy = { 'job-total': shards.length };
    for (const shard of shards) await runJob('shard', { shard });
  }
  if (holds(workflow.jobs.merge.if, context)) await runJob('merge');
  return result;
}

const pullRequestFrom = (repo: string) => ({ number: 7, head: { repo: { full_name: repo } } });
/** The edit that the guide asks for. */
const WITH_BASELINE = WORKFLOW.replace(
  /BASELINE: .*/,
  /BASELINE: .*/.exec(readFileSync(path.join(ROOT, 'docs/guides/pull-request.md'), 'utf8'))![0],
);

test("nightly runs have a cap, build Allure's trend, and give a report that can be a baseline", async () => {
  await runWorkflow('schedule');
  const { failed, caps, summary, artifacts } = await runWorkflow('schedule');
  expect({ failed, caps, summary }).toEqual({ failed: [], caps: ['5'], summary: expect.stringContaining('100.0%') });
  const pages = filesUnder(path.join(artifacts, 'ego2web-report/merged/allure-report/data/test-results'));
  expect(pages.map((page) => readJson(page).history.map(({ status }: any) => status))).toEqual(
    Array(5).fill(['passed']),
  );
  repository['baseline.csv'] = readFileSync(path.join(artifacts, 'ego2web-report/results.csv'));
});

test('a pull request gets one comment, which turns from red to green', async () => {
  const options = { pullRequest: pullRequestFrom('acme/agent'), text: WITH_BASELINE };
  isBroken = true;
  const red = await runWorkflow('pull_request', options);
  expect([red.failed, comments()]).toEqual([['compare: '], [expect.stringContaining('## The new run is worse')]]);
  expect(red.summary).toMatch(
    /^## The new run is worse[^]*Cost of an episode[^]*Tasks that flipped[^]*## Ego2Web results/,
  );
  expect(
    readdirSync(path.join(red.artifacts, 'ego2web-report/report')).filter((name) => /^\w{16}\.js$/.test(name)),
  ).toHaveLength(5);
  isBroken = false;
  const green = await runWorkflow('pull_request', options);
  expect([green.failed, comments()]).toEqual([[], [expect.stringContaining('is not shown to be worse')]]);
});

test('a fork without secrets is skipped with a reason', async () => {
  const result = await runWorkflow('pull_request', { pullRequest: pullRequestFrom('other/agent'), hasSecrets: false });
  expect(result).toMatchObject({ failed: [], caps: [], summary: expect.stringContaining('gets no secrets') });
});

test('called from another workflow with a full artifact quota, it still gives the scores', async () => {
  const inputs = { shards: 2, prefix: 'mine-', baseline: 'baseline.csv', max_usd: '3' };
  const result = await runWorkflow('push', { inputs, hasQuota: false });
  expect(result).toMatchObject({
    failed: [],
    caps: ['1.5', '1.5'],
    summary: expect.stringContaining('The change on 5 tasks'),
  });
});

test.each([{ shards: 1.5 }, { max_usd: '0' }, { max_usd: 'ten' }, { baseline: 'absent.csv' }])(
  'a dispatch with %o fails before it costs anything',
  async (inputs) => {
    expect(await runWorkflow('workflow_dispatch', { inputs })).toMatchObject({
      failed: [expect.stringContaining('::error::')],
      caps: [],
    });
  },
);

test("Chrome, which plays H.264, is chosen before a runner's Chromium", () => {
  const dir = scratch();
  for (const name of ['chromium', 'google-chrome']) writeFileSync(path.join(dir, name), '', { mode: 0o755 });
  expect(findChromium({ PATH: dir })).toBe(path.join(dir, 'google-chrome'));
});
