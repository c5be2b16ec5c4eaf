import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { scriptedProvider } from '../released/support.ts';
import { allureResults, datasetFiles, rows } from '../support/benchmark.ts';
import { ego2web, installCopy, readJson, ROOT, userProject } from '../support/commands.ts';
import { CLIP, junitCases, listed, SERVER, TASK_SPEC, WEB_SERVER } from './support.ts';

const ownSpec = (tests: string) => `import { expect, test } from '@playwright/test';\n${tests}`;

describe('withEgo2Web, in a CommonJS project with a setup project and Allure', () => {
  const project = userProject({
    'package.json': '{}',
    '.env': 'EGO2WEB_DATA=data\nTHEIRS=set\n',
    'server.cjs': SERVER,
    'playwright.config.ts': `
      import { ego2webProject, withEgo2Web } from 'playwright-ego2web';
      export default withEgo2Web({
        testDir: 'e2e', testMatch: '*.e2e.ts', retries: 1, workers: 1, webServer: ${WEB_SERVER},
        reporter: [['junit', { outputFile: 'junit.xml' }], ['allure-playwright'], ['blob']],
        projects: [
          { name: 'setup', testMatch: 'login.ts' },
          { name: 'e2e', dependencies: ['setup'] },
          ego2webProject('mine', { webAgent: { name: 'mine', run: async ({ instruction }) => instruction + process.env.EGO2WEB_SAMPLE_ORIGIN } }),
        ],
      }, { minSuccess: 0 });`,
    'e2e/login.ts': ownSpec(`test('log in', () => {});`),
    'e2e/app.e2e.ts': ownSpec(`
      test('served @benchmark-speed', async () => expect(await (await fetch(process.env.APP_URL)).text()).toBe('My app'));
      test('flaky', ({}, { retry }) => expect(retry).toBe(1));
      test('untouched', () => expect([process.env.THEIRS, process.env.PLAYWRIGHT_NO_COPY_PROMPT]).toEqual([undefined, undefined]));`),
    'e2e/other.e2e.ts': ownSpec(`test('other', () => {});`),
    'e2e/ego2web.spec.ts': TASK_SPEC,
    'e2e/mug.mp4': CLIP,
    'e2e/mug.e2e.ts': `
      import { ego2webTask, expect, test } from 'playwright-ego2web';
      const task = ego2webTask({ id: 'mug', instruction: 'Find the mug.', video: 'mug.mp4', clues: '00:01-00:02' });
      test(task.title, task.details, async ({ agent, video }) => {
        await expect(await agent.run(task.instruction, video)).toPassEgo2WebJudge();
      });`,
    ...datasetFiles(rows(1)),
  });
  installCopy(project.dir);
  symlinkSync(
    path.join(ROOT, 'node_modules/allure-playwright'),
    path.join(project.dir, 'node_modules/allure-playwright'),
  );
  const OWN = ['log in', 'served @benchmark-speed', 'flaky', 'untouched', 'other'];

  test("the user's own tests need nothing of ours, and see nothing of ours", async () => {
    const env = { EGO2WEB_FFMPEG: 'none', EGO2WEB_DATA: 'nowhere', EGO2WEB_MAXUSD: '1' };
    const { code, output } = await project.playwright(['test', '--project=e2e'], env);
    expect(code, output).toBe(0);
    expect(output).toMatch(/1 flaky[^]*4 passed/);
    expect(output).not.toMatch(/ego2web_|Run folder|benchmark task/i);
    expect(junitCases(project.dir, 'junit.xml')).toEqual(OWN);
    expect(allureResults(project.dir)).toHaveLength(6);
    const merged = await project.playwright(['merge-reports', '-c', 'playwright.config.ts', 'blob-report']);
    expect(merged.output).not.toMatch(/Ego2Web|reports could not/);
    expect(existsSync(path.join(project.dir, 'runs'))).toBe(false);
  });

  test('each test is in one shard and one project, and tests that run in order stay together', async () => {
    const shard = async (n: number) => listed((await project.test(['--list', `--shard=${n}/2`])).output);
    expect(await Promise.all([shard(1), shard(2)])).toEqual([
      ['setup log in', 'e2e served @benchmark-speed', 'e2e flaky', 'e2e untouched', 'mine #0'],
      ['setup log in', 'e2e other', 'mine #mug'],
    ]);
  });

  test('a task in a spec runs beside a dataset and their tests, then resumes alone and is judged again', async () => {
    const provider = await scriptedProvider();
    const env = provider.envFor.openai;
    const both = await project.test(['--grep-invert=untouched'], env);
    // Their flaky test passes in the end, and so does the command.
    expect(both.code, both.output).toBe(0);
    expect(junitCases(project.dir, 'junit.xml')).toEqual([...OWN.filter((name) => name !== 'untouched'), '#0', '#mug']);
    const score = project.summary().agents.mine;
    expect(score).toMatchObject({
      total: 2,
      passed: 2,
      provenance: { dataset: { name: 'data and your specs', size: 2 } },
    });
    expect(allureResults(project.run)).toHaveLength(2);
    const attempts = path.join(project.run, 'attempts/mine');
    const mug = readdirSync(attempts).find((name) => name.startsWith('mug'))!;
    // The sample's sites were not started.
    expect(readJson(attempts, mug, 'episode.json').answer).toBe('Find the mug.undefined');

    const calls = provider.calls.length;
    // With .env read for the task, their test that forbids it fails, which no threshold excuses.
    const again = await project.test(['mug.e2e', 'app.e2e', '--grep=mug|untouched', '--retries=0', '--no-deps'], env);
    expect(again).toMatchObject({ code: 1, output: expect.stringMatching(/1 of 1 already done[^]*1 failed/) });
    expect(again.output).not.toContain('No longer in the dataset');
    expect(provider.calls).toHaveLength(calls);
    expect(project.summary().agents.mine).toMatchObject({
      passed: 2,
      provenance: { dataset: score.provenance.dataset },
    });

    const judged = await ego2web(['judge', project.run, '--judge=webjudge'], { env });
    expect(judged.code, judged.output).toBe(0);
    expect(readdirSync(path.join(attempts, mug, 'verdicts'))).toHaveLength(2);
  });
});

