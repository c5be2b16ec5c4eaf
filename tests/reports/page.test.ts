import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium, expect as baseExpect, type Browser } from '@playwright/test';
import { afterAll, beforeAll, test, vi } from 'vitest';
import { findChromium } from '../../agents/browser/chromium.ts';
import { loadDataset, SAMPLE_PATH, videoOf } from '../../data/dataset/index.ts';
import { saveEvidence } from '../../data/run/evidence.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { openVideo } from '../../data/video/video.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { scratch } from '../support/commands.ts';
import { makeRun, makeTask } from '../support/runs.ts';
import { HOSTILE, label } from './support.ts';

const expect = baseExpect.configure({ timeout: 60_000 });

let browser: Browser;
beforeAll(async () => {
  vi.stubEnv('EGO2WEB_CACHE', scratch());
  browser = await chromium.launch({ executablePath: findChromium() });
});
afterAll(() => browser.close());

async function open(run: RunFolder, out = run.dir) {
  await writeReports([run], out);
  if (out !== run.dir) fs.rmSync(run.dir, { recursive: true });
  const page = await browser.newPage();
  const requests: string[] = [];
  const problems: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  await page.goto(pathToFileURL(path.join(out, 'report.html')).href);
  return {
    page,
    requests,
    problems,
    rows: page.locator('#task-list tbody tr:visible'),
    episode: page.getByRole('dialog'),
  };
}

test('an episode shows all its evidence from a merged folder alone, with no network', async () => {
  const run = makeRun([
    {
      outcome: 'failed',
      episode: {
        retrievals: [{ afterStep: 0, query: 'favourite tea', method: 'keywords', records: ['bought sencha'] }],
      },
      verdict: {
        keyPoints: [{ text: 'The mug is red', met: false, reason: 'It is blue.' }],
        failureType: 'coarse matching',
        scores: { preference: 0.5 },
      },
      others: [{ judge: { name: 'mine' }, outcome: 'passed', reasoning: 'Close enough.' }],
    },
  ]);
  const sample = loadDataset(SAMPLE_PATH);
  await saveEvidence(run, makeTask(0), await openVideo(videoOf(sample, sample.tasks[0]!)));
  label(run, [false], { note: 'Wrong colour.' });
  const { page, episode, requests, problems } = await open(run, path.join(scratch(), 'a folder #1'));
  await expect(page.locator('#scores')).toContainText(/Success by domain[^]*Model-labelled[^]*Success by site/);
  await expect(page.locator('#paper')).toContainText('other models and other prompts');

  await page.getByRole('link', { name: '#0' }).click();
  const shown = ['It costs $12.', 'It is blue.', 'coarse matching (model-labelled)', 'preference', 'Close enough.'];
  for (const text of [...shown, 'Wrong colour.', 'favourite tea', 'bought sencha', 'Clicked link "Result 1"']) {
    await expect(episode).toContainText(text);
  }
  const loaded = () =>
    episode
      .locator('img')
      .evaluateAll((images: HTMLImageElement[]) => images.filter((image) => image.naturalWidth > 0).length);
  await expect.poll(loaded).toBe(8 + 2);
  await expect
    .poll(() => episode.locator('video').evaluate((video: HTMLVideoElement) => video.duration))
    .toBeCloseTo(2, 0);
  expect(requests.filter((url) => !/^(file|data):/.test(url))).toEqual([]);
  expect(problems).toEqual([]);
});

test('the list filters, leads to each disagreement, and keeps its place in the address', async () => {
  const run = makeRun(['passed', 'failed', 'passed', 'failed', 'error']);
  label(run, [false, false, true, true]);
  const { page, rows, episode } = await open(run);
  await page.getByLabel('outcome').selectOption('failed');
  await expect(rows).toHaveText([/#1/, /#3/]);
  await page.getByLabel('Search tasks').fill('ITEM maps');
  await expect(rows).toHaveText([/#3/]);

  await page.getByRole('link', { name: '2 episodes where judge and people disagree' }).click();
  await expect(rows).toHaveText([/#0/, /#3/]);
  await rows.first().getByText('Find item 0').click();
  await expect(episode).toContainText('Find item 0');
  await page.keyboard.press('ArrowRight');
  await expect(episode).toContainText(/2 of 2[^]*Find item 3/);
  await page.reload();
  await expect(episode).toContainText('Find item 3');
  await page.keyboard.press('Escape');
  await expect(page).toHaveURL(/report\.html$/);
  await page.getByRole('link', { name: '#4' }).click();
  await expect(episode).toContainText('The provider answered 500.');
});

test('foreign text stays text in the list and the episode', async () => {
  const step = {
    index: 0,
    action: HOSTILE,
    thought: HOSTILE,
    notices: [HOSTILE],
    url: 'javascript:window.ran=1',
    title: HOSTILE,
  };
  const task = { instruction: HOSTILE, domain: HOSTILE, sites: [HOSTILE, 'constructor'] };
  const attempt = {
    task,
    episode: { answer: HOSTILE, steps: [step] },
    verdict: { reasoning: HOSTILE, failureType: HOSTILE },
  };
  const run = makeRun([{ outcome: 'failed', ...attempt }], {
    project: HOSTILE,
    dataset: { name: `</title>${HOSTILE}` },
  });
  label(run, [true], { annotator: HOSTILE, note: HOSTILE });
  const { page, episode, problems } = await open(run);
  await page.getByRole('link', { name: '#0' }).click();
  await expect(episode.locator('.prose')).toHaveText([HOSTILE, HOSTILE, HOSTILE, HOSTILE]);
  await expect(page.locator('img, [href^=javascript]')).toHaveCount(0);
  await expect(page.locator('script')).toHaveCount(1);
  expect([await page.evaluate('window.ran'), problems]).toEqual([undefined, []]);
});

test('500 tasks of 30 steps open as one small file, and an episode loads only when asked for', async () => {
  const steps = Array.from({ length: 30 }, (_, index) => {
    return {
      index,
      action: 'Scrolled down',
      notices: [],
      url: 'https://shop.example/',
      title: 'Shop',
      screenshot: `${index}.jpg`,
    };
  });
  const run = makeRun(Array(500).fill({ outcome: 'passed', episode: { steps } }), { screenshot: null });
  const { page, rows, episode, requests } = await open(run);
  await expect(rows).toHaveCount(50);
  expect(fs.statSync(run.path('report.html')).size).toBeLessThan(400_000);
  expect(requests).toHaveLength(1);
  await page.getByRole('button', { name: 'Show more' }).click();
  await page.getByRole('link', { name: '#99' }).click();
  await expect(episode.locator('.steps > li')).toHaveCount(30);
  expect(requests.filter((url) => url.endsWith('.js'))).toHaveLength(1);
  expect(requests.filter((url) => url.endsWith('.jpg')).length).toBeLessThan(20);
});
