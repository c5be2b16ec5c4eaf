import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { smallDatasets } from '../formats/frozen.ts';
import { allureResults } from '../support/benchmark.ts';
import { readJson } from '../support/commands.ts';
import { releasedProject, SCAFFOLD_0_2_0, scriptedProvider } from './support.ts';

/** An existing project with one test of its own, after the edit that `ego2web init` printed. */
const guestProject = (settings: string, options = '{}', files = {}) =>
  releasedProject({
    ...SCAFFOLD_0_2_0,
    ...smallDatasets(),
    'tests/shop.spec.ts': `import { test } from '@playwright/test';\ntest('my own test', () => {});`,
    'playwright.config.ts': `
      import { defineConfig } from '@playwright/test';
      import { ego2webProject, withEgo2Web } from 'playwright-ego2web';
      export default withEgo2Web(defineConfig({ testDir: 'tests', ${settings} }), ${options});`,
    ...files,
  });

/** The tests that a command lists, as "project: title". */
async function listed(project: ReturnType<typeof guestProject>, ...args: string[]) {
  const { code, output } = await project.test(['--list', ...args]);
  expect(code, output).toBe(0);
  return [...output.matchAll(/^\s*\[([\w-]+)\].* › (#\d+|my own test)/gm)].map(
    ([, name, title]) => `${name}: ${title}`,
  );
}

test('withEgo2Web adds the shipped projects, which run only when named', async () => {
  const project = guestProject("projects: [{ name: 'gpt' }]", "{ data: 'data' }");
  expect(await listed(project)).toEqual(['gpt: my own test']);
  expect((await listed(project, '--project=ego2web-gpt', '--project=gemini')).toSorted()).toEqual([
    'ego2web-gpt: #0',
    'ego2web-gpt: #1',
    'gemini: #0',
    'gemini: #1',
  ]);
});

test('withEgo2Web runs tasks in a project that we made, or that has a webAgent or a model', async () => {
  const projects = `projects: [{ name: 'shop', use: { startUrl: 'http://localhost/' } }, ego2webProject('made'),
    { name: 'agent', use: { webAgent: { name: 'idle', async run() {} } } }, { name: 'model', use: { model: 'openai/a' } }]`;
  expect(await listed(guestProject(projects, "{ data: 'data' }"), '--grep-invert=task-1')).toEqual([
    'shop: my own test',
    'made: #0',
    'agent: #0',
    'model: #0',
  ]);
});

test("a task of ego2webTask is scored under withEgo2Web, beside the config's own reporter", async () => {
  const provider = await scriptedProvider();
  const project = guestProject("reporter: [['json', { outputFile: 'own.json' }]]", "{ run: 'named', minSuccess: 0 }", {
    'tests/mug.mp4': smallDatasets()['data/ego2web_video/greys.mp4'],
    'tests/mug.spec.ts': `
      import { ego2webTask, expect, test } from 'playwright-ego2web';
      const task = ego2webTask({ id: 'my-mug', instruction: 'Do task-1 on Amazon.', video: 'mug.mp4',
        clues: '00:01-00:02', domain: 'E-Commerce' });
      test(task.title, task.details, async ({ agent, video }) => {
        await expect(await agent.run(task.instruction, video)).toPassEgo2WebJudge();
      });`,
  });
  const env = { ...provider.envFor.gemini, EGO2WEB_RUN: undefined, EGO2WEB_TIER: 'flex' };
  const { code, output } = await project.test(['mug.spec', '--project=gemini'], env);
  expect(code, output).toBe(0);
  const run = path.join(project.dir, 'named');
  const failed = { total: 1, failed: 1 };
  expect(readJson(run, 'summary.json').agents.gemini).toMatchObject({ ...failed, domains: { 'E-Commerce': failed } });
  expect(allureResults(run)).toMatchObject([{ status: 'failed' }]);
  expect(existsSync(path.join(project.dir, 'own.json'))).toBe(true);
  // A resume finds the episode by this name.
  expect(readdirSync(path.join(run, 'attempts/gemini'))).toEqual(['my-mug-7ab12366']);
  // The agent's one call never waits for the cheaper tier, and the judge's three do.
  expect(provider.calls.map(({ tier }) => tier)).toEqual([undefined, 'flex', 'flex', 'flex']);
});