describe('with the spread', () => {
  const projectOf = (config: string) =>
    userProject({
      'playwright.config.ts': `
        import { ego2webConfig, ego2webProject } from 'playwright-ego2web';
        export default ${config};`,
      'server.cjs': SERVER,
      'tests/personal-shopper.spec.ts': ownSpec(`test('shops', () => {});`),
      'tests/app.test.ts': ownSpec(
        `test('served', async ({}, { retry }) => expect([retry, (await fetch(process.env.APP_URL)).ok]).toEqual([1, true]));`,
      ),
      // A task is a task under any tags.
      'tests/ego2web.spec.ts': TASK_SPEC.toString().replace('task.details', "{ ...task.details, tag: '@mine' }"),
      ...datasetFiles(rows(1)),
    });
  const SPREAD = "...ego2webConfig({ data: 'data' })";

  test.for([
    {
      config: `{ ${SPREAD}, use: { maxUsd: 5 }, projects: [{ name: 'e2e' }, { name: 'plain', use: { maxUsd: 5 } }, ego2webProject('made')] }`,
      tests: ['e2e shops', 'plain #0', 'made #0'],
      says: 'tests/app.test.ts does not run',
    },
    { config: `{ ${SPREAD}, projects: [ego2webProject('made')] }`, tests: ['made #0', 'made shops'] },
    { config: `{ ${SPREAD}, use: { model: 'auto' } }`, tests: ['- #0', '- shops'] },
    { config: `{ ${SPREAD}, testMatch: 'ego2web.spec.ts' }`, tests: ['- #0'] },
    { config: `{ ${SPREAD} }`, tests: ['- shops'], says: 'only in a project that was made for them. Add one' },
    {
      config: `{ ...{ retries: 1 }, ${SPREAD}, projects: [{ name: 'e2e' }] }`,
      tests: ['e2e served', 'e2e shops'],
    },
    {
      config: `{ ${SPREAD}, projects: [{ name: 'e2e' }, { name: 'bench', use: { model: 'auto' } }] }`,
      tests: ['e2e shops', 'bench #0'],
      says: 'Project "bench" is taken for a benchmark project because it sets `model`',
    },
  ])('$config lists $tests', async ({ config, tests, says = 'Total' }) => {
    const { output } = await projectOf(config).test(['--list']);
    expect(listed(output), output).toEqual(tests);
    expect(output).toContain(says);
  });

  test('coming last, it keeps their settings, and their projects pay for nothing', async () => {
    const provider = await scriptedProvider();
    const project = projectOf(`{
      reporter: [['junit', { outputFile: 'junit.xml' }]], retries: 1, workers: 1, webServer: ${WEB_SERVER},
      projects: [{ name: 'first', testMatch: 'ego2web.spec.ts' }, { name: 'e2e', dependencies: ['first'] }],
      ${SPREAD} }`);
    const { code, output } = await project.test([], provider.env);
    expect(code, output).toBe(0);
    // A reporter cannot remove the task from a setup project, so it is skipped there.
    expect(output).toMatch(/1 flaky[^]*1 skipped\s+1 passed/);
    expect(junitCases(project.dir, 'junit.xml')).toEqual(['#0', 'served', 'shops']);
    expect([provider.calls, existsSync(project.run)]).toEqual([[], false]);
  });

  test('a reporter that replaces ours unseen is named as the cause', async () => {
    const project = projectOf(`Object.assign({ ${SPREAD}, projects: [ego2webProject('made')] }, { reporter: 'line' })`);
    expect(await project.test(['--grep=#0'])).toMatchObject({
      code: 1,
      output: expect.stringMatching(/`reporter` setting \(line\) has replaced.*withEgo2Web/),
    });
  });
});
