// Any release of Playwright may rename what it does not document. These tests do that to a copy of it.
import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync, readdirSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { allureResults, filesUnder, scoresOf } from '../support/benchmark.ts';
import { installCopy, readJson, ROOT, start, userProject } from '../support/commands.ts';

/** What any release of ours has relied on. */
const PRIVATE_NAMES = `_addStep _attach _callbacks _tracing _traceEvents _startTime _startWallTime _ariaRef
  appendBeforeActionForStep __dispatch__ PW_TEST_REPORTER PLAYWRIGHT_NO_COPY_PROMPT PWTEST_WATCH
  PW_TEST_CONNECT_WS_ENDPOINT`.split(/\s+/);

/** A user's project with its own copies of Playwright and of this package, which must find that Playwright. */
function projectOnRenamedPlaywright() {
  const project = userProject();
  const modules = path.join(project.dir, 'node_modules');
  rmSync(modules, { recursive: true });
  mkdirSync(modules);
  const unseen = new Set(PRIVATE_NAMES);
  for (const name of readdirSync(path.join(ROOT, 'node_modules'))) {
    const [from, to] = [path.join(ROOT, 'node_modules', name), path.join(modules, name)];
    if (!/^@?playwright(-core)?$|^allure-playwright$/.test(name)) {
      symlinkSync(from, to);
      continue;
    }
    cpSync(from, to, { recursive: true });
    for (const file of filesUnder(to).filter((each) => each.endsWith('.js') && name !== 'allure-playwright')) {
      const rename = (found: string) => (unseen.delete(found), `${found}Renamed`);
      writeFileSync(
        file,
        readFileSync(file, 'utf8').replace(new RegExp(`\\b(${PRIVATE_NAMES.join('|')})\\b`, 'g'), rename),
      );
    }
  }
  expect([...unseen], 'names that Playwright has renamed already').toEqual([]);
  installCopy(project.dir, ['data', 'reporters']);
  const playwright = (args: string[]) =>
    start(process.execPath, [path.join(modules, '@playwright/test/cli.js'), 'test', ...args], {
      cwd: project.dir,
      env: { EGO2WEB_RUN: project.run },
    });
  return { ...project, test: playwright };
}

/** Each episode's actions and answer, without the sample's port. */
const episodesOf = (run: string) =>
  filesUnder(path.join(run, 'attempts'))
    .filter((file) => file.endsWith('episode.json'))
    .sort()
    .map((file) => readJson(file))
    .map(({ steps, answer }) =>
      JSON.stringify([steps.map(({ action }: any) => action), answer]).replace(/:\d{4,5}\b/g, ''),
    );

test("with Playwright's private names changed, the run and its score are the same, and it warns of keys", async () => {
  const [usual, renamed] = [userProject(), projectOnRenamedPlaywright()];
  const args = ['--project=offline', '--grep=#(0|7) ', '--workers=1', '--trace=on'];
  const [expected, got] = [await usual.test(args), await renamed.test(args)];
  expect(got.code, got.output).toBe(expected.code);
  expect(usual.summary().agents.offline).toMatchObject({ total: 2, complete: true });
  expect(scoresOf(renamed.summary().agents.offline)).toEqual(scoresOf(usual.summary().agents.offline));
  expect(episodesOf(renamed.run)).toEqual(episodesOf(usual.run));
  const statuses = (run: string) =>
    allureResults(run)
      .map(({ name, status }): string => `${name} ${status}`)
      .sort();
  expect(statuses(renamed.run)).toEqual(statuses(usual.run));
  const warning = /Keys and typed passwords may reach Playwright's reporters/;
  expect([warning.test(expected.output), warning.test(got.output)]).toEqual([false, true]);

  // Only `--reporter` needs a private name to keep our reporter. Without it, no task runs, and the remedy works.
  const replaced = await renamed.test([...args, '--reporter=line']);
  expect(replaced).toMatchObject({
    code: 1,
    output: expect.stringContaining('--add-reporter=playwright-ego2web/reporter'),
  });
  const resumed = await renamed.test([...args, '--reporter=line', '--add-reporter=playwright-ego2web/reporter']);
  expect(resumed).toMatchObject({ code: expected.code, output: expect.stringContaining('2 of 2 already done') });
});
