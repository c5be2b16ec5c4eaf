import fs from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import { beforeAll, describe, expect, test } from 'vitest';
import { OWNERS } from '../../data/run/faults.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { writeRecord } from '../../util/files.ts';
import { allureIdOf } from '../../reporters/allure/stored.ts';
import { copyWithoutFootage } from '../../reporters/merge/withoutFootage.ts';
import type { Summary } from '../../reporters/summary/summary.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { frozenFiles } from '../formats/frozen.ts';
import { allureResults, filesUnder } from '../support/benchmark.ts';
import { ego2web, readJson, scratch } from '../support/commands.ts';
import { withReport } from '../support/reportPage.ts';
import { makeRun, makeTask, PIXEL, type AttemptSpec } from '../support/runs.ts';
import { HOSTILE, rawResult, read, resultsOf } from './support.ts';

const statuses = (run: RunFolder) =>
  Object.fromEntries(allureResults(run.dir).map(({ fullName, status }) => [fullName, status]));

function expectCountsOfSummary(run: RunFolder, { agents }: Summary) {
  const sum = (...names: string[]) =>
    Object.values<any>(agents).reduce((all, agent) => all + names.reduce((own, name) => own + agent[name], 0), 0);
  const count = (wanted: string) => allureResults(run.dir).filter(({ status }) => status === wanted).length;
  expect(['passed', 'failed', 'broken', 'unknown'].map(count)).toEqual([
    sum('passed'),
    sum('failed', 'blocked'),
    sum('error', 'unjudged'),
    sum('missing'),
  ]);
}

describe('the results follow the run folder', () => {
  test('a rerun that passed does not turn a failure, and a lost shard is missing', async () => {
    const tasks = ['failed', 'passed', 'passed'] as const;
    const first = makeRun([...tasks], { shard: { index: 0, of: 2 } });
    await new Promise((resolve) => setTimeout(resolve, 5));
    const rerun = makeRun(['passed', 'passed', 'passed'], { shard: { index: 0, of: 3 } });
    for (const run of [first, rerun]) await writeReports([run], run.dir);
    const out = new RunFolder(scratch());
    expectCountsOfSummary(out, await writeReports([rerun, first], out.dir));
    expect(statuses(out)).toEqual({ 'agent #0': 'failed', 'agent #1': 'unknown', 'agent #2': 'passed' });
    // The merged folder stands alone, and holds each of its four screenshots once, beside the two of the rerun.
    const pictures = filesUnder(out.dir).filter((file) => file.endsWith('.png'));
    expect([pictures.length, new Set(pictures.map((file) => fs.statSync(file).ino)).size]).toEqual([10, 6]);
  });

  test('an edit, an exclusion and another judge leave nothing of the earlier results', async () => {
    const strict = { name: 'strict' };
    const run = makeRun(['failed', 'failed', { outcome: 'passed', others: [{ judge: strict, outcome: 'failed' }] }]);
    await writeReports([run], run.dir);
    const tasks = [makeTask(0, { instruction: 'Edited.' }), makeTask(1, { excluded: 'Closed.' }), makeTask(2)];
    run.savePlan({ ...run.plans()[0]!, createdAt: '2999-01-01T00:00:00.000Z', tasks });
    expectCountsOfSummary(run, await writeReports([run], run.dir));
    expect(statuses(run)).toEqual({ 'agent #0': 'unknown', 'agent #1': 'skipped', 'agent #2': 'passed' });
    expect(filesUnder(run.path('allure-results')).filter((file) => file.endsWith('.png'))).toHaveLength(2);
    expectCountsOfSummary(run, await writeReports([run], run.dir, { judge: strict }));
    expect(statuses(run)['agent #2']).toBe('failed');
  });

  test("a shard leaves another shard's results in the same folder alone", async () => {
    const run = makeRun(['failed', 'passed']);
    for (const { attempt } of resultsOf(run)) await writeReports([run], run.dir, { only: new Set([attempt.dir]) });
    expect(statuses(run)).toEqual({ 'agent #0': 'failed', 'agent #1': 'passed' });
  });

  test("a released folder keeps its other tests and a spec's additions, and counts no task twice", async () => {
    const run = new RunFolder(path.join(scratch(frozenFiles('half-finished')), 'run'));
    const released = (uuid: string, name: string, more: object) =>
      writeRecord(run.path('allure-results', `${uuid}-result.json`), {
        uuid,
        historyId: uuid,
        name,
        status: 'passed',
        stop: 4e12,
        parameters: [{ name: 'Project', value: 'gemini' }],
        ...more,
      });
    const steps = [{ name: 'Step 0: open it' }, { name: 'Log in' }];
    released('a', '#1 Do task-1', { labels: [{ name: 'owner', value: 'shop team' }], steps });
    released('b', 'my own test', { status: 'skipped' });
    released('c', 'of another shape', { status: 'skipped', steps: 3 });
    for (const _ of ['first', 'again']) {
      expectCountsOfSummary(run, await writeReports([run], run.dir));
      const results = allureResults(run.dir);
      expect(results.filter(({ name }) => name === 'my own test')).toHaveLength(1);
      const task = results.find(({ fullName }) => fullName === 'gemini #1');
      expect(task.labels).toContainEqual({ name: 'owner', value: 'shop team' });
      expect(task.steps.at(-1)).toMatchObject({ name: 'Added by the test', steps: [{ name: 'Log in' }] });
    }
  });

  test('a picture that is a link to another file is left out', async () => {
    const run = makeRun(['failed'], { steps: 1 });
    const screenshot = path.join(resultsOf(run)[0]!.attempt.dir, 'step-000.png');
    fs.rmSync(screenshot);
    fs.symlinkSync(path.join(scratch({ private: 'x' }), 'private'), screenshot);
    await writeReports([run], run.dir);
    expect(fs.readdirSync(run.path('allure-results'))).toEqual([expect.stringMatching(/-result\.json$/)]);
  });
});

