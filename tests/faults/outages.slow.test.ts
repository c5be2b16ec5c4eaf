import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { serve } from '../browser/support.ts';
import {
  allureResults,
  configWith,
  datasetFiles,
  filesHolding,
  filesUnder,
  rows,
  scoresOf,
} from '../support/benchmark.ts';
import { ego2web, readJson, userProject } from '../support/commands.ts';
import { startSites } from './sites.ts';
import { idsIn, scriptedProject, triesIn, type Scripted } from './support.ts';

let sites: Awaited<ReturnType<typeof startSites>>;
beforeAll(async () => void (sites = await startSites()));
afterAll(() => sites.close());

const ONCE = ['--workers=1', '--retries=0'];
const projectOf = (tasks: Scripted[], use = '') =>
  scriptedProject(tasks, sites.use, `[project('mine', { webAgent: page, ${use} })]`);
const tasksOn = (site: string, host: string, ...ids: string[]) =>
  ids.map((id) => ({ id, site, steps: [`goto ${host}/`] }));

test('a dead network stops the run with one message, also while all tasks so far name one site', async () => {
  const project = projectOf([
    ...tasksOn('Amazon', 'www.amazon.com', ...'abcdef'.split('')),
    ...tasksOn('eBay', 'www.ebay.com', 'g'),
  ]);
  const { output, code } = await project.test(ONCE);
  expect(output.match(/The run stopped early. 5 tasks in a row met the same outage.*amazon/g), output).toHaveLength(1);
  expect(project.summary().agents.mine).toMatchObject({ error: 5, missing: 2, failed: 0, successRate: null });
  expect(code).toBe(1);
});

test('a site that is dead for good costs one episode, and the printed `exclude` line finishes the run', async () => {
  const project = projectOf([
    ...tasksOn('503-shop.test', '503-shop.test', ...'abcde'.split('')),
    { id: '17', site: '503-shop.test', steps: ['goto 503-shop.test/'] },
    { id: 'f', site: 'up-SITE.test', steps: ['goto up-SITE.test/', 'pass'] },
  ]);
  expect((await project.test(ONCE)).output).not.toContain('stopped early');
  expect(allureResults(project.run).filter(({ status }) => status === 'broken')).toHaveLength(6);
  const { output } = await project.test([...ONCE, '-g', '#(b|17) ']);
  expect([idsIn(project, 'starts'), idsIn(project, 'judged')]).toEqual([['a', 'f'], ['f']]);
  expect(output).toMatch(
    /used up their tries:\n +#b and #17: The task needs 503-shop.test, but .* was down \(HTTP 503\)/,
  );
  const line = /^ +(exclude: .*)/m.exec(output)![1]!;
  expect(line).toBe("exclude: { 'b': 'The site 503-shop.test was down.', 17: 'The site 503-shop.test was down.' }");

  // As after a kill between the episode and the retry, when only the episode is stored.
  for (const file of filesUnder(project.run)) if (/\/a-\w+\/error.json|summary.json/.test(file)) rmSync(file);
  writeFileSync(path.join(project.dir, 'judge.mjs'), "export { judge as default } from './agents.mjs';");
  await ego2web(['judge', project.run, '--judge', path.join(project.dir, 'judge.mjs')], { cwd: project.dir });
  expect(project.summary()).toMatchObject({ complete: false, agents: { mine: { error: 6, passed: 1, failed: 0 } } });
  expect(idsIn(project, 'judged')).toEqual(['f']);

  const config = path.join(project.dir, 'playwright.config.ts');
  const all = line.replace('{', "{ a: 'Shut.', c: 'Shut.', d: 'Shut.', e: 'Shut.', typo: 'Shut.',");
  writeFileSync(config, readFileSync(config, 'utf8').replace("data: 'data',", `data: 'data', ${all}`));
  const finished = await project.test(['-g', '#(b|f) ']);
  expect(finished.code, finished.output).toBe(0);
  expect(finished.output).toContain('`exclude` names #typo');
  expect(project.summary()).toMatchObject({ complete: true, agents: { mine: { total: 1, excluded: { length: 6 } } } });
  for (const report of ['summary.md', 'report.html']) {
    expect(readFileSync(path.join(project.run, report), 'utf8')).toContain('#17 (The site 503-shop.test was down.)');
  }
  expect(idsIn(project, 'starts')).toEqual(['a', 'f']);

  // Once the site is back, the tasks can return.
  sites.mend('503-shop.test');
  await project.test([...ONCE, '-g', '#a '], { EGO2WEB_EXCLUDE: '{}' });
  const { mine } = project.summary().agents;
  expect(mine).toMatchObject({ passed: 2, restarted: 1, restartedAfter: { site: ['a'] }, successRateFirstTry: 1 });
  const kept = filesUnder(project.run).filter((file) => /superseded-.*\/episode.json/.test(file));
  expect(kept.map((file) => readJson(file).outage.reason)).toEqual(['HTTP 503']);
});

