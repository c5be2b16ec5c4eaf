import { existsSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { allureResults, filesUnder } from '../support/benchmark.ts';
import { ego2web, readJson } from '../support/commands.ts';
import { startSites } from './sites.ts';
import { scriptedProject, triesIn, type Scripted } from './support.ts';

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

test('one dead site among working ones does not, and its episodes are kept and run again', async () => {
  const project = projectOf([
    ...tasksOn('503-shop.test', '503-shop.test', ...'abcde'.split('')),
    { id: 'f', site: 'up-SITE.test', steps: ['goto up-SITE.test/', 'pass'] },
  ]);
  expect((await project.test(ONCE)).output).not.toContain('stopped early');
  expect(allureResults(project.run).filter(({ status }) => status === 'broken')).toHaveLength(5);

  // As after a kill between the verdict and the retry, when only the episode and its verdict are stored.
  for (const file of filesUnder(project.run)) if (/error.json|summary.json/.test(file)) rmSync(file);
  await ego2web(['report', project.run]);
  expect(project.summary()).toMatchObject({ complete: false, agents: { mine: { error: 5, passed: 1, failed: 0 } } });

  await project.test(ONCE);
  expect(project.summary()).toMatchObject({ complete: true, agents: { mine: { passed: 6, restarted: 5 } } });
  const kept = filesUnder(project.run).filter((file) => /superseded-.*\/episode.json/.test(file));
  expect(kept.map((file) => readJson(file).outage.reason)).toEqual(Array(5).fill('HTTP 503'));
});

test("a crash stays on record after a success, and agentErrors: 'fail' scores it but no killed browser", async () => {
  const crash = { id: 'a', start: 'up-SITE.test', steps: ['click Next', 'crash'] };
  const lenient = projectOf([crash]);
  await lenient.test(['--workers=1']);
  const { output } = await lenient.test(['--workers=1']);
  expect(output).toContain('1 task was started more than once');
  const [record] = filesUnder(lenient.run).filter((file) => file.endsWith('restarts/001/restart.json'));
  expect(readJson(record!)).toMatchObject({ owner: 'agent', message: expect.stringContaining('A bug') });
  expect(existsSync(path.join(record!, '../step-001.jpg'))).toBe(true);

  const strict = projectOf(
    [crash, { id: 'b', start: 'up-SITE.test', steps: ['kill browser', 'crash'] }],
    `agentErrors: 'fail'`,
  );
  const scored = await strict.test(['--workers=1']);
  expect([triesIn(scored.output, 'a'), triesIn(scored.output, 'b')]).toEqual([['failed'], ['error', 'passed']]);
  expect(strict.summary().agents.mine).toMatchObject({ complete: true, notableEndings: { crash: 1 } });
  expect((await strict.test([], { EGO2WEB_AGENT_ERRORS: 'error' })).output).toContain('agent errors: fail → not set');
});

test("a suspension longer than Playwright's own timeout does not end the test", async () => {
  const spec = `
    import { ego2webTasks, expect, test } from 'playwright-ego2web';
    for (const task of ego2webTasks()) test(task.title, task.details, async ({ agent, video }) => {
      test.setTimeout(20_000);
      await expect(await agent.run(task.instruction, video)).toPassEgo2WebJudge();
    });`;
  const project = projectOf([{ id: 'a', steps: ['suspend 21', 'pass'] }]);
  writeFileSync(path.join(project.dir, 'tests/ego2web.spec.ts'), spec);
  const { output, code } = await project.test(ONCE);
  expect(code, output).toBe(0);
});
