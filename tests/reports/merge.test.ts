import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Owner } from '../../data/run/faults.ts';
import { filesUnder } from '../support/benchmark.ts';
import { readLabels } from '../../data/run/labels/store.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { ego2web, readJson, scratch } from '../support/commands.ts';
import { makeRun, makeTask, PIXEL, type AttemptSpec, type RunSpec } from '../support/runs.ts';
import { charge, label, read, resultsOf } from './support.ts';

const OUTCOMES: AttemptSpec[] = ['passed', 'failed', 'passed', 'blocked', 'passed', 'failed', 'failed'];

function shard(index: number, of: number, spec: RunSpec = {}) {
  const run = makeRun(OUTCOMES, { shard: { index, of }, ...spec });
  for (let task = index; task < OUTCOMES.length; task += of) charge(run, task, 'agent', 0.1 * task, spec.project);
  return run;
}

const report = (args: string[], env = {}, cwd?: string) => ego2web(['report', '--no-allure', ...args], { env, cwd });
const dirs = (...runs: RunFolder[]) => runs.map(({ dir }) => dir);

test('shards in any order, with one given twice, make the summary of one unsharded run', async () => {
  const whole = shard(0, 1);
  await writeReports([whole], whole.dir);
  const [a, b, c] = [shard(0, 3), shard(1, 3), shard(2, 3)];
  const copy = new RunFolder(scratch());
  fs.cpSync(b.dir, copy.dir, { recursive: true });
  for (const order of [dirs(a, b, c), dirs(c, copy, b, a, c)]) {
    const out = new RunFolder(scratch());
    expect((await report([...order, '--out', out.dir])).code).toBe(0);
    expect(read(out, 'summary.json')).toBe(read(whole, 'summary.json'));
    expect(read(out, 'results.csv')).toBe(read(whole, 'results.csv'));
  }
});

test('two projects by two shards, copied into one folder, overwrite nothing', async () => {
  const all = new RunFolder(scratch());
  for (const project of ['gemini', 'gpt']) {
    for (const index of [0, 1]) fs.cpSync(shard(index, 2, { project }).dir, all.dir, { recursive: true });
  }
  const score = { total: 7, passed: 3, cost: { calls: 7 } };
  expect(await writeReports([all], all.dir)).toMatchObject({ complete: true, agents: { gemini: score, gpt: score } });
});

test('a rerun fills in errors but gives no failure a second chance, in either order', async () => {
  const first = makeRun([{ outcome: 'failed', episode: { startedAt: '2026-01-01T00:00:00Z' } }, 'error']);
  const rerun = makeRun([{ outcome: 'passed', episode: { startedAt: '2026-01-02T00:00:00Z' } }, 'passed']);
  for (const runs of [
    [first, rerun],
    [rerun, first, rerun],
  ]) {
    expect((await writeReports(runs, scratch())).agents.agent).toMatchObject({ total: 2, passed: 1, failed: 1 });
  }
});

