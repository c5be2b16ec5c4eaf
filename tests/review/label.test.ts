import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { loadDataset, SAMPLE_PATH, videoOf } from '../../data/dataset/index.ts';
import { readLabels } from '../../data/labels/store.ts';
import { saveEvidence } from '../../data/run/evidence.ts';
import { openVideo } from '../../data/video/video.ts';
import { ego2web, readJson, scratch } from '../support/commands.ts';
import { expectPage, useReviewPages } from '../support/reviewPage.ts';
import { makeRun, makeTask } from '../support/runs.ts';

const HOSTILE = '=cmd() | <script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">';
const open = useReviewPages();
process.env.EGO2WEB_CACHE = scratch();

test('from the first label to the agreement table, by keyboard', async () => {
  const truths = [true, true, false, false];
  const run = makeRun(
    (['passed', 'failed', 'failed', 'failed'] as const).map((outcome, id) => ({
      outcome,
      task: { instruction: `${HOSTILE} ${truths[id] ? 'right' : 'wrong'} ${id}` },
      episode: { answer: HOSTILE },
    })),
  );
  const { page, press, write, errors, stop } = await open(['label', run.dir, '--as', 'first']);
  for (const next of ['Episode 2', 'Episode 3', 'Episode 4', 'Done']) {
    const instruction = await page.locator('.instruction').textContent();
    expect(instruction).toContain(HOSTILE);
    await expectPage(page.locator('.answer')).toHaveText(HOSTILE);
    await write('n', `${HOSTILE} says f and s`);
    await press(instruction!.includes('right') ? 's' : 'f', next);
  }
  await expectPage(page.locator('main')).toContainText('Success: 2 · Failure: 2');
  await press('k', 'Episode 4');
  await expectPage(page.getByLabel('Note')).toHaveValue(`${HOSTILE} says f and s`);
  expect([await page.evaluate('window.hacked'), errors]).toEqual([undefined, []]);
  expect(await stop()).toMatchObject({ code: 0, output: expect.stringContaining('labelled: 4 of 4') });

  await ego2web(['report', run.dir, '--no-allure']);
  const { agreement } = readJson(run.dir, 'summary.json').agents.agent;
  expect(agreement).toMatchObject({ n: 4, rate: 0.75, kappa: 0.5, tp: 1, fp: 0, fn: 1, tn: 2 });
  expect(readFileSync(run.path('results.csv'), 'utf8')).not.toMatch(/(^|,)"?=cmd/m);
  await page.goto(pathToFileURL(run.path('report.html')).href);
  await expectPage(page.locator('table', { hasText: /kappa/i }).first()).toContainText('75.0');
  expect(await page.evaluate('window.hacked')).toBeUndefined();
});

test('the clue plays, the steps turn, and undo, a reload and a held key lose or invent nothing', async () => {
  const run = makeRun(['passed', 'failed', 'unjudged'], { steps: 3 });
  const sample = loadDataset(SAMPLE_PATH);
  const video = await openVideo(videoOf(sample, sample.tasks[0]!));
  for (const id of [0, 1, 2]) await saveEvidence(run, makeTask(id), video);
  const { page, heading, press, write } = await open(['label', run.dir, '--as', 'first']);
  const labels = () => readLabels([run]).map(({ success, note, source }) => [success, note, source]);

  await page.waitForFunction(() => document.querySelector('video')!.currentTime > 0);
  expect(await page.locator('video').evaluate((clip: HTMLVideoElement) => Math.round(clip.duration))).toBe(2);
  await expectPage(page.locator('.address')).toContainText('Page 2');
  await press('ArrowLeft');
  await expectPage(page.locator('.address')).toContainText('Page 1');
  await expectPage(page.locator('.shot img')).toHaveJSProperty('naturalWidth', 1);

  await write('n', 'close call');
  await press('j', 'Episode 2');
  await press('k', 'Episode 1');
  await press('s', 'Episode 2');
  await press('k', 'Episode 1');
  await press('f', 'Episode 2');
  expect(labels()).toEqual([[false, 'close call', 'random-order']]);
  await press('u', 'Episode 1');
  expect(labels()).toEqual([[true, 'close call', 'random-order']]);
  await press('u');
  await expectPage(page.locator('header')).toContainText('0 of 3');
  await expectPage(page.getByLabel('Note')).toHaveValue('close call');
  expect(labels()).toEqual([]);

  await page.keyboard.down('s');
  await expectPage(heading).toHaveText('Episode 2');
  await page.keyboard.down('s');
  await page.keyboard.up('s');
  await press('j', 'Episode 3');
  await page.reload();
  await expectPage(heading).toHaveText('Episode 2');
  expect(labels()).toHaveLength(1);
});

test('a failed save is shown, keeps the note and can be tried again', async () => {
  const run = makeRun(['passed', 'failed']);
  const { page, heading, press, write, stop } = await open(['label', run.dir, '--as', 'first']);
  writeFileSync(run.path('labels'), 'a file where the folder belongs');
  await write('n', 'worth keeping');
  await press('s');
  await expectPage(page.getByRole('alert')).toContainText('Not saved: episode 1');
  await expectPage(page.getByRole('alert')).not.toContainText(run.dir);
  await expectPage(heading).toHaveText('Episode 1');

  rmSync(run.path('labels'));
  await press('s', 'Episode 2');
  await expectPage(page.getByRole('alert')).toBeHidden();
  expect(readLabels([run])).toMatchObject([{ success: true, note: 'worth keeping' }]);

  await stop();
  await press('f');
  await expectPage(page.getByRole('alert')).toContainText('Not saved: episode 2. The server does not answer');
});

test('a persona episode shows the twin and the searches, and takes grades that fit its label', async () => {
  const persona = { user: 'u1', level: 2 as const, explicitInstruction: 'At Marketlark, find decaf tea.' };
  const retrievals = [{ afterStep: 0, query: 'tea', method: 'keyword', records: ['purchase | decaf chai'] }];
  const run = makeRun([{ outcome: 'passed', task: { persona, video: undefined }, episode: { retrievals } }]);
  const { page, press } = await open(['label', run.dir, '--as', 'first']);
  await expectPage(page.locator('.details')).toContainText(/find decaf tea.*purchase \| decaf chai/);
  await press('3 2 3 s');
  await expectPage(page.getByRole('alert')).toContainText('Success needs Fully');
  await press('f', 'Done');
  expect(readLabels([run])).toMatchObject([{ success: false, scores: { website: 1, preference: 0.5, intent: 1 } }]);
});

test('an episode with a video and a history shows its searches beside the clue, and asks for no grades', async () => {
  const retrievals = [
    { afterStep: 0, query: 'size, asks Zebra', method: 'keyword', records: ['purchase | tea, 250 g'] },
  ];
  const run = makeRun([{ outcome: 'passed', episode: { retrievals } }], { project: 'zebra' });
  const sample = loadDataset(SAMPLE_PATH);
  await saveEvidence(run, makeTask(0), await openVideo(videoOf(sample, sample.tasks[0]!)));
  const { page, press } = await open(['label', run.dir, '--as', 'first']);
  await expectPage(page.locator('section:has(video) + section')).toContainText(
    /size, asks \[name hidden\].*purchase \| tea, 250 g/,
  );
  await expectPage(page.locator('.rating')).toHaveCount(0);
  await press('s', 'Done');

  await ego2web(['report', run.dir, '--no-allure']);
  await page.goto(pathToFileURL(run.path('report.html')).href);
  await page.getByRole('link', { name: '#0' }).click();
  const searches = page.getByRole('dialog').locator('.card:has(video) + .card');
  await searches.getByText('size, asks Zebra').click();
  await expectPage(searches.getByText('purchase | tea, 250 g')).toBeVisible();
});
