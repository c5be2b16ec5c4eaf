import { existsSync, readdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { frozenProject, smallDatasets } from '../formats/frozen.ts';
import { configOf, releasedProject, scriptedProvider, startShop } from './support.ts';

const judging = (outcome: string) =>
  `judge: { name: 'fixed', usesModel: false, judge: async () => ({ outcome: '${outcome}', reasoning: '' }) }`;
const projectOf = (projects: string, run = "{ data: 'data' }") =>
  releasedProject({ ...smallDatasets(), ...configOf(projects, run) });

test("the browser's permissions, the cache and a history kept elsewhere come from their variables", async () => {
  const shop = await startShop();
  onTestFinished(shop.close);
  const project = projectOf(`
    released.ego2webProject('buyer', { ${judging('passed')}, webAgent: { name: 'buyer', async run({ page }) {
      await page.goto('${shop.url}');
      await page.getByRole('button').click();
      return page.title();
    } } }),
    released.persona2webProject('reader', { ${judging('passed')}, embeddings: 'none',
      webAgent: { name: 'reader', run: async ({ history }) => (await history.search('soup')).join() } })`);
  renameSync(path.join(project.dir, 'users/histories'), path.join(project.dir, 'elsewhere'));
  const { code, output } = await project.test(['--project=*', '--grep=task-0|@level-2', '--workers=1'], {
    EGO2WEB_ALLOWED_HOSTS: 'localhost,127.0.0.1',
    EGO2WEB_ALLOW_PURCHASES: '1',
    EGO2WEB_CACHE: 'my-cache',
    PERSONA2WEB_DATA: 'users',
    PERSONA2WEB_HISTORIES: 'elsewhere',
  });
  expect(code, output).toBe(0);
  expect(project.records('buyer', 'episode.json')).toMatchObject([{ answer: 'Ordered' }]);
  expect(project.records('reader', 'episode.json')[0].answer).toContain('lentil soup');
  expect(readdirSync(path.join(project.dir, 'my-cache'))).not.toEqual([]);
});

const SPENDER = `${judging('passed')}, prices: { 'acme/*': { input: 1, output: 1 } }, webAgent: { name: 'spender',
  async run({ reportUsage }) {
    for (let call = 0; call < 5; call++)
      reportUsage('acme/a', { inputTokens: 1e6, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 0 });
    return 'Spent.';
  } }`;

test.each([
  ['maxUsd', 'maxUsd: 2', {}, { passed: 0, missing: 2 }],
  ['EGO2WEB_MAX_USD', '', { EGO2WEB_MAX_USD: '2' }, { passed: 0, missing: 2 }],
  ['maxTaskUsd', 'maxTaskUsd: 2', {}, { passed: 2, endedByLimit: 2 }],
])('%s stops the spending', async (_, option, env, score) => {
  const project = projectOf(`released.ego2webProject('mine', { ${SPENDER}, ${option} })`);
  await project.test(['--workers=1'], env);
  expect(project.summary().agents.mine).toMatchObject(score);
});

test('minSuccess decides the exit code, and its variable wins', async () => {
  const failing = `released.ego2webProject('mine', { ${judging('failed')}, webAgent: { name: 'idle', async run() {} } })`;
  const project = projectOf(failing, "{ data: 'data', minSuccess: 0 }");
  expect(await project.test(['--grep=task-0'])).toMatchObject({ code: 0 });
  expect(await project.test(['--grep=task-0'], { EGO2WEB_MIN_SUCCESS: '0.5' })).toMatchObject({ code: 1 });
});

test('EGO2WEB_UNVERIFIED adds the drafts that await review', async () => {
  const env = { EGO2WEB_DATA: 'tasks', EGO2WEB_UNVERIFIED: '1' };
  const { output } = await frozenProject('authored').test(['--list', '--project=gemini'], env);
  expect(output).toMatch(/On Walmart[^]*On Wikipedia/);
});

test("each provider's key and address reach it", async () => {
  const provider = await scriptedProvider();
  const { GEMINI_API_KEY, ...others } = provider.env;
  const env = { ...others, GOOGLE_API_KEY: GEMINI_API_KEY, EGO2WEB_DATA: 'data' };
  const { code, output } = await projectOf('').ego2web(['doctor'], env);
  expect(code, output).toBe(0);
  expect([...new Set(provider.calls.map(({ api }) => api))].toSorted()).toEqual([
    'anthropic',
    'gemini',
    'local',
    'openai',
  ]);
});

test("the machine's programs and a model's time limit and retries come from their variables", async () => {
  let tries = 0;
  const provider = await scriptedProvider({ reply: () => (tries++, { hang: true }) });
  const project = projectOf('');
  const [browser, ffmpeg] = [path.join(project.dir, 'no-browser'), path.join(project.dir, 'no-ffmpeg')];
  expect(existsSync(browser)).toBe(false);
  const { code, output } = await project.ego2web(['doctor'], {
    ...provider.envFor.openai,
    EGO2WEB_CHROMIUM: browser,
    EGO2WEB_FFMPEG: ffmpeg,
    EGO2WEB_MODEL_TIMEOUT: '2',
    EGO2WEB_MODEL_RETRIES: '1',
  });
  expect({ code, tries }).toEqual({ code: 1, tries: 2 });
  for (const named of ['no-browser', 'no-ffmpeg', 'EGO2WEB_MODEL_TIMEOUT']) expect(output).toContain(named);
});
