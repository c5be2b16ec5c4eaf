import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ffmpeg } from '../../data/video/ffmpeg.ts';
import { listen } from '../browser/support.ts';
import { allureResults, isAgentCall, move } from '../support/benchmark.ts';
import { ego2web, scratch, userProject, type Result } from '../support/commands.ts';
import { judgeReply, stageOf } from '../support/judgeReplies.ts';
import { startProvider, type Call, type Provider } from '../support/provider/index.ts';
import { withReport } from '../support/reportPage.ts';

// The video is red, then green, then blue. Two tasks differ only in what an agent must never learn.
const twin = { vid: 'colours', instruction: 'On Amazon, find the <b>mug</b> from the video.' };
const ROWS = [
  { ...twin, id: 0, domain: 'E-Commerce', visual_clues: '00:03-00:04' },
  { ...twin, id: 1, domain: 'Others', visual_clues: ['00:06-00:07'] },
];

async function colourVideo() {
  const file = path.join(scratch(), 'colours.mp4');
  const parts = ['red:d=2', 'lime:d=3', 'blue:d=3'].map((part, n) => `color=${part}:s=160x90:r=5[v${n}];`).join('');
  await ffmpeg(['-filter_complex', `${parts}[v0][v1][v2]concat=n=3`, '-metadata', 'location=+48.8584+002.2945/', file]);
  return readFileSync(file);
}

/** The colours of a picture or a video, in order, without repeats. */
async function coloursOf(media: Buffer) {
  const file = path.join(scratch(), media[0] === 0xff ? 'media.jpg' : 'media.mp4');
  writeFileSync(file, media);
  const { stdout } = await ffmpeg(['-i', file, '-vf', 'scale=1:1', '-f', 'rawvideo', '-pix_fmt', 'rgb24', '-']);
  const pixels = Array.from({ length: stdout.length / 3 }, (_, n) => [...stdout.subarray(3 * n, 3 * n + 3)]);
  const names = pixels.map((rgb) =>
    rgb.filter((value) => value > 128).length === 1 ? rgb.findIndex((value) => value > 128) : 3,
  );
  return [...new Set(names)].map((index) => ['red', 'green', 'blue', 'page'][index]).join(' ');
}

let provider: Provider;
let project: ReturnType<typeof userProject>;
let result: Result;
let site: Awaited<ReturnType<typeof listen>>;
const callsOf = (api: string, kind: (call: Call) => boolean) =>
  provider.calls.filter((call) => call.api === api && kind(call));
const isVerdictCall = (call: Call) => stageOf(call) === 'verdict';

beforeAll(async () => {
  site = await listen({ '/': '<title>Shop</title><a href="/mug">Green mug</a>', '/mug': '<h1>Green mug, $9</h1>' });
  provider = await startProvider({
    reply(call) {
      if (!isAgentCall(call)) return judgeReply(call, { pass: callsOf(call.api, isVerdictCall).length <= 1 });
      const ref = /link "Green mug" \[ref=(\w+)\]/.exec(call.text)?.[1];
      return ref ? move('click', { ref }) : move('answer', { text: 'It costs $9.' });
    },
  });
  const files = { 'data/ego2web.json': JSON.stringify(ROWS), 'data/ego2web_video/colours.mp4': await colourVideo() };
  project = userProject(files);
  const env = { EGO2WEB_DATA: 'data', EGO2WEB_START_URL: site.origin };
  result = await project.test(['--project=gemini', '--workers=1'], { ...env, ...provider.envFor.gemini });
  await project.test(['--project=gpt', '-g', '#0 '], { ...env, ...provider.envFor.openai });
});
afterAll(async () => {
  await provider.close();
  site.close();
});

test('runs, judges and reports each row', () => {
  expect(provider.rejected).toEqual([]);
  expect(result.code).toBe(1);
  expect(project.summary()).toMatchObject({
    formatVersion: 1,
    complete: true,
    agents: {
      gemini: { total: 2, passed: 1, failed: 1, successRate: 0.5, domains: { Others: { failed: 1 } } },
      gpt: { total: 1, passed: 1 },
    },
  });
  expect(result.output).toMatch(/✓ Use the shop\.[^]*✗ .*\n\s+It is another colour\./);
  // Both tasks are on one video, so the interval is that of one observation.
  expect(result.output).toMatch(/gemini\s+50\.0%\s+5\.5–94\.5/);
  expect(site.hits.filter((hit: string) => hit.includes('/mug'))).toHaveLength(3);
});

test('the agent gets the whole video, and the same requests whatever the span and domain', async () => {
  const [firstOfA, lastOfA, firstOfB, lastOfB] = callsOf('gemini', isAgentCall);
  expect(await coloursOf(firstOfA!.videos[0]!)).toBe('red green blue');
  expect(firstOfB!.body).toEqual(firstOfA!.body);
  expect(lastOfB!.body).toEqual(lastOfA!.body);
  const { images } = callsOf('openai', isAgentCall)[0]!;
  const ends = await Promise.all([images[0]!, images.at(-2)!].map(coloursOf));
  expect(ends).toEqual(['red', 'blue']);
});

test('the judge gets the clue span: as a clip on Gemini, as eight frames elsewhere', async () => {
  const clips = callsOf('gemini', isVerdictCall).map(({ videos }) => coloursOf(videos[0]!));
  expect(await Promise.all(clips)).toEqual(['green', 'blue']);
  const frames = await Promise.all(callsOf('openai', isVerdictCall)[0]!.images.map(coloursOf));
  expect(frames.filter((colour) => colour !== 'page')).toEqual(Array(8).fill('green'));
});

test('each video is uploaded once, without its location', () => {
  // The whole video and two clips, across two worker processes.
  expect(provider.uploads).toHaveLength(3);
  expect(readFileSync(path.join(project.dir, 'data/ego2web_video/colours.mp4')).includes('loci')).toBe(true);
  for (const video of provider.calls.flatMap(({ videos }) => videos)) expect(video.includes('loci')).toBe(false);
});

test('Allure groups by domain, shows the whole failure, and asks the network for nothing', async () => {
  const failed = allureResults(project.run).find(({ status }) => status === 'failed');
  expect(failed.labels).toContainEqual({ name: 'suite', value: 'Others' });
  expect((await ego2web(['report', project.run])).output).toContain('allure-report');
  const outside = await withReport(path.join(project.run, 'allure-report'), async (page) => {
    await page.getByText('#1 On Amazon, find the <b>mug</b>').first().click();
    await page.getByText('It is another colour.').first().waitFor();
    await page.frameLocator('iframe').getByAltText('The video at').first().waitFor();
    await page.getByText('Evidence: the clue span').click();
    for (const title of ['Evidence clip', 'Frame 8', 'Step 1: click link "Green mug"', 'Answer: It costs $9.']) {
      await page.getByText(title).first().waitFor();
    }
    await page.getByText('Failed: coarse matching (model-labelled)').first().waitFor({ state: 'attached' });
  });
  expect(outside).toEqual([]);
});

test("Playwright's HTML report shows the steps and their screenshots", async () => {
  await withReport(path.join(project.dir, 'playwright-report'), async (page) => {
    await page.getByText('#0 On Amazon').click();
    await page.getByText('Step 1: click link "Green mug"').first().waitFor();
    expect(await page.locator('img[src*="data/"]').count()).toBeGreaterThanOrEqual(10);
  });
});