test('five tasks in a row that take a dead link are five failures, and the run goes on', async () => {
  const steps = ['click Branch'];
  const project = projectOf('abcde'.split('').map((id) => ({ id, start: 'up-shop.test', steps })));
  const { output } = await project.test(['--workers=1']);
  expect(project.summary().agents.mine, output).toMatchObject({ complete: true, failed: 5, restarted: 0 });
  expect(output).not.toContain('stopped early');
});

test("a crash stays on record after a success, and agentErrors: 'fail' scores it but no killed browser", async () => {
  const crash = { id: 'a', start: 'up-SITE.test', steps: ['click Next', 'crash'] };
  const lenient = projectOf([crash]);
  await lenient.test(['--workers=1']);
  const { output } = await lenient.test(['--workers=1']);
  expect(output).toContain('1 task was started more than once: 1 after a fault of the agent (#a).');
  expect(output).toMatch(/First try.*\n.*\nmine +100.0% .* 0.0% /);
  expect(readFileSync(path.join(lenient.run, 'results.csv'), 'utf8')).toMatch(
    /,tries,earlier_faults,.*\n.*,2,agent,1\n/,
  );
  const [record] = filesUnder(lenient.run).filter((file) => file.endsWith('restarts/001/restart.json'));
  expect(readJson(record!)).toMatchObject({ owner: 'agent', message: expect.stringContaining('A bug') });
  expect(existsSync(path.join(record!, '../step-001.jpg'))).toBe(true);

  const strict = projectOf(
    [
      crash,
      { id: 'b', start: 'up-SITE.test', steps: ['kill browser', 'crash'] },
      { ...crash, id: 'c', steps: ['exit'] },
      { ...crash, id: 'd', steps: ['reject'] },
    ],
    `agentErrors: 'fail'`,
  );
  const scored = await strict.test(['--workers=1'], { EGO2WEB_MIN_SUCCESS: '0' });
  expect(scored.code, scored.output).toBe(0);
  expect([triesIn(scored.output, 'a'), triesIn(scored.output, 'b')]).toEqual([['failed'], ['error', 'passed']]);
  expect(strict.summary().agents.mine).toMatchObject({ complete: true, failed: 3, notableEndings: { crash: 3 } });
  await strict.test(['-g', '#[cd] ']);
  expect(idsIn(strict, 'starts')).toEqual(['a', 'b', 'b', 'c', 'd']);
  expect((await strict.test([], { EGO2WEB_AGENT_ERRORS: 'error' })).output).toContain('agent errors: fail → not set');
});

test("a suspension longer than Playwright's own timeout is the machine's, and no timeout", async () => {
  const spec = `
    import { ego2webTasks, expect, test } from 'playwright-ego2web';
    for (const task of ego2webTasks()) test(task.title, task.details, async ({ agent, video }) => {
      test.setTimeout(20_000);
      await expect(await agent.run(task.instruction, video)).toPassEgo2WebJudge();
    });`;
  const project = projectOf([{ id: 'a', steps: ['suspend 21', 'pass'] }]);
  writeFileSync(path.join(project.dir, 'tests/ego2web.spec.ts'), spec);
  const { output } = await project.test(ONCE);
  expect(output).toContain('[machine] The machine slept');
  expect(output).not.toContain('timeout');
});

test('a password that a thought names before it is typed stays in no file', async () => {
  const site = await serve({ '/': '<input type=password aria-label=Password>' });
  const agent = `const webAgent = { name: 'mine', async run({ browser }) {
    const { elements } = await browser.act({ type: 'press', keys: 'Tab' }, 'I will type ' + process.env.TYPED);
    await browser.act({ type: 'type', target: { ref: elements[0].ref }, text: process.env.TYPED });
    return 'It arrives on 2026-12-25';
  } };
  const judge = { name: 'echo', usesModel: false, judge: async ({ episode }) => ({ outcome: 'passed', reasoning: episode.answer }) };`;
  const project = userProject({
    ...datasetFiles(rows(1)),
    'playwright.config.ts': configWith(`ego2webProject('mine', { webAgent, judge, perception: 'none' })`, agent),
  });
  const env = { EGO2WEB_DATA: 'data', EGO2WEB_START_URL: site.origin, TYPED: 'tangerine-77', CACHE_KEY: '2026-12-25' };
  const { code, output } = await project.test([], env);
  expect(code, output).toBe(0);
  expect(await filesHolding(project.dir, 'tangerine-77')).toEqual([]);
  expect(await filesHolding(project.run, 'I will type ••')).toContainEqual(expect.stringContaining('steps.jsonl'));
  expect(await filesHolding(project.run, 'arrives on 2026-12-25')).toContainEqual(expect.stringContaining('verdicts/'));
});