describe("a spec's additions", () => {
  const contents = (dir: string) => filesUnder(dir).map((file) => [file, fs.readFileSync(file, 'base64')]);

  function expectAdditionsOfPaid(run: RunFolder) {
    const [result, ...others] = allureResults(run.dir).filter(({ testCaseId }) => testCaseId === ID);
    expect(others).toEqual([]);
    expect(result).toMatchObject({ name: 'Title of paid', links: [{ url: 'https://bugs.example/paid' }] });
    expect(result.labels.filter(({ name }: any) => name === 'owner')).toEqual([{ name: 'owner', value: 'paid' }]);
    const [added, ...more] = result.steps.filter(({ name }: any) => /^Added|paid/.test(name));
    expect([added.steps, more]).toMatchObject([[{ name: 'Step of paid' }], []]);
    expect(read(run, `allure-results/${added.attachments[0].source}`)).toBe('The trace of paid');
  }

  const ID = allureIdOf('agent', '0', 0);
  const WRITERS: Record<string, (run: RunFolder) => void> = {
    'this version': (run) => rawResult(run, 'paid'),
    'version 0.2.0, killed before its report': (run) => rawResult(run, 'paid', {}, 'allure-results'),
    'a report of version 0.2.0': (run) => {
      const attachments = [{ name: 'trace', source: 'paid-attachment.zip' }];
      const steps = [
        { name: 'Step 0: Opened' },
        { name: 'Added by the test', steps: [{ name: 'Step of paid' }], attachments },
      ];
      const verdict = { status: 'failed', statusDetails: { message: 'The episode failed.' } };
      rawResult(run, 'paid', { uuid: ID, steps, attachments: [], ...verdict }, 'allure-results');
    },
  };

  describe.each(Object.entries(WRITERS))('as written by %s', (_, write) => {
    function paidRun() {
      const run = makeRun(['failed', 'passed'], { shard: { index: 0, of: 2 } });
      write(run);
      return run;
    }

    test('outlast a resume, and the loss of allure-results after a report', async () => {
      const run = paidRun();
      rawResult(run, 'replay', { stop: 4e12 });
      await writeReports([run], run.dir);
      expectAdditionsOfPaid(run);
      const raw = contents(run.path('allure-playwright'));
      fs.rmSync(run.path('allure-results'), { recursive: true });
      await writeReports([run], run.dir);
      expectAdditionsOfPaid(run);
      expect(contents(run.path('allure-playwright'))).toEqual(raw);
    });

    test('outlast a merge and its shards, which it leaves as they are', async () => {
      const run = paidRun();
      const other = makeRun(['error', 'passed']);
      // This try does not count, but its time would fit.
      rawResult(other, 'rival', { stop: Date.parse(resultsOf(run)[0]!.episode!.startedAt) });
      const [before, out] = [contents(run.dir), new RunFolder(scratch())];
      await writeReports([other, run], out.dir);
      expectAdditionsOfPaid(out);
      expect(contents(run.dir)).toEqual(before);
      for (const { dir } of [run, other]) fs.rmSync(dir, { recursive: true });
      await writeReports([out], out.dir);
      expectAdditionsOfPaid(out);
    });

    test('stay out of a copy without footage', async () => {
      const out = new RunFolder(scratch());
      copyWithoutFootage([paidRun()], out);
      await writeReports([out], out.dir);
      expect(filesUnder(out.dir).filter((file) => /(Title|trace) of paid/.test(fs.readFileSync(file, 'utf8')))).toEqual(
        [],
      );
    });
  });

  test('a test that is no task keeps its last verdict, and is broken unless an assertion failed', async () => {
    const run = makeRun(['passed']);
    const tried = (name: string, stop: number, status: string, message?: string) =>
      rawResult(run, name + stop, {
        testCaseId: name,
        historyId: name,
        fullName: name,
        stop,
        status,
        statusDetails: { message },
      });
    tried('asserts', 1, 'passed');
    tried('asserts', 2, 'failed', 'Error: expect(received).toBe(expected)');
    tried('asserts', 3, 'failed', 'Error: interrupted');
    tried('throws', 1, 'failed', 'Error: boom');
    const out = new RunFolder(scratch());
    await writeReports([run], out.dir);
    expect(statuses(out)).toEqual({ 'agent #0': 'passed', asserts: 'failed', throws: 'broken' });
    expect(allureResults(out.dir)).toHaveLength(3);
  });
});

