import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { junitCases, SERVER, WEB_SERVER } from '../guest/support.ts';
import { filesUnder } from '../support/benchmark.ts';
import { readJson, ROOT, scratch, start } from '../support/commands.ts';

/** npm gets the developer's environment, for their registry settings. */
const npm = (cwd: string, ...args: string[]) =>
  execFileSync('npm', [...args, '--no-audit', '--no-fund', '--loglevel=error'], { cwd, encoding: 'utf8' });

/** A clone, so that packing rebuilds no `dist` that other tests are using. It has what is committed. */
function tarball() {
  const dir = scratch();
  execFileSync('git', ['clone', '--quiet', ROOT, dir]);
  symlinkSync(path.join(ROOT, 'node_modules'), path.join(dir, 'node_modules'));
  npm(dir, 'pack');
  return path.join(
    dir,
    readdirSync(dir).find((name) => name.endsWith('.tgz'))!,
  );
}

const TYPED_SPEC = `
  import { defineConfig, mergeExpects, mergeTests, expect as baseExpect, test as base } from '@playwright/test';
  import { expect as ours, test as ego2web, type Agent } from 'playwright-ego2web';
  import { ego2webProject, ego2webTask, withEgo2Web, type Ego2WebOptions } from 'playwright-ego2web';

  withEgo2Web({ reporter: [['junit']], use: { locale: 'de' }, projects: [{ name: 'e2e' }, ego2webProject('a')] });
  withEgo2Web(defineConfig<{ mine: 1 }>({ use: { mine: 1 }, projects: [ego2webProject('a')] }), { data: 'data' });
  withEgo2Web<Ego2WebOptions>({ use: { maxUsd: 5 } });
  ego2web('own', ego2webTask({ id: 1, instruction: '', video: '', clues: '00:01-00:02' }).details, () => {});

  export const agent: Agent = { name: 'mine', run: async ({ page }) => page.title() };
  const expect = mergeExpects(baseExpect, ours);
  mergeTests(base.extend<{ mine: number }>({ mine: 1 }), ego2web)('merged', async ({ agent, video, mine }) => {
    const episode = await agent.run(String(mine), video);
    await expect(episode).toMeetKeyPoints(['One point.']);
    // @ts-expect-error Key points are texts.
    await expect(episode).toMeetKeyPoints([1]);
    // @ts-expect-error Only an episode can be judged.
    await expect(42).toPassEgo2WebJudge();
  });`;

const installed = scratch({ 'package.json': '{}' });
beforeAll(() => void npm(installed, 'install', '--prefer-offline', '@playwright/test', '@types/node', tarball()));

/** Every project here shares the one installation. */
function projectOf(type: string, files: Record<string, string>) {
  const dir = scratch({ 'package.json': JSON.stringify({ type }), ...files });
  symlinkSync(path.join(installed, 'node_modules'), path.join(dir, 'node_modules'));
  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
  return {
    dir,
    npx: (...args: string[]) => start('npx', ['--no', '--', ...args], { cwd: dir, env: { EGO2WEB_RUN: 'run' } }),
    checkTypes: (...names: string[]) =>
      start(path.join(ROOT, 'node_modules/.bin/tsc'), [...flags, ...names], { cwd: dir }),
  };
}

test('in an empty CommonJS project, init overwrites nothing, the sample runs and the types resolve', async () => {
  const { dir, npx, checkTypes } = projectOf('commonjs', { '.env.example': 'mine' });
  const { output } = await npx('ego2web', 'init');
  expect(output).toMatch(/created +playwright\.config\.ts[^]*kept +\.env\.example[^]*created +\.github/);
  expect(readFileSync(path.join(dir, '.env.example'), 'utf8')).toBe('mine');
  expect(await npx('playwright', 'test', '-g', '#(0|6) ')).toMatchObject({ code: 0 });
  expect(readJson(dir, 'run/summary.json').agents.offline).toMatchObject({ total: 2, passed: 2 });
  expect((await npx('ego2web', 'report')).output).toContain('allure-report');
  writeFileSync(path.join(dir, 'typed.ts'), TYPED_SPEC);
  const files = ['typed.ts', 'playwright.config.ts', 'tests/ego2web.spec.ts', 'tests/persona2web.spec.ts'];
  expect(await checkTypes(...files)).toMatchObject({ code: 0, output: '' });
});

test("in a project with a JUnit reporter, a web server and tests, init's edit runs both suites side by side", async () => {
  const { dir, npx, checkTypes } = projectOf('module', {
    'server.cjs': SERVER,
    'playwright.config.ts': `import { defineConfig } from '@playwright/test';
export default defineConfig({
  testDir: ['.', 'e2e'].join('/'),
  testMatch: '*.test.ts',
  reporter: [['junit', { outputFile: 'junit.xml' }]],
  webServer: ${WEB_SERVER},
  projects: [{ name: 'e2e' }],
});
`,
    'e2e/app.test.ts': `import { expect, test } from '@playwright/test';
      test('my app', async ({ request }) => expect(await (await request.get(process.env.APP_URL!)).text()).toBe('My app'));`,
  });
  const { stdout } = await npx('ego2web', 'init');
  expect(existsSync(path.join(dir, 'e2e/ego2web.spec.ts')), stdout).toBe(true);
  execFileSync('git', ['apply', '--unidiff-zero'], { cwd: dir, input: stdout });
  expect(await checkTypes('playwright.config.ts')).toMatchObject({ code: 0, output: '' });
  const { code, output } = await npx('playwright', 'test', '--project=e2e', '--project=offline', '-g', 'my app|#0 ');
  expect(code, output).toBe(0);
  expect(junitCases(dir, 'junit.xml')).toEqual(['my app', '#0']);
  expect(readJson(dir, 'run/summary.json').agents).toEqual({
    offline: expect.objectContaining({ total: 1, passed: 1 }),
  });
});

test('the package holds no tests', () => {
  const dir = path.join(installed, 'node_modules/playwright-ego2web');
  const files = filesUnder(dir).map((file) => path.relative(dir, file));
  expect(files).toContain('dist/index.d.ts');
  expect(
    files.filter((file) => /^(dist\/)?tests\/|\.(test|spec)\./.test(file) && !file.startsWith('node_modules')),
  ).toEqual([]);
});