test("the sample's cart is checked although the agent closed its browser, which the next task still has", async () => {
  const agent = `const offline = ego2webProjects().find(({ name }) => name === 'offline');
  const { webAgent } = offline.use;
  const run = async (context) => {
    const answer = await webAgent.run(context);
    await context.page.close();
    await context.page.context().browser().close();
    return answer;
  };`;
  const projects = `offline, { ...offline, name: 'tidy', use: { ...offline.use, webAgent: { ...webAgent, run } } }`;
  const project = userProject({
    'playwright.config.ts': configWith(projects, `import { ego2webProjects } from 'playwright-ego2web';\n${agent}`),
  });
  const { output } = await project.test(['--workers=1', '-g', '#[01] ']);
  const { offline, tidy } = project.summary().agents;
  expect(scoresOf(tidy), output).toEqual(scoresOf(offline));
  expect([tidy.passed > 0, output.includes('try 2')]).toEqual([true, false]);
  expect(await filesHolding(path.join(project.run, 'attempts/tidy'), 'The cart holds')).not.toEqual([]);
});

test("a tab or a browser that is killed before the agent starts is the machine's fault, and the task is tried again", async () => {
  const ids = ['renderer-early', 'renderer-late', 'browser-early', 'browser-late'];
  const project = projectOf(ids.map((id) => ({ id, start: 'up-SITE.test', steps: ['pass'] })));
  writeFileSync(
    path.join(project.dir, 'tests/ego2web.spec.ts'),
    `import { ego2webTasks, expect, test } from 'playwright-ego2web';
    import { kill } from '../agents.mjs';
    for (const task of ego2webTasks()) {
      const [type, when] = task.id.split('-');
      const killOnce = async (page, moment) => {
        if (moment !== when || test.info().retry > 0) return;
        const gone = new Promise((resolve) => page.on('crash', resolve).on('close', resolve));
        await Promise.all([kill(page, type), gone]);
        if (moment === 'early') await page.evaluate('document.title');
      };
      test.describe(() => {
        test.beforeEach(({ page }) => killOnce(page, 'early'));
        test(task.title, task.details, async ({ agent, video, page }) => {
          await killOnce(page, 'late');
          await expect(await agent.run(task.instruction, video)).toPassEgo2WebJudge();
        });
      });
    }`,
  );
  const { output, code } = await project.test();
  expect(
    ids.map((id) => triesIn(output, id).at(-1)),
    output,
  ).toEqual(ids.map(() => 'passed'));
  expect(ids.map((id) => triesIn(output, id).length)).toEqual([2, 2, 2, 2]);
  expect(idsIn(project, 'starts').toSorted()).toEqual(ids.toSorted());
  expect(code).toBe(0);
});

test('a page that never opens is given up long before the time of an agent is over, and the task is tried again', async () => {
  const project = scriptedProject(
    [{ id: 'a', start: 'up-SITE.test', steps: ['pass'] }],
    sites.use,
    `[{ ...project('mine', { webAgent: page }), timeout: 1000 }]`,
  );
  writeFileSync(
    path.join(project.dir, 'tests/ego2web.spec.ts'),
    `import { ego2webTasks, expect, test as base } from 'playwright-ego2web';
    const test = base.extend({
      context({ context }, use, { retry }) {
        if (retry === 0) context.newPage = () => new Promise(() => {});
        else expect(test.info().timeout).toBe(3_600_000);
        return use(context);
      },
    });
    for (const task of ego2webTasks())
      test(task.title, task.details, async ({ agent, video }) => {
        expect(test.info().timeout).toBe(3_600_000);
        await expect(await agent.run(task.instruction, video)).toPassEgo2WebJudge();
      });`,
  );
  const { output, code } = await project.test();
  expect(triesIn(output, 'a'), output).toEqual(['error', 'passed']);
  expect(code).toBe(0);
});
