import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { RunFolder } from '../../data/run/runFolder.ts';
import { image } from '../../models/model.ts';
import { writeReports, type ReportOptions } from '../../reporters/writeReports.ts';
import { writeRecord } from '../../util/files.ts';
import { filesUnder } from '../support/benchmark.ts';
import { ROOT, scratch, start } from '../support/commands.ts';
import { makeRun, makeTask } from '../support/runs.ts';
import { asking, openWriter, saying } from '../transcripts/support.ts';
import { charge, label, rawResult, read, resultsOf } from './support.ts';

const STRICT = { name: 'strict' };
const KEY = 'sk-0123456789abcdefghijklmnop';
const OUTPUTS = /^(summary\.|results\.csv|report\.html|report\/|allure-results\/)/;
const CACHE = 'report/cache.json';

afterEach(() => void vi.unstubAllEnvs());

const outputsOf = (run: RunFolder) =>
  filesUnder(run.dir)
    .map((file) => path.relative(run.dir, file))
    .filter((name) => OUTPUTS.test(name) && name !== CACHE)
    .sort();
const contentsOf = (run: RunFolder) => Object.fromEntries(outputsOf(run).map((name) => [name, read(run, name)]));
const output = (run: RunFolder, name: RegExp) => run.path(outputsOf(run).find((each) => name.test(each))!);
const first = (run: RunFolder) => resultsOf(run)[0]!;
const evidence = (run: RunFolder, name: string) => path.join(run.evidenceDir(makeTask(0)), name);
const replan = (run: RunFolder, change: object) =>
  run.savePlan({ ...run.plans()[0]!, createdAt: '2999-01-01T00:00:00.000Z', ...change });

/** A reported run whose first task has a transcript, evidence and a raw result. */
async function reportedRun() {
  const run = makeRun([{ outcome: 'failed', others: [{ judge: STRICT, outcome: 'passed' }] }, 'passed', 'error']);
  const { writer } = openWriter(run);
  const parts = [image(Buffer.from('a frame'))];
  await writer.wrap(saying(`It says ${KEY}.`), 'judge').generate({ messages: [{ role: 'user', parts }] });
  writer.flush();
  const clip = { file: 'clip.mp4', hash: '' };
  writeRecord(evidence(run, 'evidence.json'), { formatVersion: 1, videoHash: '', clip, frames: [] });
  fs.writeFileSync(evidence(run, clip.file), 'a clip');
  rawResult(run, 'paid', { stop: 4e12 });
  charge(run, 0, 'agent', 0.25);
  await writeReports([run], run.dir);
  return run;
}

/** What a report writes into a copy of the run that has none. */
async function freshReport(run: RunFolder, options?: ReportOptions) {
  const copy = new RunFolder(scratch());
  fs.cpSync(run.dir, copy.dir, { recursive: true, filter: (file) => !OUTPUTS.test(path.relative(run.dir, file)) });
  await writeReports([copy], copy.dir, options);
  return contentsOf(copy);
}

/** The outputs that `change` wrote again. */
async function rewrittenBy(run: RunFolder, change: () => Promise<unknown>) {
  const state = (name: string) => fs.statSync(run.path(name), { bigint: true }).mtimeNs;
  const before = new Map(outputsOf(run).map((name) => [name, state(name)]));
  await new Promise((resolve) => setTimeout(resolve, 20));
  await change();
  return outputsOf(run).filter((name) => name.includes('/') && state(name) !== before.get(name));
}

test("a second report writes no episode's files again, and a label only its own episode's", async () => {
  const run = await reportedRun();
  const out = new RunFolder(scratch());
  await writeReports([run], out.dir);
  expect(await rewrittenBy(run, () => writeReports([run], run.dir))).toEqual([]);
  label(run, [true]);
  const results = (await rewrittenBy(run, () => writeReports([run], run.dir))).filter((name) => name.endsWith('.json'));
  expect(results.map((name) => JSON.parse(read(run, name)).fullName)).toEqual(['agent #0']);
  await writeReports([run], out.dir);
  expect(contentsOf(out)).toEqual(contentsOf(run));
});