describe('the page', () => {
  const timing = (second: number, durationMs: number) => ({
    startedAt: `2026-01-01T00:00:0${second}.000Z`,
    durationMs,
  });
  const step = (index: number) => ({
    index,
    action: index === 0 ? 'open the shop' : `click ${HOSTILE}`,
    notices: [],
    url: 'https://shop.example/',
    title: HOSTILE,
    screenshot: `step-00${index}.png`,
    timing: timing(index, 2500 * index),
  });
  const look = { tool: 'watch' as const, start: 1, end: 2, afterStep: 0, timing: timing(0, 700) };
  const tasks: AttemptSpec[] = [
    'passed',
    {
      outcome: 'failed',
      task: { instruction: `Buy the mug. ${HOSTILE}` },
      episode: { steps: [0, 1].map(step), looks: [{ ...look, pictures: [{ seconds: 1, file: 'look-1-1.jpg' }] }] },
      verdict: {
        failureType: 'coarse matching',
        // These words once chose the category.
        reasoning: 'No.\nBlocked (captcha)',
        keyPoints: [
          { text: 'Use the shop.', met: true, reason: 'It did.' },
          { text: 'Open the green mug.', met: false, reason: 'It is a red one.' },
        ],
      },
    },
    'blocked',
    'unjudged',
    'missing',
    {
      outcome: 'failed',
      task: { video: undefined, persona: { user: 'Sample_One', level: 2, explicitInstruction: 'Buy oat milk.' } },
      episode: {
        retrievals: [{ afterStep: 0, query: 'usual milk', method: 'keywords', records: ['bought oat milk'] }],
      },
      verdict: { failureType: 'not used', scores: { intent: 0.5 } },
    },
    ...OWNERS.map(() => 'error' as const),
  ];
  const FRAME = Buffer.concat([PIXEL, Buffer.from('footage')]);
  let run: RunFolder;
  const report = () => run.path('allure-report');

  async function openTask(page: Page, id: number) {
    await page.getByText(new RegExp(`^#${id} `)).click();
    return page.frameLocator('iframe');
  }

  beforeAll(async () => {
    run = makeRun(tasks, { dataset: { size: 500 } });
    const results = resultsOf(run);
    const { task, attempt } = results[1]!;
    const frames = [1, 2].map((seconds) => ({ file: `frame-${seconds}.jpg`, seconds }));
    const clip = { file: 'clip.mp4', hash: '' };
    writeRecord(path.join(run.evidenceDir(task), 'evidence.json'), { formatVersion: 1, videoHash: '', clip, frames });
    for (const { file } of [clip, ...frames]) fs.writeFileSync(path.join(run.evidenceDir(task), file), FRAME);
    fs.writeFileSync(path.join(attempt.dir, 'look-1-1.jpg'), FRAME);
    for (const [index, owner] of OWNERS.entries()) results[6 + index]!.attempt.saveError('[site] It broke.', { owner });
    await ego2web(['report', run.dir]);
  });

  test('has the counts of the summary, and a category for each owner and failure type', async () => {
    const counts = { total: 11, passed: 1, failed: 3, broken: 6, unknown: 1 };
    expect(readJson(report(), 'widgets/statistic.json')).toMatchObject(counts);
    const { roots, nodes } = readJson(report(), 'widgets/categories.json');
    expect(Object.fromEntries(roots.map((id: string) => [nodes[id].name, nodes[id].statistic.total]))).toEqual({
      'Blocked by the site': 1,
      ...Object.fromEntries(OWNERS.map((owner) => [`Error of the ${owner}: not scored`, 1])),
      'Failed: coarse matching (model-labelled)': 1,
      'Failed: not used (model-labelled)': 1,
      'Missing: not finished': 1,
      'Unjudged: no readable verdict': 1,
    });
  });

  test('stores no picture twice', () => {
    const inodes = (dir: string) =>
      new Set(filesUnder(dir).flatMap((file) => (/\.(png|jpg|mp4)$/.test(file) ? fs.statSync(file).ino : [])));
    expect(inodes(report())).toEqual(new Set([...inodes(run.path('attempts')), ...inodes(run.path('evidence'))]));
  });

  test('shows a failure without a click, opens each step on its picture, and leads to the next failure', async () => {
    const outside = await withReport(report(), async (page) => {
      await page.setViewportSize({ width: 1280, height: 800 });
      await page.getByText('Ego2Web (a subset, partial)').waitFor();
      await page.getByText("covers only 11 of the dataset's 500 tasks").waitFor();
      const top = await openTask(page, 1);
      const [clue, screenshot] = [top.getByAltText('The video at 2 s').first(), top.getByAltText('after step 1')];
      const texts = ['Buy the mug. =cmd() | <script>', 'It costs $12.', '✗ Open the green mug.', 'It is a red one.'];
      await expect.poll(async () => (await page.locator('iframe').boundingBox())?.height).toBeGreaterThan(300);
      for (const shown of [clue, screenshot, ...texts.map((text) => top.getByText(text))]) {
        const { y, height } = (await shown.boundingBox())!;
        expect(y + height).toBeLessThan(760);
      }
      expect((await clue.boundingBox())!.y).toBe((await screenshot.boundingBox())!.y);
      const widths = await top.locator('img').evaluateAll((all) => all.map((each: any) => each.naturalWidth));
      expect(widths).toEqual(Array(6).fill(1));
      const enlarged = top.locator('.strip .large').filter({ visible: true });
      expect(await enlarged.count()).toBe(0);
      await top.locator('.strip span').first().hover();
      await expect.poll(() => enlarged.count()).toBe(1);

      const row = (title: string) => page.getByTestId('test-result-step').filter({ hasText: title }).first();
      for (const [title, duration] of [
        ['Look 1: watch', '700ms'],
        ['Step 1: click', '2s 500ms'],
      ] as const) {
        expect(await row(title).innerText()).toContain(duration);
        await row(title).getByTestId('test-result-step-arrow-button').click();
        await row(title).locator('img').waitFor();
      }
      await row('Verdict of').getByTestId('tree-leaf-status-failed').first().waitFor();
      expect(await page.evaluate('window.ran')).toBeUndefined();

      await page.getByTestId('test-result-nav-next').click();
      await top.getByText('Blocked (captcha) at https://shop.example/: Robot?').waitFor();
      await page.getByTestId('test-result-nav-next').click();
      for (const text of ['Buy oat milk.', 'bought oat milk', 'intent 0.5'])
        await top.getByText(text).first().waitFor();
    });
    expect(outside).toEqual([]);
  });

  test('fits a phone, and says what a missing task needs', async () => {
    await withReport(report(), async (page) => {
      await page.setViewportSize({ width: 390, height: 800 });
      expect(await page.locator('meta[name=viewport]').getAttribute('content')).toContain('width=device-width');
      await page.getByText('Categories').first().click();
      await page.getByText('Missing: not finished').click();
      await (await openTask(page, 4)).getByText('This task has not finished').waitFor();
      await page.goto('http://localhost/index.html');
      const { x, width } = (await (await openTask(page, 1)).getByAltText('after step 1').boundingBox())!;
      expect([width > 300, x + width <= 390]).toEqual([true, true]);
    });
  });

  test('holds no frame when the report is to have no footage', async () => {
    const out = scratch();
    await ego2web(['report', run.dir, '--no-footage', '--out', out]);
    expect(filesUnder(out).filter((file) => fs.readFileSync(file).includes(FRAME))).toEqual([]);
    const pictures = filesUnder(path.join(out, 'allure-report/data/attachments'));
    const { descriptionHtml } = allureResults(out).find(({ fullName }) => fullName === 'agent #1');
    const shown = [...descriptionHtml.matchAll(/src="(.*?)"/g)].map(([, src]) => path.join(out, 'allure-report', src));
    expect(shown).toHaveLength(1);
    expect(pictures).toContain(shown[0]);
  });
});
