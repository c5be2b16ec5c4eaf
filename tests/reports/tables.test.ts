import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { textTable } from '../../reporters/tables/terminal.ts';
import { renderEnding, renderSummary } from '../../reporters/text/terminal.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { filesHolding } from '../support/benchmark.ts';
import { ego2web, scratch } from '../support/commands.ts';
import { withReport } from '../support/reportPage.ts';
import { expectPage } from '../support/reviewPage.ts';
import { makeRun } from '../support/runs.ts';
import { charge, label, read, resultsOf } from './support.ts';

const SECOND = { name: 'webvoyager', model: 'gemini/gemini-3.8-flash' };

async function twoAgentsAndJudges() {
  const dir = scratch();
  const [run] = (['video', 'captions'] as const).map((perception, agent) => {
    const tasks = Array.from({ length: 10 }, (_, id) => ({
      outcome: id < 6 - agent ? ('passed' as const) : ('failed' as const),
      verdict: id < 6 ? {} : { failureType: 'coarse matching' },
      others: [{ judge: SECOND, outcome: id < 8 ? ('passed' as const) : ('failed' as const) }],
    }));
    return makeRun(tasks, { dir, project: `a_${perception}`, setup: { perception } });
  });
  label(
    run!,
    Array.from({ length: 15 }, (_, at) => at % 10 < 4),
  );
  charge(run!, 0, 'agent', 0.5, 'a_video');
  return { run: run!, summary: await writeReports([run!], dir) };
}

test("every output has the paper's tables, with the same cells", async () => {
  const { run, summary } = await twoAgentsAndJudges();
  const outputs = [
    renderSummary(summary),
    ...['summary.md', 'summary.tex', 'report.html'].map((file) => read(run, file)),
  ];
  for (const output of outputs) {
    const text = output
      .replace(/<[^>]*>|\\quad|[\\|&]/g, ' ')
      .replace(/\s+/g, ' ')
      .replace(/ (?=[%_])/g, '');
    expect(text).toMatch(
      /Success by judge.*a_video 80\.0% \(4\/5\) 60\.0% \(6\/10\) 80\.0% \(8\/10\) a_captions 40\.0% \(4\/10\) 50\.0%/,
    );
    expect(text).toMatch(/Success by domain.*a_video video 100\.0% 50\.0% 50\.0% 50\.0% 50\.0% 60\.0%/);
    expect(text).toMatch(/Failure types.*coarse matching 100\.0% \(4\/4\) 100\.0% \(4\/4\)/);
    expect(text).toMatch(/Agreement with human labels, by judge and agent.*Steps and time.*Tokens and cost/);
  }
  const rows: Record<string, string>[] = parse(read(run, 'results.csv'), { columns: true });
  expect(rows[7]).toMatchObject({
    'judged by ego2web (openai/judge-model)': '0',
    'judged by webvoyager (gemini/gemini-3.8-flash)': '1',
  });
});

test.skipIf(spawnSync('pdflatex', ['-v']).error)('their LaTeX compiles with no package, and fits a page', async () => {
  const { run } = await twoAgentsAndJudges();
  writeFileSync(
    run.path('paper.tex'),
    String.raw`\documentclass{article}\textwidth=16cm\begin{document}\input{summary}\end{document}`,
  );
  const { status, stdout } = spawnSync('pdflatex', ['-interaction=nonstopmode', 'paper'], {
    cwd: run.dir,
    encoding: 'utf8',
  });
  expect([status, stdout.match(/Overfull.*/g)], stdout).toEqual([0, null]);
});

test('five projects end on one screen, and no report has a clue table for an agent that saw no video', async () => {
  const dir = scratch();
  const tasks = ['passed', 'failed'].map((outcome) => ({ outcome, episode: { sawClue: false } })) as never;
  const [run] = [1, 2, 3, 4, 5].map((n) => makeRun(tasks, { dir, project: `p${n}`, setup: { perception: 'none' } }));
  const summary = await writeReports([run!], dir);
  expect(renderEnding(summary)).toMatch(/p5 +50\.0%[^]*Success by domain[^]*Cost: /);
  expect(renderEnding(summary).split('\n').length).toBeLessThanOrEqual(24);
  expect(renderSummary(summary)).not.toContain('saw the clue');
});

