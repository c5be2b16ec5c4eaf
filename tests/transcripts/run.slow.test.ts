import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { MASK } from '../../agents/browser/guards/passwords.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { pathOf, readTranscript } from '../../data/run/transcript/read.ts';
import { hashOf } from '../../util/names.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { episodeKey } from '../../reporters/summary/resultRow.ts';
import { CAPTION, longTaskFiles, SHOP } from '../bench/longTask.ts';
import { listen, sharedBrowser } from '../browser/support.ts';
import { filesHolding, filesUnder, isAgentCall, move } from '../support/benchmark.ts';
import { ego2web, scratch, userProject, type Env } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider, type Call, type Provider, type Reply } from '../support/provider/index.ts';
import { addedShare, picturesOf, piecesOf, textsOf } from './support.ts';

const [STEPS, PASSWORD] = [20, 'wombat-"42"-pass'];
const HOSTILE = '</pre><img src=x onerror="document.title=1"><script>document.title=1</script>';

const CONFIG = `
import fs from 'node:fs';
import { defineConfig } from '@playwright/test';
import { commandAgent, ego2webConfig, ego2webProject } from 'playwright-ego2web';
const killed = {
  name: 'killed',
  async run({ model }) {
    const isFirst = !fs.existsSync('started');
    fs.writeFileSync('started', '');
    await model.generate({ messages: [{ role: 'user', parts: [{ type: 'text', text: isFirst ? 'Before the kill.' : 'After it.' }] }] });
    if (isFirst) process.kill(process.pid, 'SIGKILL');
    return 'Done.';
  },
};
const script = 'console.error("Loading weights."); console.log(JSON.stringify({ type: "answer", text: "Done." }))';
const config = ego2webConfig();
export default defineConfig({
  ...config,
  reporter: [...config.reporter, ['blob']],
  projects: [
    ego2webProject('long', { model: '${DEFAULT_MODELS.openai}', perception: 'keyframes' }),
    ego2webProject('killed', { webAgent: killed, model: '${DEFAULT_MODELS.anthropic}', perception: 'captions' }),
    ego2webProject('command', { webAgent: commandAgent({ name: 'command', command: [process.execPath, '-e', script] }), perception: 'none' }),
  ],
});`;

const project = userProject({ ...longTaskFiles('1280x720', '00:10-00:20'), 'playwright.config.ts': CONFIG });
let [provider, env, hasStumbled]: [Provider, Env, boolean] = [undefined!, {}, false];
let closeSite: () => void;

