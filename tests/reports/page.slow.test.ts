import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium, expect as baseExpect, type Browser } from '@playwright/test';
import { afterAll, beforeAll, test, vi } from 'vitest';
import { findChromium } from '../../agents/browser/chromium.ts';
import { loadDataset, SAMPLE_PATH, videoOf } from '../../data/tasks/dataset/index.ts';
import { saveEvidence } from '../../data/run/evidence.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { writeRecord } from '../../util/files.ts';
import { openVideo } from '../../data/video/video.ts';
import { copyWithoutFootage } from '../../reporters/merge/withoutFootage.ts';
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
  await expect(page.locator('#scores')).toContainText(/Success by domain[^]*Success by site[^]*Model-labelled/);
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
  await expect(page).toHaveURL(/#tasks$/);
  await page.getByRole('button', { name: 'Clear' }).click();
  await page.getByRole('link', { name: '#4' }).click();
  await expect(episode).toContainText('The provider answered 500.');
});

test('the filter and the open episode survive a reload, Back and a shared link', async () => {
  const run = makeRun(['passed', 'failed', 'failed', 'failed']);
  label(run, [false]);
  const { page, rows, episode, problems } = await open(run);
  const start = page.url();
  await page.getByLabel('outcome').selectOption('failed');
  await expect(rows).toHaveText([/#1/, /#2/, /#3/]);
  await page.getByLabel('Search tasks').pressSequentially('find item ');
  // `page.url()` learns of the last key's address a moment later.
  const filtered = await page.evaluate(() => location.href);
  await page.getByRole('link', { name: '#2' }).click();
  await page.reload();
  await expect(episode).toContainText(/2 of 3[^]*Find item 2/);

  const theirs = await browser.newPage();
  await theirs.goto(page.url());
  await expect(theirs.getByRole('dialog')).toContainText(/2 of 3[^]*Find item 2/);
  await theirs.getByRole('button', { name: 'Close' }).click();
  await expect(theirs).toHaveURL(filtered);
  await expect(theirs.getByRole('link', { name: '#2' })).toBeInViewport();
  await expect(theirs.getByLabel('Search tasks')).toHaveValue('find item ');

  await page.goBack();
  await expect(episode).toBeHidden();
  await page.getByRole('link', { name: '1 disagreement' }).click();
  await expect(rows).toHaveText([/#0/]);
  // Closing an episode leaves nothing in the history, so one Back undoes the link.
  await rows.first().getByText('Find item 0').click();
  await page.getByRole('button', { name: 'Close' }).dblclick({ force: true });
  await expect(episode).toBeHidden();
  await page.goBack();
  await expect(page).toHaveURL(filtered);
  await expect(rows).toHaveCount(3);
  await expect(page.getByLabel('outcome')).toHaveValue('failed');

  await page.goto(`${start}?outcome=error&agent=gone`);
  await expect(rows).toHaveCount(0);
  await expect(page.getByRole('combobox', { name: 'agent' })).toHaveValue('gone');
  await page.getByRole('button', { name: 'Clear' }).click();
  await expect(rows).toHaveCount(4);
  expect(problems).toEqual([]);
});

test('a link of version 0.1.0 opens its episode', async () => {
  const { page, episode } = await open(makeRun(['passed', 'failed']));
  const start = page.url();
  await page.goto('about:blank');
  await page.goto(`${start}#episode-336eb9c557f8b97f`);
  await expect(episode).toContainText('Find item 1');
  await page.keyboard.press('Escape');
  await expect(page).toHaveURL(start);
});

const SECOND = { name: 'second', model: 'a/b&c' };

/** Two agents, two judges, the goal check and labels on the first agent's episodes. */
function judgedTwice() {
  const attempt = (outcome: 'passed' | 'failed', second: typeof outcome, goal: typeof outcome) => ({
    outcome,
    others: [
      { judge: SECOND, outcome: second },
      { judge: { name: 'goal' }, outcome: goal },
    ],
  });
  const attempts = [
    attempt('passed', 'passed', 'failed'),
    attempt('passed', 'failed', 'passed'),
    attempt('failed', 'passed', 'passed'),
    attempt('failed', 'passed', 'failed'),
  ];
  const run = makeRun(attempts);
  label(run, [true, false, false, false]);
  return makeRun(attempts, { dir: run.dir, project: 'another-agent-with-a-long-name' });
}

test("each cell of a judge's matrix opens its episodes, and the page says which judge decides", async () => {
  const { page, rows } = await open(judgedTwice());
  const matrix = (title: string) =>
    page.locator('.card', { has: page.getByRole('heading', { name: title, exact: true }) });
  const [first, second] = [matrix('ego2web (openai/judge-model) and people'), matrix('second (a/b&c) and people')];
  await expect(first).toContainText('decides the score');
  await expect(second).toContainText('does not change the score');
  await first.getByRole('link', { name: 'disagreement' }).click();
  await expect(rows).toHaveText([/#1/]);
  await second.getByRole('link', { name: 'disagreement' }).click();
  await expect(rows).toHaveText([/#2/, /#3/]);
  await matrix('second (a/b&c) and the goal check, on agent').locator('td.differs').last().click();
  await expect(rows).toHaveText([/#1/]);

  const cells = await page.locator('.confusion a').all();
  expect(cells.length).toBeGreaterThan(15);
  for (const cell of cells) {
    await cell.dispatchEvent('click');
    expect(await rows.count()).toBe(Number(await cell.textContent()));
  }
  const titles = await page.locator('h3').allTextContents();
  expect(titles).toEqual([...new Set(titles)]);
});

test('at 390 px nothing is cut off, and every agent and outcome shows', async () => {
  const { page, rows, episode } = await open(judgedTwice());
  await page.setViewportSize({ width: 390, height: 800 });
  const cutOff = (within: string) =>
    page
      .locator(`${within} :is(td, th, .pill, select, button, h2, a):visible`)
      .evaluateAll((elements) =>
        elements.filter((each) => each.getBoundingClientRect().right > innerWidth).map((each) => each.textContent),
      );
  await expect(rows.locator('.pill:visible')).toHaveCount(8);
  await expect(page.locator('.bars').first().locator('.reading:visible')).toHaveCount(8);
  expect(await cutOff('body')).toEqual([]);
  await rows.first().getByRole('link').click();
  await expect(episode).toContainText('Find item 0');
  expect(await cutOff('dialog')).toEqual([]);
});

test("the exam's report shows each judge's mistakes by kind, and no agent's score", async () => {
  const passedBySecond = { others: [{ judge: SECOND, outcome: 'passed' as const }] };
  const run = makeRun([{ outcome: 'passed', ...passedBySecond }, { outcome: 'failed', ...passedBySecond }, 'failed'], {
    setup: { judge: { name: 'goal' } },
  });
  const kinds = { 0: 'direct', 1: 'look-alike', 2: 'wrong-size' };
  writeRecord(run.path('exam.json'), { formatVersion: 1, seed: 1, edition: 'e', kinds });
  const { page, rows } = await open(run);
  await expect(page.locator('#scores')).toContainText(/a part of the 3 episodes[^]*look-alike\s*1\/1[^]*direct\s*0\/1/);
  await expect(page.locator('.leaderboard, #paper')).toHaveCount(0);
  await page.getByRole('link', { name: 'look-alike' }).click();
  await expect(rows).toHaveText([/#1/]);
});

test('a report without footage opens whole after it is moved', async () => {
  const pictures = [{ seconds: 1, file: 'look-1-1.jpg' }];
  const run = makeRun([
    { outcome: 'failed', episode: { looks: [{ tool: 'watch', start: 0, end: 2, afterStep: 0, pictures }] } },
  ]);
  const [copy, moved] = [new RunFolder(scratch()), path.join(scratch(), 'moved')];
  copyWithoutFootage([run], copy);
  const { page, episode, problems } = await open(copy);
  fs.rmSync(run.dir, { recursive: true });
  fs.renameSync(copy.dir, moved);
  await page.goto(pathToFileURL(path.join(moved, 'report.html')).href);
  await page.getByRole('link', { name: '#0' }).click();
  await expect(episode.getByText('The footage is not in this folder.')).toHaveCount(2);
  await expect(episode.locator('img')).toHaveCount(2);
  await expect(episode.locator('img').last()).toHaveJSProperty('naturalWidth', 1);
  expect(problems).toEqual([]);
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
  await expect(page.locator('script:not([type=module])')).toHaveCount(0);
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
