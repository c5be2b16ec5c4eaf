import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { blindEpisode } from '../../review/label/blind.ts';
import { clockVideo, timesShown } from '../data/videos.ts';
import { episodesOf } from '../external/support.ts';
import { allureResults, filesUnder, isAgentCall, move } from '../support/benchmark.ts';
import { ego2web, scratch, userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider, type Call } from '../support/provider/index.ts';

// The video is a clock, so each picture tells its own time. Two keyframes, at 2.5 s and 7.5 s, miss the clue.
const ROW = { id: 0, vid: 'clock', instruction: 'Do task-0.', domain: 'Others', visual_clues: '00:04-00:06' };
const WATCH = { start: 4, end: 6 };
const ZOOM = { seconds: 5, x: 0.25, y: 0.25, width: 0.5, height: 0.5 };

const COMMAND = `
  const lines = require('node:readline').createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const ask = async (line) => (line && console.log(JSON.stringify(line)), JSON.parse((await lines.next()).value));
  (async () => {
    const { video, tools } = await ask();
    const { parts, stepsLeft } = await ask({ type: 'tool', name: 'watch', input: { start: 0, end: 2 } });
    const seen = [video.perception, tools.map(({ name }) => name), parts.filter(({ data }) => data).length, stepsLeft];
    console.log(JSON.stringify({ type: 'answer', text: JSON.stringify(seen) }));
  })();`;

const CONFIG = `
  import { defineConfig } from '@playwright/test';
  import { ActionError, commandAgent, ego2webConfig, ego2webProject, ego2webProjects } from 'playwright-ego2web';
  const own = { name: 'own', async run({ video, browser, tools }) {
    if (!video.watch) return JSON.stringify([video.zoom, tools]);
    const refused = await video.watch({ start: 11, end: 12 }).catch((error) => error instanceof ActionError);
    const frames = await video.watch(${JSON.stringify(WATCH)});
    await browser.act([{ type: 'wait', seconds: 0 }]);
    return JSON.stringify([refused, frames, await video.zoom(${JSON.stringify(ZOOM)})]);
  } };
  const command = commandAgent({ name: 'command', command: [process.execPath, 'command.cjs'] });
  const project = (name, webAgent, perception) => ego2webProject(name, { webAgent, perception, keyframes: 2 });
  export default defineConfig({ ...ego2webConfig(), projects: [
    ...ego2webProjects().filter(({ name }) => name.endsWith('-rewatch')),
    project('own', own, 'rewatch'),
    project('command', command, 'rewatch'),
    ...['keyframes', 'captions', 'none'].map((perception) => project(perception, own, perception)),
  ] });`;

const SHIPPED = ['gemini-rewatch', 'gpt-rewatch', 'claude-rewatch'];
const PROJECTS = [...SHIPPED, 'own', 'command', 'keyframes', 'captions', 'none'].map((name) => `--project=${name}`);

function reply(call: Call) {
  if (call.properties.includes('captions')) return { json: { captions: [] } };
  if (call.properties.includes('scene')) return { json: { scene: 'Grey.', objects: [] } };
  const looks = [move('watch', { text: JSON.stringify(WATCH) }), move('zoom', { text: JSON.stringify(ZOOM) })];
  return judgeReply(call) ?? looks[call.turn] ?? move('answer', { text: 'Grey.' });
}

