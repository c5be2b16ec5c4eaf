import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { RunFolder } from '../../data/run/runFolder.ts';
import { episodeKey } from '../../reporters/summary/resultRow.ts';
import { sharedBrowser } from '../browser/support.ts';
import { resultsOf } from '../reports/support.ts';
import { configWith, datasetFiles, isAgentCall, move, rows, taskOf } from '../support/benchmark.ts';
import { ego2web, readJson, userProject } from '../support/commands.ts';
import { judgeReply } from '../support/judgeReplies.ts';
import { startProvider, type Call } from '../support/provider/index.ts';

// An agent builder's day, in one project, so these tests depend on their order.

const [INSTRUCTIONS, WRONG] = ['Check the colour before you answer.', 'The blue mug.'];

/** The scripted model gets every other task wrong until it is told what to check. */
function reply(call: Call) {
  if (!isAgentCall(call)) return judgeReply(call, { pass: !call.text.includes(WRONG) });
  return move('answer', {
    text: taskOf(call) % 2 === 0 || call.system.includes(INSTRUCTIONS) ? 'The red mug.' : WRONG,
  });
}
const provider = await startProvider({ reply });
afterAll(() => provider.close());

const config = (options = '') =>
  configWith(
    `ego2webProject('mine', { webAgent: builtInAgent(${options}), perception: 'none' })`,
    `import { builtInAgent } from 'playwright-ego2web';`,
  );
const taskRows = rows(40).map((row) => (row.id % 4 < 2 ? row : { ...row, excluded: 'Gone.' }));
const project = userProject({ ...datasetFiles(taskRows), 'playwright.config.ts': config() });
const summaryOf = (folder: string) => readJson(project.dir, folder, 'summary.json');
const command = (...args: string[]) => ego2web(args, { cwd: project.dir });

async function run(folder: string, limit: number, env = {}, ...args: string[]) {
  const before = provider.calls.length;
  const result = await project.test(['--workers=1', ...args], {
    ...provider.envFor.gemini,
    EGO2WEB_DATA: 'data',
    EGO2WEB_MIN_SUCCESS: '0.5',
    EGO2WEB_RUN: folder,
    EGO2WEB_LIMIT: String(limit),
    ...env,
  });
  return { ...result, ran: provider.calls.slice(before).filter(isAgentCall).map(taskOf) };
}

let subset: number[];

test('a subset is complete, marked and priced', async () => {
  const { code, output, ran } = await run('before', 2);
  subset = ran;
  expect(code, output).toBe(0);
  expect(summaryOf('before')).toMatchObject({
    complete: true,
    agents: { mine: { passed: 1, failed: 1, subset: { limit: 2, seed: 0 } } },
  });
  expect(output).toMatch(/Estimate for 2 tasks[^]*All 20 tasks with mine: \$.*assuming[^]*1\/2/);
  for (const file of ['summary.md', 'report.html']) {
    expect(readFileSync(path.join(project.dir, 'before', file), 'utf8')).toMatch(/results on a subset of[^]*seed 0/);
  }
});

test('the failure opens on what the model was sent and what it said', async () => {
  const folder = RunFolder.open(path.join(project.dir, 'before'));
  const failure = resultsOf(folder).find(({ outcome }) => outcome === 'failed')!;
  const page = await (await sharedBrowser()).newPage();
  await page.goto(`${pathToFileURL(folder.path('report.html')).href}#episode-${episodeKey(failure)}`);
  const fold = page.locator('.steps .transcript').last();
  await fold.locator('> summary').click();
  await fold.getByText(WRONG).first().waitFor();
  expect(await fold.textContent()).toMatch(new RegExp(`Came back.*${WRONG}.*Sent.*Do task-${failure.task.id} `, 's'));
});

test('the edited agent is refused in the old folder, as another seed is, and runs the same tasks in a new one', async () => {
  writeFileSync(path.join(project.dir, 'playwright.config.ts'), config(`{ instructions: '${INSTRUCTIONS}' }`));
  const refused = await run('before', 2, { EGO2WEB_SEED: '7' });
  expect(refused).toMatchObject({ code: 1, ran: [] });
  expect(refused.output).toMatch(/instructions: not set → "Check the colour[^]*EGO2WEB_SEED: 0 → 7/);
  expect(await run('after', 2)).toMatchObject({ code: 0, ran: subset });
});

test('compare names the edit, the code of each side and the task that flipped, and settles nothing yet', async () => {
  const { code, output } = await command('compare', 'before', 'after');
  expect(code).toBe(0);
  const text = output.replace(/\s+/g, ' ');
  expect(text).toMatch(
    /instructions: not set in A, "Check the colour.*A scores 50.0% and B 100.0%.*can never be settled/,
  );
  expect(text).toMatch(new RegExp(`#${subset.find((id) => id % 2)} failed passed`));
  expect(new Set(text.match(/source hash: \w+/g)).size).toBe(2);
});

test('a higher limit runs only the new task, and prices the rest from the ledger', async () => {
  const { output, ran } = await run('after', 3);
  expect(ran).toHaveLength(1);
  expect(new Set([...subset, ...ran].filter((id) => id % 4 < 2)).size).toBe(3);
  expect(output.match(/replayed/g)).toHaveLength(2);
  expect(output).toMatch(/Estimate for 1 task left[^]*MIN_SUCCESS=0.5 is met, on a subset/);
  const [, low, high = low] = /All 20 tasks with mine: \$([\d.]+)(?: to \$([\d.]+))?,.*ledger of 3/.exec(output)!;
  const { cost, agents } = summaryOf('after');
  expect(Number(low)).toBeLessThan((cost.usd / 3) * 20 * 1.05);
  expect(Number(high)).toBeGreaterThan((cost.usd / 3) * 20 * 0.95);
  expect(agents.mine).toMatchObject({ passed: 3, provenance: { mixedCode: false, software: [{ episodes: 3 }] } });
});

test('a merge does not pass two selections off as one subset', async () => {
  const { output } = await run('other', 1, { EGO2WEB_SEED: '7' }, '-g', '@knowledge-lookup');
  expect(output).toContain('1 of the 10 tasks that were selected');
  await command('report', 'after', 'other', '--out', 'both', '--no-allure');
  const both = summaryOf('both').agents.mine;
  expect([both.total, both.subset]).toEqual([4, undefined]);
});
