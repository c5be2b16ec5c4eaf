import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { filesUnder } from '../support/benchmark.ts';
import { readJson, ROOT, scratch, start } from '../support/commands.ts';

/** npm gets the developer's environment, for their registry settings. */
const npm = (cwd: string, ...args: string[]) =>
  execFileSync('npm', [...args, '--no-audit', '--no-fund', '--loglevel=error'], { cwd, encoding: 'utf8' });

/** A clone, so that packing rebuilds no `dist` that other tests are using. It has what is committed. */
function tarball() {
  const dir = scratch();
  execFileSync('git', ['clone', '--quiet', ROOT, dir]);
  npm(dir, 'ci', '--ignore-scripts', '--prefer-offline');
  npm(dir, 'pack');
  return path.join(
    dir,
    readdirSync(dir).find((name) => name.endsWith('.tgz'))!,
  );
}

const TYPED_SPEC = `
  import { mergeExpects, mergeTests, expect as baseExpect, test as base } from '@playwright/test';
  import { expect as ours, test as ego2web, type Agent } from 'playwright-ego2web';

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

describe.for([
  { source: 'a tarball', spec: tarball, type: 'commonjs' },
  { source: 'a git URL', spec: () => `git+file://${ROOT}`, type: 'module' },
])('installed from $source into an empty $type project', ({ spec, type }) => {
  const dir = scratch({ 'package.json': JSON.stringify({ type }), '.env.example': 'mine' });
  const npx = (...args: string[]) => start('npx', args, { cwd: dir, env: { EGO2WEB_RUN: 'run' } });

  test('init overwrites nothing, and the sample runs', async () => {
    npm(dir, 'install', '--save-dev', '--prefer-offline', '@playwright/test', '@types/node', spec());
    const { output } = await npx('ego2web', 'init');
    expect(output).toMatch(/created +playwright\.config\.ts[^]*kept +\.env\.example[^]*created +\.github/);
    expect(readFileSync(path.join(dir, '.env.example'), 'utf8')).toBe('mine');
    expect(await npx('playwright', 'test', '-g', '#(0|6) ')).toMatchObject({ code: 0 });
    expect(readJson(dir, 'run/summary.json').agents.offline).toMatchObject({ total: 2, passed: 2 });
    expect((await npx('ego2web', 'report')).output).toContain('allure-report');
  });

  test('its types resolve, also through mergeTests and mergeExpects', async () => {
    writeFileSync(path.join(dir, 'typed.ts'), TYPED_SPEC);
    const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
    const files = ['typed.ts', 'playwright.config.ts', 'tests/ego2web.spec.ts', 'tests/persona2web.spec.ts'];
    const checked = await start(path.join(ROOT, 'node_modules/.bin/tsc'), [...flags, ...files], { cwd: dir });
    expect(checked).toMatchObject({ code: 0, output: '' });
  });

  test('it holds no tests', () => {
    const installed = path.join(dir, 'node_modules/playwright-ego2web');
    const files = filesUnder(installed).map((file) => path.relative(installed, file));
    expect(files).toContain('dist/index.d.ts');
    expect(
      files.filter((file) => /^(dist\/)?tests\/|\.(test|spec)\./.test(file) && !file.startsWith('node_modules')),
    ).toEqual([]);
  });
});
