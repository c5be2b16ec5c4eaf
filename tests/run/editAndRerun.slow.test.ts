import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { chromium, expect as expectPage } from '@playwright/test';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findChromium } from '../../agents/browser/chromium.ts';
import { GROUND_RULES } from '../../agents/prompt.ts';
import { configWith, datasetFiles, filesUnder, rows } from '../support/benchmark.ts';
import { readJson, start, userProject } from '../support/commands.ts';

const ENV = { EGO2WEB_DATA: 'data' };
const CONFIG = configWith(
  `ego2webProject('mine', { webAgent, judge, perception: 'none' })`,
  `import { webAgent } from './agent.ts';
   const judge = { name: 'lenient', usesModel: false, judge: async () => ({ outcome: 'passed', reasoning: 'Fine.' }) };`,
);
const agentFile = (body: string, version = '1') =>
  `export const webAgent = { name: 'mine', version: '${version}', usesModel: false, async run({ instruction, rules }) { ${body} } };`;

function projectWith(tasks: number, body: string) {
  const project = userProject({
    ...datasetFiles(rows(tasks)),
    'playwright.config.ts': CONFIG,
    'agent.ts': agentFile(body),
  });
  const edit = (...agent: Parameters<typeof agentFile>) =>
    writeFileSync(path.join(project.dir, 'agent.ts'), agentFile(...agent));
  return { ...project, edit };
}

const named = (dir: string, name: string) => filesUnder(dir).filter((file) => path.basename(file) === name);

test('crash, edit, --last-failed, resume: the crash, the edit and the paid traces stay on record', async () => {
  const project = projectWith(4, `if (instruction.includes('task-1')) throw new Error('My bug.'); return rules;`);
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: project.dir });
  for (const args of [
    ['init', '-q'],
    ['add', '*.ts', 'package.json'],
    ['commit', '-qm', 'Add'],
  ])
    git(...args);
  const commit = git('rev-parse', 'HEAD').toString().trim();
  const run = (...args: string[]) => project.test(['--workers=1', '--trace=on', '--output=out', ...args], ENV);

  const crashed = await run('-g', '#[01] ');
  expect(project.summary().agents.mine, crashed.output).toMatchObject({
    passed: 1,
    error: 1,
    provenance: { mixedCode: false },
  });
  expect(readJson(named(project.run, 'episode.json')[0]!).answer).toBe(GROUND_RULES);

  project.edit(`return 'Mended.';`);
  const mended = await run('--last-failed');
  expect(mended.code, mended.output).toBe(0);
  expect(mended.output).toContain('mine: 1 task of');
  expect(mended.output.replace(/\s+/g, ' ')).toMatch(
    /different code: 1 episode and 1 earlier start .*; 1 episode with commit \w+ \(dirty\)/,
  );
  const versions = {
    package: readJson(project.dir, 'node_modules/playwright-ego2web/package.json').version,
    playwright: readJson(project.dir, 'node_modules/@playwright/test/package.json').version,
    browser: expect.stringMatching(/^chromium \d+\./),
  };
  expect(project.summary().agents.mine).toMatchObject({
    complete: true,
    total: 2,
    restarted: 1,
    provenance: {
      details: { 'agent version': '1' },
      software: [
        { ...versions, git: { commit, dirty: false }, episodes: 1, earlierStarts: 1 },
        { ...versions, git: { commit, dirty: true }, episodes: 1, earlierStarts: 0 },
      ],
    },
  });
  expect(readJson(named(project.run, 'restart.json')[0]!)).toMatchObject({ owner: 'agent', message: 'My bug.' });
  const contentsOf = (files: string[]) => files.map((file) => readFileSync(file, 'base64')).sort();
  const traces = named(path.join(project.run, 'attempts'), 'trace.zip');
  expect(traces).toHaveLength(3);
  const paid = contentsOf(traces.filter((file) => !file.includes('restarts')));

  const resumed = await run('-g', '#[01] ', '--reporter=json');
  expect(resumed.output.match(/passed .* replayed/g)).toHaveLength(2);
  const results = JSON.parse(resumed.stdout).suites[0].specs.map((spec: any) => spec.tests[0].results[0]);
  for (const { annotations, steps } of results) {
    expect(annotations).toContainEqual({ type: 'replayed', description: expect.stringContaining('did not run') });
    expect(steps[0].title).toMatch(/^Replayed/);
  }
  const attached = results.flatMap(({ attachments }: any) =>
    attachments.filter(({ name }: any) => name === 'trace of the stored episode').map((each: any) => each.path),
  );
  expect(contentsOf(attached)).toEqual(paid);
  expect(contentsOf(named(path.join(project.run, 'attempts'), 'trace.zip'))).toEqual(contentsOf(traces));
});