function reply(call: Call): Reply | undefined {
  if (call.properties.includes('scene')) return { json: CAPTION };
  if (!isAgentCall(call)) return judgeReply(call);
  if (call.turn === 0) return move('type', { ref: /"Password".*?\[ref=(\w+)/.exec(call.text)![1], text: PASSWORD });
  if (call.turn === 2 && !hasStumbled) {
    hasStumbled = true;
    return { text: HOSTILE };
  }
  return call.turn < STEPS - 1 ? move('scroll_down') : move('answer', { text: 'Done.' });
}

const taskIn = (run: RunFolder) => run.plans()[0]!.tasks[0]!;
function transcriptOf(name: string, dir = project.run, ...inside: string[]) {
  const run = RunFolder.open(dir);
  return readTranscript(path.join(run.attempt(name, taskIn(run)).dir, ...inside));
}

beforeAll(async () => {
  const site = await listen({ '/': `<input type="password" aria-label="Password">${SHOP}` });
  closeSite = site.close;
  provider = await startProvider({ reply });
  const models = { EGO2WEB_JUDGE: DEFAULT_MODELS.openai, EGO2WEB_CAPTION_MODEL: DEFAULT_MODELS.anthropic };
  env = { ...provider.env, ...models, EGO2WEB_DATA: 'data', EGO2WEB_START_URL: site.origin };
  const { code, output } = await project.test(['--workers=2'], env);
  expect(provider.rejected).toEqual([]);
  expect(code, output).toBe(0);
});
afterAll(() => {
  closeSite();
  return provider.close();
});

test('each call that the provider got is kept, with the same words, pictures and tokens', () => {
  const earlier = transcriptOf('killed', project.run, 'restarts/001');
  const all = [...['long', 'killed', 'command'].map((name) => transcriptOf(name)), earlier];
  const masked = (words: string) =>
    words.replaceAll(PASSWORD, MASK).replaceAll(JSON.stringify(PASSWORD).slice(1, -1), MASK);
  const kept = all.flatMap(({ calls }) =>
    calls.map((call) =>
      hashOf([textsOf(piecesOf(call)), picturesOf(call).map(({ hash }) => hash), call.outcome!.usage]),
    ),
  );
  const received = provider.calls.map(({ system, texts, images, usage }) =>
    hashOf([[system, ...texts].filter(Boolean).map(masked), images.map(hashOf), usage]),
  );
  expect(kept.sort()).toEqual(received.sort());

  const run = new RunFolder(project.run);
  for (const transcript of all) {
    for (const picture of new Set(transcript.calls.flatMap(picturesOf))) {
      const stored = fs.readFileSync(pathOf(run, transcript, picture)!);
      expect(hashOf(stored) === picture.hash).toBe(!picture.reduced);
    }
  }
  expect(textsOf(piecesOf(earlier.calls.at(-1)!))).toEqual(['Before the kill.']);
  expect(earlier.calls.filter(({ purpose }) => purpose === 'video')).toHaveLength(36);
  expect(transcriptOf('command').log).toBe('Loading weights.\n');
});

test('no file holds the password that the model typed, or the key', async () => {
  expect(provider.calls.some(({ text }) => text.includes('wombat'))).toBe(true);
  for (const secret of ['wombat', env.OPENAI_API_KEY!]) expect(await filesHolding(project.dir, secret)).toEqual([]);
});

test('transcripts add at most a fifth to the run folder, keyframes and captions included', () => {
  const share = addedShare(project.run);
  console.log(`Transcripts add ${(100 * share).toFixed(1)}%.`);
  expect(share).toBeGreaterThan(0.01);
  expect(share).toBeLessThanOrEqual(0.2);
});

test('from file://, a step opens on what was sent and what came back, which is loaded only then', async () => {
  const page = await (await sharedBrowser()).newPage();
  const loaded: string[] = [];
  page.on('request', (request) => {
    if (request.url().endsWith('-transcript.js')) loaded.push(request.url());
  });
  const task = taskIn(RunFolder.open(project.run));
  const visit = (name: string) =>
    page.goto(
      `${pathToFileURL(path.join(project.run, 'report.html')).href}#episode-${episodeKey({ project: name, task, repeat: 0 })}`,
    );
  const open = async (fold: ReturnType<typeof page.locator>) => {
    await fold.locator('> summary').click();
    await fold.locator('> div > *').first().waitFor();
    return fold.textContent();
  };
  const titled = (title: string) => page.locator('.transcript', { has: page.locator('> summary', { hasText: title }) });
  const ofStep = (index: number) => page.locator('.steps > li').nth(index).locator('.transcript');

  await visit('long');
  await ofStep(1).waitFor();
  expect(loaded).toEqual([]);
  expect(await open(ofStep(1))).toMatch(new RegExp(`tokens in.*Came back.*${MASK}.*Sent.*Find the mug`, 's'));
  const screenshot = ofStep(1).locator('img').last();
  await screenshot.scrollIntoViewIfNeeded();
  await expect.poll(() => screenshot.evaluate((img: HTMLImageElement) => img.naturalWidth)).toBe(1280);
  expect(await open(ofStep(3))).toContain(HOSTILE);
  expect(await page.locator('article script, img[src=x]').count()).toBe(0);
  expect(await open(ofStep(STEPS))).toContain('"answer"');
  expect(await open(titled('Judge: ego2web'))).toContain('The right item is open.');
  expect(loaded).toHaveLength(1);

  await visit('killed');
  expect(await open(titled('earlier start 1'))).toMatch(/blue mug.*Before the kill/s);
  await visit('command');
  expect(await open(titled('standard error'))).toContain('Loading weights.');
});

test('blobs alone bring the transcripts and their pictures', async () => {
  const merged = path.join(scratch(), 'merged');
  const { code, output } = await project.playwright(
    ['merge-reports', '--reporter=playwright-ego2web/reporter', 'blob-report'],
    { EGO2WEB_RUN: merged },
  );
  expect(code, output).toBe(0);
  const keptIn = (dir: string) =>
    filesUnder(dir)
      .map((file) => [path.relative(dir, file), hashOf(fs.readFileSync(file))] as const)
      .filter(([name]) => /^pictures\/|\/transcript\//.test(name));
  expect(keptIn(merged)).toEqual(keptIn(project.run));
});

test('`ego2web judge` adds its calls beside the others', async () => {
  const [before, received] = [transcriptOf('command').calls, provider.calls.length];
  const args = ['judge', project.run, '--project', 'command', '--model', DEFAULT_MODELS.anthropic];
  const { code, output } = await ego2web(args, { env: provider.env });
  expect(code, output).toBe(0);
  const { calls } = transcriptOf('command');
  expect(calls.slice(0, before.length)).toEqual(before);
  expect(calls).toHaveLength(before.length + provider.calls.length - received);
  expect(calls.at(-1)!.judge).toMatchObject({ name: 'ego2web', model: DEFAULT_MODELS.anthropic });
});
