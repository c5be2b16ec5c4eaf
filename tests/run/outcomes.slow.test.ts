import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { listen } from '../browser/support.ts';
import {
  allureResults,
  configWith,
  datasetFiles,
  filesHolding,
  filesUnder,
  rows,
  taskOf,
} from '../support/benchmark.ts';
import { readJson, userProject, type Result } from '../support/commands.ts';
import { judgeReply, stageOf } from '../support/judgeReplies.ts';
import { startProvider, type Provider } from '../support/provider/index.ts';

const [KEY, PASSWORD, COOKIE] = ['marker-key-5f1e9c7a40b2', 'marker-password-77c1', 'marker-cookie-03be'];
const LOGIN = { cookies: [{ name: 'login', value: COOKIE, domain: '127.0.0.1', path: '/' }] };
const [UNREADABLE, KEY_POINTS, SWALLOWED, RATE_LIMITED, WALLED, ENDLESS, EXCLUDED] = [0, 1, 2, 3, 4, 5, 6];

const agent = `const webAgent = { name: 'scripted', async run({ instruction, model, browser, page }) {
  const messages = [{ role: 'user', parts: [{ type: 'text', text: instruction }] }];
  if (instruction.includes('task-${SWALLOWED}')) return model.generate({ messages }).then(() => 'Done.', () => 'I gave up.');
  if (instruction.includes('task-${RATE_LIMITED}')) {
    await browser.act({ type: 'navigate', url: process.env.SITE + '/once' });
    await model.generate({ messages });
  }
  if (instruction.includes('task-${WALLED}')) await browser.act({ type: 'navigate', url: process.env.SITE + '/wall' });
  if (instruction.includes('task-${ENDLESS}')) {
    await page.getByLabel('Password').fill(process.env.TYPED);
    await new Promise(() => {});
  }
  return 'Done.';
} };`;

const spec = `
  import { mergeExpects, mergeTests, test as base, expect as baseExpect } from '@playwright/test';
  import { ego2webTasks, expect as ours, test as ego2web } from 'playwright-ego2web';
  const test = mergeTests(base.extend({ mine: 1 }), ego2web);
  const expect = mergeExpects(baseExpect, ours);
  for (const task of ego2webTasks()) {
    test(task.title, task.details, async ({ agent, video, mine }) => {
      const episode = await agent.run(task.instruction, video);
      if (task.id === '${UNREADABLE}') await expect(episode).not.toPassEgo2WebJudge();
      else if (task.id === '${KEY_POINTS}') await expect(episode).toMeetKeyPoints(['The mug is green.']);
      else await expect(episode).toPassEgo2WebJudge();
    });
  }`;

let provider: Provider;
let project: ReturnType<typeof userProject>;
let result: Result;
let site: Awaited<ReturnType<typeof listen>>;
const agentCalls = (task: number) => provider.calls.filter((call) => !call.schema && taskOf(call) === task);
const allureOf = (task: number) => allureResults(project.run).find(({ name }) => name.startsWith(`#${task} `));
const episodeOf = (task: number) =>
  readJson(filesUnder(project.run).find((file) => new RegExp(`/${task}-\\w+/episode.json`).test(file))!);

beforeAll(async () => {
  const wall = '<title>Just a moment...</title><h1>Verify you are human</h1><div class="g-recaptcha">CAPTCHA</div>';
  site = await listen({
    '/': `<p>${'A long page is no login wall. '.repeat(60)}<input type=password aria-label=Password>`,
    '/once': 'Once',
    '/wall': wall,
  });
  provider = await startProvider({
    keys: [KEY],
    reply(call) {
      const task = taskOf(call);
      if (call.schema) {
        if (task === UNREADABLE && stageOf(call) === 'verdict') return { text: 'Hard to say.' };
        return judgeReply(call, { pass: task !== WALLED && task !== ENDLESS });
      }
      if (task === SWALLOWED) return { error: { status: 400, message: `Something broke for ${KEY}.` } };
      // Together these waits are longer than the agent's time.
      return agentCalls(task).length <= 2 ? { error: { status: 429, retryAfter: 6 } } : { text: 'Go on.' };
    },
  });
  const taskRows = rows(7).map((row) => (row.id === EXCLUDED ? { ...row, excluded: 'The shop closed.' } : row));
  project = userProject({
    ...datasetFiles(taskRows),
    'playwright.config.ts': configWith(
      `ego2webProject('mine', { webAgent, model: 'auto', perception: 'none', storageState: JSON.parse(process.env.LOGIN) })`,
      agent,
    ),
    'tests/ego2web.spec.ts': spec,
  });
  result = await project.test(['--add-reporter=blob'], {
    ...provider.envFor.openai,
    SITE: site.origin,
    TYPED: PASSWORD,
    LOGIN: JSON.stringify(LOGIN),
    EGO2WEB_DATA: 'data',
    EGO2WEB_START_URL: site.origin,
    EGO2WEB_MAX_SECONDS: '10',
    EGO2WEB_MIN_SUCCESS: '0',
  });
});
afterAll(async () => {
  await provider.close();
  site.close();
});

test("errors and unjudged tasks are never the agent's failures, and no threshold excuses them", () => {
  const counts = { total: 6, passed: 2, failed: 1, blocked: 1, error: 1, unjudged: 1, missing: 0, successRate: 0.5 };
  expect(project.summary()).toMatchObject({ complete: false, agents: { mine: counts } });
  expect(result.code).toBe(1);
});

test('.not does not turn an unreadable verdict into a pass', () => {
  expect(allureOf(UNREADABLE).status).toBe('broken');
  expect(allureOf(UNREADABLE).statusDetails.message).toContain('Hard to say.');
});

test("toMeetKeyPoints judges by the user's criteria", () => {
  const verdict = provider.calls.find((call) => taskOf(call) === KEY_POINTS && stageOf(call) === 'verdict');
  expect(verdict!.text).toContain('The mug is green.');
  expect(allureOf(KEY_POINTS).status).toBe('passed');
});

test("a provider's failure is retried and shown as broken, even if the agent swallows it", () => {
  expect(agentCalls(SWALLOWED)).toHaveLength(3);
  expect(allureOf(SWALLOWED).status).toBe('broken');
});

test("rate limits are waited out without repeating an action or using the agent's time", () => {
  expect(episodeOf(RATE_LIMITED).ending).toBe('answered');
  expect(site.hits.filter((hit: string) => hit.includes('/once'))).toHaveLength(1);
});

test('a wall makes a failure blocked, and running out of time is judged', () => {
  expect(allureOf(WALLED).statusDetails.message).toContain('Blocked (captcha)');
  expect(episodeOf(ENDLESS).ending).toBe('time-limit');
  expect(allureOf(ENDLESS).status).toBe('failed');
});

test('an excluded task stays visible with its reason', () => {
  expect(allureOf(EXCLUDED).status).toBe('skipped');
  expect(result.output).toContain('The shop closed.');
});

test('a key that the provider echoes reaches no terminal, record, Allure file or blob', async () => {
  expect(result.output).toContain('Something broke for');
  expect(result.output).not.toContain(KEY);
  expect(await filesHolding(path.join(project.dir, 'blob-report'), 'Something broke for')).toHaveLength(1);
  expect(await filesHolding(project.dir, KEY)).toEqual([]);
});

test('neither do a password left in its field and a saved login', async () => {
  expect(episodeOf(ENDLESS).steps[1].action).toContain('Password');
  expect(await filesHolding(project.dir, PASSWORD)).toEqual([]);
  expect(await filesHolding(project.dir, COOKIE)).toEqual([]);
});
