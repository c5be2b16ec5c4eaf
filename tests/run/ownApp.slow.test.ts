import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { SAMPLE_PATH } from '../../data/tasks/dataset/index.ts';
import { listen } from '../browser/support.ts';
import { allureResults, configWith, datasetFiles, filesHolding, rows, taskOf } from '../support/benchmark.ts';
import { ego2web, readJson, userProject } from '../support/commands.ts';
import { filesInPage } from '../support/docs.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider } from '../support/provider/index.ts';

const PASSWORD = 'a-password-for-tests';
const app = { items: [] as string[], isExpired: false };
const isIn = ({ headers }: any) => headers.cookie === 'session=1' && !app.isExpired;
const site = await listen({
  '/login': async (response, request) => {
    if ((await text(request)) !== `password=${PASSWORD}`)
      return response.end(
        '<title>Log in</title><form method=post><label>Password <input type=password name=password></label><button>Log in</button></form>',
      );
    response.writeHead(303, { 'set-cookie': 'session=1', location: '/' }).end();
  },
  '/': async (response, request) => {
    // An expired session still gets through the set-up project, which only follows the redirect.
    if (!isIn(request) && !request.headers.referer) return response.writeHead(303, { location: '/login' }).end();
    app.items.push(...new URLSearchParams(await text(request)).getAll('item'));
    response.end(
      `<title>List</title><form method=post><input name=item aria-label=Item><button>Add</button></form>${app.items.join()}`,
    );
  },
  '/api/items': (response, request) => {
    if (request.method === 'DELETE') app.items = [];
    response.writeHead(isIn(request) ? 200 : 401).end(JSON.stringify(app.items));
  },
});
afterAll(site.close);

/** It tells the videos apart by their bytes, since it has no model to watch them. */
const AGENT = `
  import { readFileSync } from 'node:fs';
  import type { Agent } from 'playwright-ego2web';
  const things = JSON.parse(process.env.THINGS!);
  export const myAgent: Agent = { name: 'mine', usesModel: false, async run({ page, video, log, ...rest }) {
    log!(JSON.stringify([Object.keys(rest), rest.instruction]));
    const thing = things[video!.frames!.length && readFileSync(video!.frames![0]!.path).length];
    await page.getByLabel('Item').fill(process.env.BROKEN ? 'nothing' : thing ?? 'unknown', { timeout: 1000 });
    await page.getByRole('button', { name: 'Add' }).click();
    return 'Added.';
  } };`;

const guide = filesInPage('docs/guides/your-app.md');
const clips = readdirSync(path.join(SAMPLE_PATH, 'ego2web_video')).slice(0, 6);
const videos = clips.map((name, at) => [
  `tasks/ego2web_video/kitchen-${at + 1}.mp4`,
  readFileSync(path.join(SAMPLE_PATH, 'ego2web_video', name)),
]);
const project = userProject({ ...guide, ...Object.fromEntries(videos), 'my-agent.ts': AGENT });
const at = (...names: string[]) => path.join(project.dir, ...names);
const things: Record<number, string> = {};
const runIn = (folder: string, env = {}) =>
  project.test(['--project=mine'], {
    EGO2WEB_RUN: folder,
    APP_URL: site.origin,
    APP_PASSWORD: PASSWORD,
    THINGS: JSON.stringify(things),
    ...env,
  });
const gate = (folder: string) =>
  ego2web(['compare', 'baseline.csv', folder, '--fail-if-worse', '--markdown'], { cwd: project.dir });

beforeAll(async () => {
  process.env.EGO2WEB_CACHE = at('cache');
  const { openVideo } = await import('../../data/video/video.ts');
  for (const [index, thing] of ['milk', 'eggs', 'tea', 'rice', 'salt', 'jam'].entries()) {
    const [first] = await (await openVideo(at(videos[index]![0] as string))).frames(16);
    things[readFileSync(first!.path).length] = thing;
  }
  const { code, output } = await runIn('runs/first');
  expect(code, output).toBe(0);
  expect(output).toMatch(/judge your checks \(no model\)[^]*Shopping list +100\.0%/);
  cpSync(at('runs/first/results.csv'), at('baseline.csv'));
});

