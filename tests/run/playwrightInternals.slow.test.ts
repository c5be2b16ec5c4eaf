import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { findChromium } from '../../agents/browser/chromium.ts';
import { DEAD_WORKER, LOST_WORKER_OR_BROWSER } from '../../fixtures/config/playwrightInternals.ts';
import { filesUnder } from '../support/benchmark.ts';
import { ROOT, userProject } from '../support/commands.ts';

// Each test runs bare Playwright with one of the workarounds, and fails if a new version no longer behaves that way.

const INTERNALS = JSON.stringify(path.join(ROOT, '.compiled/fixtures/config/playwrightInternals.js'));

function bare(tests: string, config = '') {
  return userProject({
    'playwright.config.ts': `
      import * as internals from ${INTERNALS};
      ${config}
      export default { testDir: 'bare', workers: 1, use: { launchOptions: { executablePath: ${JSON.stringify(findChromium())} } } };`,
    'bare/a.spec.ts': `import { expect, test } from '@playwright/test';\nimport * as internals from ${INTERNALS};\n${tests}`,
    'ours.js': `export default class { onEnd() { console.error('our reporter ended'); } }`,
  });
}
const PASSING = `test('a', () => {});`;

test('a config sees the command line', async () => {
  const project = bare(
    PASSING,
    `console.error('typed', internals.isListing(), internals.replacesReporters(), internals.isMerging());`,
  );
  expect((await project.test(['--list', '--reporter', 'dot'])).output).toContain('typed true true false');
  const merged = await project.playwright(['merge-reports', '-c', 'playwright.config.ts', 'bare']);
  expect(merged.output).toContain('typed false false true');
});

test('a kept reporter survives --reporter', async () => {
  const { output } = await bare(PASSING, `internals.keepReporter(process.cwd() + '/ours.js');`).test([
    '--reporter=dot',
  ]);
  expect(output).toContain('our reporter ended');
});

test("a failure's page snapshot can be left out", async () => {
  const failing = `test('a', async ({ page }) => { await page.setContent('<h1>' + 'ON' + 'PAGE</h1>'); expect(1).toBe(2); });`;
  const holdsPage = async (config: string) => {
    const project = bare(failing, config);
    await project.test();
    return filesUnder(path.join(project.dir, 'test-results')).some((file) => readFileSync(file).includes('ONPAGE'));
  };
  expect([await holdsPage(''), await holdsPage('internals.omitPageSnapshots();')]).toEqual([true, false]);
});

test('a variable can send Playwright to a remote browser, and a lost worker or browser is told in known words', async () => {
  const project = bare(`
    test('is killed', () => process.kill(process.pid, 'SIGKILL'));
    test('exits', () => process.exit(1));
    test('closes', async ({ browser, page }) => { await browser.close(); await page.title(); });`);
  const errors = async (args: string[], env = {}) =>
    JSON.parse((await project.test(['--reporter=json', ...args], env)).stdout).suites[0].specs.map(
      (spec: any) => spec.tests[0].results[0].errors[0].message,
    );
  const lost = expect.stringMatching(LOST_WORKER_OR_BROWSER);
  const exited = expect.toSatisfy((message) => DEAD_WORKER.test(message) && !LOST_WORKER_OR_BROWSER.test(message));
  expect(await errors([])).toEqual([lost, exited, lost]);
  const remote = await errors(['-g', 'closes'], { PW_TEST_CONNECT_WS_ENDPOINT: 'not an address' });
  expect(remote).toEqual([expect.stringContaining('browserType.connect')]);
});

test('a hidden attachment is not printed', async () => {
  const { output } = await bare(`test('a', async ({}, info) => {
    for (const name of ['shown', internals.hiddenAttachmentName('unseen')])
      await info.attach(name, { body: name.toUpperCase(), contentType: 'text/plain' });
    expect(1).toBe(2);
  });`).test(['--reporter=list']);
  expect(output).toContain('SHOWN');
  expect(output).not.toContain('UNSEEN');
});

test('SIGTERM, passed on as SIGINT, lets the reporters end', async () => {
  const project = bare(
    `test('a', async () => { console.log('started'); await new Promise((resolve) => setTimeout(resolve, 20000)); });`,
    `if (!process.env.TEST_WORKER_INDEX) internals.stopGentlyOnSignals();`,
  );
  const running = project.test(['--reporter=list,./ours.js']);
  await vi.waitFor(() => expect(running.outputSoFar()).toContain('started'), 60_000);
  process.kill(running.pid, 'SIGTERM');
  expect(await running).toMatchObject({ code: 130, output: expect.stringContaining('our reporter ended') });
});

test('Playwright reads its recording option from a fixture that replaces it', async () => {
  const project = bare(`
    const ours = test.extend({ video: ({ video }, use) => use({ ...internals.recordingFields(video), own: true }) });
    ours.use({ video: 'on' });
    ours('a', async ({ page, video }) => { expect(video.own).toBe(true); expect(page.video()).not.toBeNull(); });`);
  const { code, output } = await project.test();
  // Recording needs Playwright's own ffmpeg. Where that is absent, asking for it shows that the option was read.
  if (code !== 0) expect(output).toMatch(/Executable doesn't exist at .*ffmpeg/);
  else expect(existsSync(path.join(project.dir, 'test-results'))).toBe(true);
});

// tests/run/editAndRerun.slow.test.ts checks how UI mode and watch mode are recognised.
test('a reporter can read which tests --last-failed will run', async () => {
  const project = userProject({
    'playwright.config.ts': `export default { testDir: 'bare', outputDir: 'out', workers: 1, reporter: './ids.js' };`,
    'bare/a.spec.ts': `import { test } from '@playwright/test';\n${PASSING}\ntest('b', () => { throw 1; });`,
    'ids.js': `import { lastFailedTests, reporterVersion } from ${INTERNALS};
      export default class {
        version = reporterVersion;
        onConfigure(config) { this.ids = [...lastFailedTests(config)]; }
        onBegin(suite) { if (this.ids) console.log(JSON.stringify([this.ids, suite.allTests().map(({ id }) => id)])); }
      }`,
  });
  await project.test();
  const [read, run] = JSON.parse((await project.test(['--last-failed'])).stdout);
  expect([read, run.length]).toEqual([run, 1]);
});

test.for(['module', 'commonjs'])(
  'a reporter gets a %s config as it was written, without running it again',
  async (type) => {
    const project = userProject({
      'package.json': JSON.stringify({ type }),
      'playwright.config.ts': `console.log('config ran');
      export default { use: { a: 1 }, projects: [{ name: 'p', use: { b: 2 } }], reporter: './ours.mjs' };`,
      'ours.mjs': `import { loadedConfig, namesProjects } from ${INTERNALS};
      export default class { async preprocess({ config }) {
        console.log(JSON.stringify([(await loadedConfig(config.configFile)).projects[0].use, namesProjects()]));
      } }`,
    });
    const { output } = await project.test(['--list', '--project=p', 'no-such-spec']);
    expect(output.match(/config ran|^\[.*/gm)).toEqual(['config ran', '[{"b":2},true]']);
  },
);