test('Allure names its judge, leads to each transcript, says what it lacks, and says when it is out of date', async () => {
  const run = makeRun(['failed']);
  await ego2web(['report', run.dir]);
  await ego2web(['report', run.dir, '--no-allure']);
  await withReport(run.path('allure-report'), async (page) => {
    await expectPage(page.getByText('by the judge ego2web (openai/judge-model)')).toBeVisible();
    await expectPage(page.getByText('out of date')).toHaveCount(0);
    await page.getByText('#0 Find item 0').click();
    const description = page.frameLocator('iframe').first().locator('body');
    await expectPage(description).toContainText('The footage is not in this folder');
    await expectPage(description).not.toContainText('Find item 0');
    const [opened] = await Promise.all([
      page.waitForEvent('popup'),
      description.getByRole('link', { name: 'transcript' }).click(),
    ]);
    await expectPage(opened.locator('dialog')).toContainText('It costs $12.');
  });
  const [{ attempt, verdict }] = resultsOf(run) as [any];
  attempt.saveVerdict({ ...verdict, judge: SECOND });
  await writeReports([run], run.dir);
  await withReport(run.path('allure-report'), (page) => expectPage(page.getByText('out of date')).toBeInViewport());
});

test('in report.html a count opens as many episodes, Shift selects, a reload keeps the place, and an error keeps its looks', async () => {
  const run = makeRun([...Array(98).fill('failed'), ...Array(25).fill('blocked'), 'error'], { screenshot: null });
  const { attempt } = resultsOf(run).at(-1)!;
  attempt.saveStep({ index: 0, action: 'Opened', notices: [], url: 'about:blank', title: '' });
  attempt.saveLook({ tool: 'watch', start: 1, end: 2, afterStep: 0, pictures: [] });
  await writeReports([run], run.dir);
  const look = async (page) => {
    await page.getByRole('link', { name: '98 failed' }).click();
    await expectPage(page.locator('#matches')).toHaveText('98 of 124');
    await page.getByRole('button', { name: 'Show more' }).click();
    const row = page.getByRole('link', { name: '#80', exact: true });
    await row.click();
    await page.keyboard.press('Shift+ArrowRight');
    await expectPage(page.locator('#position')).toHaveText('81 of 98');
    await page.reload();
    await page.getByRole('button', { name: 'Close' }).click();
    await expectPage(row).toBeInViewport();
    await page.reload();
    await expectPage(row).toBeInViewport();
    await page.getByRole('link', { name: '1 error' }).click();
    await page.getByRole('link', { name: '#123' }).click();
    await expectPage(page.locator('dialog')).toContainText('watch the video from 1 s to 2 s');
  };
  await withReport(run.dir, look, 'report.html');
  expect(await filesHolding(run.path('allure-results'), 'Look 1: watch the video')).toHaveLength(1);
});

test('a caveat that agents share says that it holds for each', async () => {
  const spec = { dir: scratch(), dataset: { size: 9 } };
  const [run] = ['a', 'b'].map((project) => makeRun(['passed'], { ...spec, project }));
  const summary = await writeReports([run!], spec.dir);
  expect(renderEnding(summary)).toContain("Each of a and b: the score covers only 1 of the dataset's 9 tasks.");
});

test('the terminal breaks the titles of a wide table between words, and cuts no name', () => {
  const header = [
    'Agent',
    'Success',
    '95% interval',
    'First try',
    'Passed',
    'Failed',
    'Blocked',
    'Without blocked',
    'Unscored',
  ];
  const rows = [['gemini-rewatch (partial)', '40.0%', '35.8–44.4', '39.0%', '200', '250', '40', '44.4%', '10']];
  const lines = textTable({ title: 'Results', header, rows, notes: [] }).split('\n');
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(100);
  for (const word of [...header, rows[0]![0]!].flatMap((text) => text.split(' '))) expect(lines.join()).toContain(word);
});