const CHANGES: Record<string, (run: RunFolder) => unknown> = {
  'a new verdict': (run) => first(run).attempt.saveVerdict({ ...first(run).verdict!, judge: { name: 'third' } }),
  "a verdict's words": (run) => first(run).attempt.saveVerdict({ ...first(run).verdict!, reasoning: 'Other words.' }),
  'another asserted judge': (run) => first(run).attempt.saveAssertedJudges([STRICT]),
  'a label': (run) => label(run, [true]),
  'a cost': (run) => charge(run, 0, 'judge', 2),
  'a call': (run) => openWriter(run, { name: 'more' }).writer.wrap(saying('Later.'), 'judge').generate(asking('And?')),
  'a lost transcript': (run) => fs.rmSync(path.join(first(run).attempt.dir, 'transcript'), { recursive: true }),
  "a transcript's lost picture": (run) => fs.rmSync(run.path('pictures'), { recursive: true }),
  'a replaced screenshot': (run) => first(run).attempt.saveStep(first(run).episode!.steps[0]!, Buffer.from(' PNG')),
  'a restart': (run) => resultsOf(run)[2]!.attempt.reset(),
  'a raw result': (run) => rawResult(run, 'earlier', { stop: 3e12 }),
  "a raw result's lost attachment": (run) => fs.rmSync(run.path('allure-playwright/paid-attachment.zip')),
  'a test that is no task': (run) => rawResult(run, 'mine', { testCaseId: 'mine' }),
  'lost evidence': (run) => fs.truncateSync(evidence(run, 'clip.mp4')),
  'more repeats': (run) => replan(run, { repeats: 2 }),
  'an excluded task': (run) => replan(run, { tasks: [makeTask(0, { excluded: 'Closed.' })] }),
  'an unverified task': (run) => replan(run, { tasks: [makeTask(0, { unverified: true })] }),
  'a key in the environment': () => vi.stubEnv('MY_API_KEY', KEY),
  'a deleted page': (run) => fs.rmSync(output(run, /-transcript\.js$/)),
  'a deleted picture': (run) => fs.rmSync(output(run, /\.png$/)),
  'a half-written result': (run) => fs.truncateSync(output(run, /-result\.json$/), 10),
};

test.each(Object.keys(CHANGES))('after %s, a second report equals a fresh one', async (name) => {
  const run = await reportedRun();
  await CHANGES[name]!(run);
  const fresh = await freshReport(run);
  expect(contentsOf(run)).not.toEqual(fresh);
  await writeReports([run], run.dir);
  expect(contentsOf(run)).toEqual(fresh);
});

test('a report by another judge that was killed before it saved its cache leaves nothing stale', async () => {
  const run = await reportedRun();
  const [before, cache] = [contentsOf(run), read(run, CACHE)];
  await writeReports([run], run.dir, { judge: STRICT });
  expect(contentsOf(run)).toEqual(await freshReport(run, { judge: STRICT }));
  fs.writeFileSync(run.path(CACHE), cache);
  await writeReports([run], run.dir);
  expect(contentsOf(run)).toEqual(before);
});

test.each([
  ['cut short', (text: string) => text.slice(0, 100)],
  ['of a later version', (text: string) => text.replace('"formatVersion":1', '"formatVersion":2')],
  ['altered', (text: string) => text.replaceAll('0.25', '0.75')],
])('a cache that is %s is not used', async (_, change) => {
  const run = await reportedRun();
  const before = contentsOf(run);
  fs.writeFileSync(run.path(CACHE), change(read(run, CACHE)));
  await writeReports([run], run.dir);
  expect(contentsOf(run)).toEqual(before);
});

test.each([
  ['moved', fs.renameSync],
  ['copied', (from: string, to: string) => fs.cpSync(from, to, { recursive: true, preserveTimestamps: true })],
])('a folder that was %s and changed is reported as a fresh one', async (_, transfer) => {
  const run = new RunFolder(path.join(scratch(), 'run'));
  transfer((await reportedRun()).dir, run.dir);
  charge(run, 1, 'agent', 1);
  await writeReports([run], run.dir);
  expect(contentsOf(run)).toEqual(await freshReport(run));
});

test('another version of the package writes every episode again', async () => {
  const [run, installed] = [await reportedRun(), scratch()];
  for (const name of ['package.json', 'dist', 'reporters']) {
    fs.cpSync(path.join(ROOT, name), path.join(installed, name), { recursive: true });
  }
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(installed, 'node_modules'));
  const args = [path.join(installed, 'dist/cli/main.js'), 'report', run.dir, '--no-allure'];
  const report = () => start(process.execPath, args, { cwd: installed });
  await report();
  expect(await rewrittenBy(run, report)).toEqual([]);
  const manifest = path.join(installed, 'package.json');
  fs.writeFileSync(manifest, fs.readFileSync(manifest, 'utf8').replace(/"version": ".*"/, '"version": "9.0.0"'));
  expect((await rewrittenBy(run, report)).filter((name) => name.endsWith('-result.json'))).toHaveLength(3);
});