test('a lost shard names its tasks, marks the score partial and fails, even over an earlier full merge', async () => {
  const [a, b, c] = [shard(0, 3), shard(1, 3), shard(2, 3)];
  const out = scratch();
  await writeReports([a, b, c], out);
  fs.rmSync(b.dir, { recursive: true });
  for (const given of [dirs(a, c), dirs(a, b, c)]) {
    const { code, output } = await report([...given, '--out', out], { EGO2WEB_MIN_SUCCESS: '0' });
    expect(output).toMatch(/agent is partial: 5 of 7 scored[^]*missing \(2\): #1 and #4/);
    expect(output.includes('does not exist')).toBe(given.length === 3);
    expect([code, readJson(out, 'summary.json').complete]).toEqual([1, false]);
  }
});

test('the merged folder is a run folder, and merging again keeps what it has gained', async () => {
  const shards = [shard(0, 2), shard(1, 2)];
  label(shards[0]!, [true]);
  const out = new RunFolder(scratch());
  const merged = await writeReports(shards, out.dir);
  expect(await writeReports([RunFolder.open(out.dir)], out.dir)).toEqual(merged);

  label(out, [false], { annotator: 'second' });
  const { attempt, verdict } = resultsOf(out)[0]!;
  attempt.saveVerdict({ ...verdict!, judge: { name: 'mine' } });
  charge(out, 0, 'judge', 2);
  const again = await writeReports(shards, out.dir);
  expect([readLabels([out]).length, resultsOf(out)[0]!.verdicts.length]).toEqual([2, 2]);
  expect(again).toMatchObject({
    humanLabels: { people: 2 },
    agents: { agent: { judges: { mine: { passed: 1 } } } },
    cost: { split: { judge: { usd: 2 } } },
  });
  expect(again).toEqual(await writeReports([out], out.dir));
});

test('--out that is a file, or lies under one, is refused in plain words', async () => {
  const file = path.join(scratch({ notes: 'mine' }), 'notes');
  const { dir } = makeRun(['passed']);
  const refusals = await Promise.all([
    report([dir, '--out', file]),
    report([dir, '--out', path.join(file, 'below')]),
    ego2web(['import', dir, '--out', file]),
  ]);
  for (const { code, output } of refusals)
    expect([code, output]).toEqual([1, expect.stringContaining(`${file} is a file.`)]);
  expect(fs.readFileSync(file, 'utf8')).toBe('mine');
});

test('merging copies no file that a link points to', async () => {
  const run = makeRun(['passed']);
  const step = (folder: RunFolder) => path.join(folder.attempt('agent', makeTask(0)).dir, 'step-001.png');
  fs.rmSync(step(run));
  fs.symlinkSync(path.join(scratch({ private: 'private' }), 'private'), step(run));
  const out = new RunFolder(scratch());
  await writeReports([run], out.dir);
  expect([fs.existsSync(step(out)), resultsOf(out)[0]!.outcome]).toEqual([false, 'passed']);
});

test.each([
  [{ setup: { maxSteps: 10 } }, 'step limit: '],
  [{ dataset: { hash: 'h2' } }, 'ran on different datasets'],
])('runs on other terms are not merged: %j', async (spec, message) => {
  const out = scratch();
  await expect(writeReports([shard(0, 2), shard(1, 2, spec)], out)).rejects.toThrow(message);
  expect(fs.readdirSync(out)).toEqual([]);
});

test("--out never overwrites another run's episodes", async () => {
  const other = makeRun(['failed']);
  await expect(writeReports([makeRun(['passed'])], other.dir)).rejects.toThrow('already holds another episode');
  expect(resultsOf(other)[0]!.outcome).toBe('failed');
});

test('with no folder it reports the latest run, and applies EGO2WEB_MIN_SUCCESS from .env too', async () => {
  const cwd = scratch({ '.env': 'EGO2WEB_MIN_SUCCESS=0.6\n' });
  makeRun(['passed', 'failed'], { dir: path.join(cwd, 'runs/only') });
  const below = await report([], {}, cwd);
  expect(below.output).toContain(path.join('runs/only/report.html'));
  expect(below).toMatchObject({ code: 1, output: expect.stringContaining('=0.6 is not met') });
  expect((await report([], { EGO2WEB_MIN_SUCCESS: '0.5' }, cwd)).code).toBe(0);
});

test('--judge scores by another judge, and lists the choices for a name that fits several', async () => {
  const judge = { name: 'webvoyager', model: 'openai/judge-model' };
  const run = makeRun([{ outcome: 'failed', others: [{ judge, outcome: 'passed' }] }]);
  expect((await report([run.dir, '--judge', 'webvoyager'])).code).toBe(0);
  expect(readJson(run.dir, 'summary.json').agents.agent).toMatchObject({ passed: 1, provenance: { judges: [judge] } });
  const { code, output } = await report([run.dir, '--judge', 'openai/judge-model']);
  expect([code, output]).toEqual([1, expect.stringContaining('--judge "webvoyager (openai/judge-model)"')]);
});

test('several runs need --out', async () => {
  const { code, output } = await report(dirs(shard(0, 2), shard(1, 2)));
  expect([code, output]).toEqual([1, 'Merging several runs needs a folder to write to. Add --out DIR.\n']);
});

describe('earlier tries', () => {
  /** A folder in which task 0 was started once for each fault, and stands at the last. */
  function startedAndEnded(day: number, ...owners: Owner[]) {
    const run = makeRun(['missing']);
    const attempt = run.attempt('agent', makeTask(0));
    for (const [index, owner] of owners.entries()) {
      attempt.reset();
      const timing = { startedAt: `2026-01-0${day}T0${index}:00:00Z`, durationMs: 1 };
      attempt.saveStep({ index: 0, action: 'open', notices: [], url: '', title: '', timing }, PIXEL);
      attempt.saveError(`The ${owner} broke on day ${day}.`, { owner });
    }
    return run;
  }
  const outage = { owner: 'site', message: 'It was down.' } as const;
  const setAside = (dir?: string) =>
    makeRun([{ outcome: 'unjudged', episode: { outage, startedAt: '2026-01-03T00:00:00Z' } }], { dir });
  const triesOf = (out: string) =>
    /,(\d+),"?([a-z, ]*[a-z])"?(?:,[01]?)?\n$/.exec(fs.readFileSync(path.join(out, 'results.csv'), 'utf8'))!.slice(1);

  test('of every folder are kept once, in any order, with copies, and through further merges', async () => {
    const [first, second, last] = [startedAndEnded(1, 'agent'), startedAndEnded(2, 'machine', 'provider'), setAside()];
    const copies = [first, last].map(({ dir }) => {
      const copy = new RunFolder(scratch());
      fs.cpSync(dir, copy.dir, { recursive: true });
      return copy;
    });
    last.attempt('agent', makeTask(0)).reset();
    makeRun(['passed'], { dir: last.dir });
    const growing = scratch();
    for (const [runs, out] of [
      [[first, second, last], scratch()],
      [[last, ...copies, second, first], scratch()],
      [[first], growing],
      [[first, second], growing],
      [[first, second, copies[1]!], growing],
      [[second, last, first], growing],
      [[new RunFolder(growing), first], scratch()],
    ] as [RunFolder[], string][]) {
      const { agent } = (await writeReports(runs, out)).agents;
      if (!agent!.complete) continue;
      expect(agent).toMatchObject({
        successRate: 1,
        successRateFirstTry: 0,
        restarted: 1,
        restartedAfter: { agent: ['0'] },
      });
      expect(triesOf(out)).toEqual(['5', 'agent, machine, provider, site']);
      const files = filesUnder(path.join(out, 'attempts'));
      expect(files.filter((file) => file.endsWith('step-000.png'))).toHaveLength(5);
      expect(files.filter((file) => /superseded-.*episode.json/.test(file))).toHaveLength(1);
      expect((await writeReports([new RunFolder(out)], out)).agents.agent).toEqual(agent);
    }
    expect(readJson(growing, 'summary.json').complete).toBe(true);
  });

  test('are counted once when merges of different folders follow each other', async () => {
    const [a, b, out] = [setAside(), setAside(), scratch()];
    for (const runs of [[a], [b], [a], [a, b], [b]]) await writeReports(runs, out);
    expect(triesOf(out)).toEqual(['2', 'site']);
  });

  test('stay in a copy without footage, and show in a comparison', async () => {
    const [merged, shared] = [scratch(), path.join(scratch(), 'copy')];
    const runs = dirs(startedAndEnded(1, 'agent'), makeRun(['passed']));
    await report([...runs, '--out', merged]);
    await report([...runs, '--out', shared, '--no-footage']);
    expect(triesOf(shared)).toEqual(['2', 'agent']);
    const { output } = await ego2web(['compare', merged, makeRun(['passed']).dir]);
    expect(output).toContain('A has 0.0% of all its tasks on the first try');
  });

  test('a pass in an outage that version 0.2.0 stored stands, with a caveat', async () => {
    const run = makeRun([
      { outcome: 'passed', episode: { outage } },
      { outcome: 'failed', episode: { outage } },
    ]);
    expect((await writeReports([run], run.dir)).agents.agent).toMatchObject({ passed: 1, error: 1, passedInOutage: 1 });
    expect(read(run, 'summary.md')).toContain('1 episode passed in an outage');
  });
});
