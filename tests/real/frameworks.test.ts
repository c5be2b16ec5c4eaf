import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { findPython } from '../../agents/browser-use/agent.ts';
import { cached, run } from '../apps/support/install.ts';
import { sharedBrowser } from '../browser/support.ts';
import { episodesOf, PAGE_TASK } from '../external/support.ts';
import { ROOT, userProject, type Env } from '../support/commands.ts';
import { startProvider, type Call, type Reply } from '../support/provider/index.ts';

const PACKAGES = ['ai@7', '@ai-sdk/openai@4', '@openai/agents@0.20', 'zod@4'];
const NAMES = ['vercel', 'openai', 'python'];
const [SITE] = PAGE_TASK.sites;

const guide = readFileSync(path.join(ROOT, 'docs/guides/your-framework.md'), 'utf8');
const FILES = Object.fromEntries(
  [...guide.matchAll(/^```\w+\n(?:\/\/|#) (\S+)\n([^]*?)^```/gm)].map(([, name, code]) => [name, code!]),
);

let installed = '';
beforeAll(async () => {
  installed = await cached('frameworks', PACKAGES.join(), (dir) => {
    run(dir, ['npm', 'install', '--prefix', dir, '--no-audit', '--no-fund', '--loglevel=error', ...PACKAGES]);
    run(dir, [findPython(), '-m', 'venv', 'python']);
    run(dir, ['python/bin/pip', 'install', '--quiet', '--disable-pip-version-check', 'anthropic', 'playwright']);
  });
});

function projectOfTheGuide() {
  const project = userProject(FILES);
  for (const name of ['ai', '@ai-sdk', '@openai'])
    symlinkSync(path.join(installed, 'node_modules', name), path.join(project.dir, 'node_modules', name));
  return project;
}

const nameOf = ({ api, body }: Call) => (api === 'anthropic' ? 'python' : body.instructions ? 'openai' : 'vercel');

function click(call: Call): Reply {
  const why = 'The task names this site.';
  const ref = new RegExp(`link "${SITE}.*?ref=(\\w+)`, 'i').exec(call.text)?.[1];
  return { toolCalls: [{ name: 'click', input: call.api === 'anthropic' ? { why, link: SITE } : { why, ref } }] };
}

/** Runs the three agents on one task. `script` also gets how many calls that agent has made before. */
async function runAll(script: (call: Call, earlier: number) => Reply, more: Env = {}) {
  const provider = await startProvider({
    reply: (call): Reply => script(call, provider.calls.filter((each) => nameOf(each) === nameOf(call)).length - 1),
  });
  onTestFinished(() => provider.close());
  const project = projectOfTheGuide();
  const PATH = `${installed}/python/bin${path.delimiter}${process.env.PATH}`;
  const env = { ...provider.envFor.openai, ...provider.envFor.anthropic, PATH, EGO2WEB_JUDGE: 'none', ...more };
  const { output } = await project.test(['-g', `#${PAGE_TASK.id} `], env);
  expect(provider.rejected, output).toEqual([]);
  expect(project.summary().cost, output).toMatchObject(provider.tally());
  return { project, provider, output, episodes: NAMES.flatMap((name) => episodesOf(project.run, name)) };
}

test('the examples in TypeScript have no type error', () => {
  const flags = '--noEmit --strict --skipLibCheck --module nodenext --allowImportingTsExtensions --types node'.split(
    ' ',
  );
  const tsc = [
    path.join(ROOT, 'node_modules/.bin/tsc'),
    ...flags,
    '--typeRoots',
    path.join(ROOT, 'node_modules/@types'),
  ];
  expect(run(projectOfTheGuide().dir, [...tsc, 'playwright.config.ts'])).toBe('');
});

test('each survives an outage and a 429 unblamed, and the report shows its calls beside its steps', async () => {
  const faults: Reply[] = [
    { error: { status: 503 } },
    { error: { status: 503 } },
    { error: { status: 429, retryAfter: 1 } },
  ];
  const env = { EGO2WEB_MODEL_RETRIES: '1', EGO2WEB_AGENT_ERRORS: 'fail' };
  const script = (call: Call, earlier: number) =>
    faults[earlier] ?? (call.turn === 0 ? click(call) : { text: 'It is open.' });
  const { project, provider, output, episodes } = await runAll(script, env);
  const steps = [{}, { title: expect.stringContaining(SITE), thought: 'The task names this site.' }];
  expect(episodes, output).toMatchObject(NAMES.map(() => ({ answer: 'It is open.', steps })));
  for (const name of NAMES)
    expect(project.summary().agents[name].restartedAfter).toEqual({ provider: [String(PAGE_TASK.id)] });
  expect(new Set(provider.calls.map(({ images }) => images.length))).toEqual(new Set([16]));

  const page = await (await sharedBrowser()).newPage();
  for (const row of NAMES.keys()) {
    await page.goto(pathToFileURL(path.join(project.run, 'report.html')).href);
    await page.locator('#tasks tbody tr a').nth(row).click();
    const fold = page.locator('.steps > li').nth(1).locator('details.transcript');
    await fold.locator('summary').first().click();
    await expect.poll(() => fold.innerText()).toMatch(/Came back[^]*HTTP 429[^]*names this site[^]*You do one task/);
    expect(await fold.locator('figure').count()).toBe(16);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${row}.png`) });
  }
});

test('each stops at its cap', async () => {
  const dear = (call: Call) => ({ ...click(call), usage: { inputTokens: 15_000, outputTokens: 500 } });
  const { provider, output, episodes } = await runAll(dear, { EGO2WEB_MAX_TASK_USD: '0.06' });
  expect(
    episodes.map(({ ending }) => ending),
    output,
  ).toEqual(NAMES.map(() => 'cost-limit'));
  expect(provider.calls).toHaveLength(2 * NAMES.length);
});

test('each ends at the step limit, and is judged', async () => {
  const { project, output, episodes } = await runAll(click, { EGO2WEB_MAX_STEPS: '1' });
  expect(episodes, output).toMatchObject(NAMES.map(() => ({ ending: 'step-limit', steps: { length: 2 } })));
  expect(project.summary().complete).toBe(true);
});