test('UI mode runs the edited agent each time, in a new folder, and shows a dataset error', async () => {
  const project = projectWith(1, `return 'First answer';`);
  // The last variable keeps Playwright from opening the machine's own browser.
  const ui = project.playwright(['test', '--ui-host=127.0.0.1', '--ui-port=0'], { ...ENV, PWTEST_UNDER_TEST: '1' });
  const browser = await chromium.launch({ executablePath: findChromium() });
  onTestFinished(async () => {
    await browser.close();
    ui.kill('SIGINT');
    await ui;
  });
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  page.setDefaultTimeout(120_000);
  await page.goto(await vi.waitUntil(() => /Listening on (\S+)\n/.exec(ui.outputSoFar())?.[1], 120_000));
  const runs = path.join(project.dir, 'runs');
  const runAll = page.getByRole('button', { name: /^Run all/ });
  async function runAndSee(answer: string) {
    await runAll.click();
    await page.getByRole('treeitem', { name: /#0 Do task-0/ }).click();
    await page.frameLocator('iframe').getByText(`Answer: ${answer}`).first().waitFor();
    await expectPage(runAll).toBeEnabled({ timeout: 120_000 });
  }
  await runAndSee('First answer');
  project.edit(`return 'Second answer';`, '2');
  await runAndSee('Second answer');
  const seen = readdirSync(runs)
    .sort()
    .map((name) => path.join(runs, name))
    .map((dir) => ({
      answer: readJson(named(dir, 'episode.json')[0]!).answer,
      version: readJson(dir, 'summary.json').agents.mine.provenance.details['agent version'],
      inAllure: readdirSync(path.join(dir, 'allure-results')).filter((name) => name.endsWith('-result.json')).length,
    }));
  expect(seen).toEqual([
    { answer: 'First answer', version: '1', inAllure: 1 },
    { answer: 'Second answer', version: '2', inAllure: 1 },
  ]);

  writeFileSync(path.join(project.dir, 'data/ego2web.json'), '[{"id": 0}]');
  await page.getByRole('button', { name: 'Reload' }).click();
  await page.getByRole('treeitem', { name: /#0/ }).waitFor({ state: 'detached' });
  await page.getByRole('treeitem', { name: 'ego2web.spec.ts' }).click();
  await page.frameLocator('iframe').getByText('data/ego2web.json, row 1').first().waitFor();
});

test('watch mode replays a named folder and says so, and stops when the set-up is edited', async () => {
  const project = projectWith(1, `return 'First answer';`);
  const keys = path.join(project.dir, 'keys');
  writeFileSync(keys, '');
  const command = ['-c', 'tail -f keys | "$0" node_modules/@playwright/test/cli.js test', process.execPath];
  const watching = start('sh', command, { cwd: project.dir, env: { ...ENV, PWTEST_WATCH: '1', EGO2WEB_RUN: 'run' } });
  onTestFinished(async () => {
    watching.kill('SIGKILL');
    await watching;
  });
  const screens = (count: number) =>
    vi.waitUntil(() => watching.outputSoFar().split('Waiting for file changes').length > count, 120_000);
  async function pressEnter(time: number) {
    await screens(time);
    const before = watching.outputSoFar().length;
    appendFileSync(keys, '\r');
    await screens(time + 1);
    return watching.outputSoFar().slice(before);
  }
  expect(await pressEnter(1)).toMatch(/passed +#0 Do task-0 on Amazon.\n/);
  expect(await pressEnter(2)).toMatch(/passed +#0 .* replayed/);
  project.edit(`return 'Second answer';`, '2');
  expect(await pressEnter(3)).toMatch(/edited after Playwright started:\s+agent version: 1 → 2/);
  expect(named(project.run, 'episode.json').map((file) => readJson(file).answer)).toEqual(['First answer']);
});