test("the guide's benchmark is scored by its own check, with no key, and a resume keeps the verdicts", async () => {
  const summary = readJson(at('runs/first/summary.json'));
  expect(summary.agents.mine).toMatchObject({
    passed: 6,
    complete: true,
    provenance: { judges: [{ name: 'on the list', isCheck: true }] },
  });
  expect(summary.humanLabels).toBeUndefined();
  // The spec empties the list before each task, so a check that ran again would fail.
  expect(await runIn('runs/first')).toMatchObject({ code: 0 });
  expect(readJson(at('runs/first/summary.json')).agents.mine).toMatchObject({ passed: 6 });
  expect(await gate('runs/first')).toMatchObject({ code: 0 });
  for (const secret of [PASSWORD, '"expected"'])
    expect(await filesHolding(at('runs/first/attempts'), secret)).toEqual([]);
});

test('a broken agent turns the gate red, and each report says what the check found', async () => {
  await runIn('runs/second', { BROKEN: '1' });
  const { code, output } = await gate('runs/second');
  expect([code, output]).toEqual([
    1,
    expect.stringMatching(/^## The new run is worse[^]*100\.0% \| 0\.0%[^]*`#6` \| passed \| failed/),
  ]);
  const failure = allureResults(at('runs/second')).find(({ name }) => name.startsWith('#1 '));
  expect(failure.descriptionHtml).toMatch(/Your check on the list: failed[^]*milk[^]*nothing/);
  expect(await filesHolding(at('runs/second/report'), 'Your check: on the list')).toHaveLength(6);
});

test('an expired login is no regression', async () => {
  app.isExpired = true;
  const { output: ran } = await runIn('runs/third');
  expect(readJson(at('runs/third/summary.json')).agents.mine, ran).toMatchObject({ blocked: 6 });
  expect(await gate('runs/third')).toMatchObject({
    code: 2,
    output: expect.stringContaining('That explains the drop'),
  });
});

test('beside a judge: every way for a check to end, their agreement, and a test that fails outside both', async () => {
  const spec = `
    import { ego2webTasks, expect, test } from 'playwright-ego2web';
    const checks = [
      () => true, () => false, () => expect(1).toBe(2), () => expect.soft(1).toBe(2), () => expect.poll(() => 1, { timeout: 200 }).toBe(2),
      () => { if (!process.env.MENDED) throw new Error('The API is down.'); }, () => 0, () => {}, () => true,
    ];
    for (const task of ego2webTasks()) test(task.title, task.details, async ({ agent, video }) => {
      const episode = await agent.run(task.instruction, video);
      await expect.soft(episode).toPassEgo2WebJudge();
      await expect(episode).toPassCheck('goal', checks[task.id]);
      if (task.id === '7' && !process.env.MENDED) expect('the total').toBe('right');
    });`;
  const agent = `{ name: 'a', usesModel: false, run: async () => 'Done.' }`;
  const own = userProject({
    ...datasetFiles(rows(9)),
    'tests/ego2web.spec.ts': spec,
    'playwright.config.ts': configWith(`ego2webProject('mine', { webAgent: ${agent}, perception: 'none' })`),
  });
  const provider = await startProvider({ reply: (call) => judgeReply(call, { pass: taskOf(call) !== 8 })! });
  const env = { ...provider.envFor.openai, EGO2WEB_DATA: 'data' };
  const { output } = await own.test([], env);
  expect(own.summary().agents.mine, output).toMatchObject({
    passed: 2,
    failed: 5,
    unscored: { unjudged: ['5', '6'] },
    passedWithFailedTest: ['7'],
    checkAgreement: { goal: { 'ego2web (openai/gpt-6.1-sol)': { n: 7, tp: 2, fp: 4, fn: 1 } } },
  });
  expect(own.summary().agents.mine.goalAgreement).toBeUndefined();
  expect(output).toContain('#7 scored a pass, but the test failed');
  expect(readFileSync(path.join(own.run, 'summary.md'), 'utf8')).toContain('The judge against the check "goal"');

  await own.test(['-g', '#[57] '], { ...env, MENDED: '1' });
  expect(own.summary().agents.mine).toMatchObject({ passed: 3, checkedLate: ['5'], passedWithFailedTest: ['7'] });
  writeFileSync(
    path.join(own.dir, 'tests/ego2web.spec.ts'),
    spec.replace("if (task.id === '7'", "await expect(episode).toPassCheck('goal', () => false); if (false"),
  );
  expect((await own.test(['-g', '#0 '], env)).output).toContain('two checks called "goal"');
  await provider.close();
});