describe('the rewatch perception', async () => {
  const provider = await startProvider({ reply, videoTokens: () => 12_000 });
  afterAll(() => provider.close());
  const project = userProject({
    'data/ego2web.json': JSON.stringify([ROW]),
    'data/ego2web_video/clock.mp4': fs.readFileSync(clockVideo('clock.mp4', '-crf', '1')),
    'playwright.config.ts': CONFIG,
    'command.cjs': COMMAND,
  });
  const env = { ...provider.env, EGO2WEB_DATA: 'data', EGO2WEB_CACHE: scratch(), EGO2WEB_JUDGE: 'openai/gpt-6.1-sol' };
  const episodeOf = (name: string) => episodesOf(project.run, name)[0];
  const picturesIn = (run: string) => filesUnder(path.join(run, 'attempts')).filter((file) => /look-.*jpg$/.test(file));

  beforeAll(async () => {
    const result = await project.test([...PROJECTS, '--workers=1'], env);
    expect(result.code, result.output).toBe(0);
    expect(provider.rejected).toEqual([]);
  });

  test.each(SHIPPED)('%s looks without a step, and its looks are recorded', (name) => {
    const { steps, looks, sawClue } = episodeOf(name);
    expect(steps).toHaveLength(1);
    expect(looks).toMatchObject([
      { tool: 'watch', ...WATCH, afterStep: 0, thought: 'Scripted.', pictures: { length: 8 } },
      { tool: 'zoom', ...ZOOM, pictures: [{ seconds: 5 }] },
    ]);
    expect(sawClue).toBe(true);
  });

  test('each keeps the view of its namesake, and is never told the clue span', () => {
    const views = SHIPPED.map((name) => project.summary().agents[name].provenance);
    expect(views).toMatchObject(
      ['video', 'keyframes', 'captions'].map((view) => ({ perception: 'rewatch', details: { view } })),
    );
    const first = provider.calls.filter((call) => isAgentCall(call) && call.turn === 0);
    expect(first).toHaveLength(3);
    for (const { text } of first) expect(text).not.toMatch(/0:04|0:06|clue/);
  });

  test("Gemini's cache of the video outlives the looks", () => {
    const calls = provider.calls.filter((call) => isAgentCall(call) && call.api === 'gemini');
    expect(calls.map(({ usage }) => usage!.cachedInputTokens >= 12_000)).toEqual([true, true, true]);
  });

  test("a user's own agent gets the frames of its span, and they are recorded between its steps", () => {
    const { answer, looks } = episodeOf('own');
    const [refused, frames, zoomed] = JSON.parse(answer);
    expect(refused).toBe(true);
    const times = [4.1, 4.3, 4.6, 4.8, 5.1, 5.3, 5.6, 5.8, 5].map((time) => expect.closeTo(time, 0.8));
    expect([...frames, zoomed].flatMap((frame) => timesShown(frame.path))).toEqual(times);
    expect(looks.map(({ afterStep }: { afterStep: number }) => afterStep)).toEqual([0, 1]);
    const { steps } = allureResults(project.run).find((result) => JSON.stringify(result).includes('Step 1: wait'));
    expect(JSON.stringify(steps)).toMatch(/Step 0.*Look 1: watch.*Step 1.*Look 2: zoom/);
    expect(JSON.stringify(steps)).toContain('Look 1.8, at 5.88 s');
    const pages = filesUnder(path.join(project.run, 'report')).map((file) => fs.readFileSync(file, 'utf8'));
    expect(pages.filter((page) => /step-000.*look-1-8\.jpg.*step-001.*look-2-1\.jpg/.test(page))).toHaveLength(1);
  });

  test('a command calls the tools, which exist under no other perception', () => {
    expect(JSON.parse(episodeOf('command').answer)).toEqual(['rewatch', ['watch', 'zoom'], 8, 40]);
    for (const name of ['keyframes', 'captions', 'none']) {
      expect(episodeOf(name).answer).toBe('[null,[]]');
      expect(episodeOf(name).looks).toBeUndefined();
    }
  });

  test('the score is split by whether the clue was seen, and unknown is not no', () => {
    const { agents } = project.summary();
    const groups = ['own', 'command', 'keyframes', 'none', 'captions'].map((name) => agents[name].byClue);
    const one = { total: 1, passed: 1 };
    expect(groups).toMatchObject([{ seen: one }, { unseen: one }, { unseen: one }, { unseen: one }, undefined]);
    const table = /Saw the clue[^]*?\n\n/.exec(fs.readFileSync(`${project.run}/summary.md`, 'utf8'))![0];
    expect(table.match(/^\| \w+ \| \w+/gm)).toEqual(['| command | no', '| keyframes | no']);
  });

  test('a person who labels blind sees no trace of a look', () => {
    expect(JSON.stringify(blindEpisode('key', episodeOf('gpt-rewatch'), []))).not.toMatch(/watch|zoom|look|sawClue/);
  });

  test('a report without footage holds no picture but the screenshots, in Allure and the transcripts too', async () => {
    const out = path.join(project.dir, 'shared');
    const report = await ego2web(['report', project.run, '--no-footage', '--out', out]);
    expect([report.code, report.output]).toEqual([0, expect.stringContaining('allure-report')]);
    const read = (file: string) => fs.readFileSync(file, 'latin1');
    const screenshots = new Set(
      filesUnder(project.run)
        .filter((file) => /step-\d+\.jpg$/.test(file))
        .map(read),
    );
    const unpacked = (text: string) =>
      text.replace(/H4sI[\w+/=]+/g, (data) => gunzipSync(Buffer.from(data, 'base64')).toString('latin1'));
    // How a JPEG and an MP4 start, as bytes and in base64.
    const starts = [
      '\xff\xd8\xff\xe0',
      '\xff\xd8\xff\xfe',
      '\xff\xd8\xff\xdb',
      'ftypisom',
      '/9j/4A',
      '/9j//g',
      'GZ0eXBpc29t',
    ];
    const withMedia = (dir: string) =>
      filesUnder(dir).filter((file) => {
        const content = unpacked(read(file));
        return !screenshots.has(content) && starts.some((start) => content.includes(start));
      });
    const folders = withMedia(project.run).map((file) => path.relative(project.run, file).split(path.sep)[0]);
    expect(folders).toEqual(expect.arrayContaining(['allure-results', 'attempts', 'evidence', 'pictures']));
    expect(withMedia(out)).toEqual([]);
    expect(filesUnder(out).filter((file) => file.endsWith('-transcript.js'))).not.toEqual([]);
    expect(read(path.join(out, 'summary.json'))).toBe(read(path.join(project.run, 'summary.json')));
  });

  test('a resume makes damaged evidence again, and its blob carries the looks', async () => {
    const evidence = filesUnder(path.join(project.run, 'evidence')).filter((file) => !file.endsWith('.json'));
    const whole = evidence.map((file) => fs.readFileSync(file));
    for (const file of [...evidence, ...filesUnder(path.join(env.EGO2WEB_CACHE, 'videos'))]) fs.truncateSync(file);
    const calls = provider.calls.length;
    const resumed = await project.test(['--project=own', '--reporter=blob,playwright-ego2web/reporter'], env);
    expect(resumed.code, resumed.output).toBe(0);
    expect(provider.calls).toHaveLength(calls);
    expect(evidence.map((file) => fs.readFileSync(file))).toEqual(whole);

    const merged = path.join(project.dir, 'merged');
    await project.playwright(['merge-reports', '--reporter=playwright-ego2web/reporter', 'blob-report'], {
      EGO2WEB_RUN: merged,
    });
    expect(picturesIn(merged)).toHaveLength(9);
    await ego2web(['report', project.run, '--out', 'copied'], { cwd: project.dir });
    expect(picturesIn(path.join(project.dir, 'copied'))).toHaveLength(picturesIn(project.run).length);
  });
});
