import { readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { beforeAll, expect, test } from 'vitest';
import { saveLabels } from '../../data/run/labels/store.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { renderSummary } from '../../reporters/text/terminal.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { read, resultsOf } from '../reports/support.ts';
import { ego2web, scratch } from '../support/commands.ts';
import { makeRun, type AttemptDetails } from '../support/runs.ts';
import reference from './reference.json' with { type: 'json' };
import { personaTask } from './support.ts';

const { name: _, human, judge, ...expected } = reference.cases[1]!;
const closeToReference = Object.fromEntries(
  Object.entries(expected).map(([name, value]) => [name, expect.closeTo(value, 9)]),
);

const personaRun = (attempts: AttemptDetails[]) =>
  makeRun(attempts, {
    project: 'persona-on-demand',
    dataset: { benchmark: 'persona2web' },
    setup: {
      judge: { name: 'persona2web', model: 'openai/judge' },
      details: { scheme: 'on-demand', 'history search': 'keywords only' },
    },
  });

test('scores and causes are broken down by level in every output, and an error is no zero', async () => {
  const scores = (value: number) => ({ website: 1, preference: value, preferenceRetrieval: value, intent: 1 });
  const run = personaRun([
    { outcome: 'passed', task: personaTask(0), verdict: { scores: scores(1) } },
    { outcome: 'failed', task: personaTask(2), verdict: { scores: scores(0), failureType: 'not retrieved' } },
    { outcome: 'failed', task: personaTask(2), verdict: { scores: scores(0.5), failureType: 'not used' } },
    { outcome: 'error', task: personaTask(2) },
  ]);
  const summary = await writeReports([run], run.dir);
  expect(summary.agents['persona-on-demand']?.persona).toMatchObject({
    scheme: 'on-demand',
    scores: { preference: 0.5, websiteRetrieval: null },
    levels: {
      0: { successRate: 1 },
      2: { successRate: 0, graded: 2, scores: { preference: 0.25 }, failures: { 'not retrieved': 1, navigation: 0 } },
    },
  });
  for (const output of [
    renderSummary(summary),
    ...['summary.md', 'report.html'].map((name) => readFileSync(run.path(name), 'utf8')),
  ]) {
    expect(output).toMatch(/mean scores by scheme and level[^]*level 2[^]*0\.25/);
    expect(output).toContain('keywords only');
    expect(output).not.toContain('object misidentification');
  }
});

test("people's grades reach the terminal and the CSV where only the goal check has judged", async () => {
  const attempts = [0, 2, 2].map((level) => ({ outcome: 'failed' as const, task: personaTask(level as 0 | 2) }));
  const run = makeRun(attempts, { dataset: { benchmark: 'persona2web' }, setup: { judge: { name: 'goal' } } });
  const grade = (index: number, annotator: string, preference: number) => ({
    episodeId: resultsOf(run)[index]!.episode!.id,
    annotator,
    source: 'table' as const,
    opinion: { success: false, scores: { website: 1, preference } },
  });
  saveLabels(run, [grade(1, 'first', 0), grade(1, 'second', 0.5), grade(2, 'first', 1)]);
  const terminal = renderSummary(await writeReports([run], run.dir));
  expect(terminal).toMatch(/people's mean grades[^]*level 2 +2 +1\.00 +0\.63 +–/);
  const rows = parse<Record<string, string>>(read(run, 'results.csv'), { columns: true });
  expect(rows.map((row) => [row.label_website, row.label_preference, row.label_intent])).toEqual([
    ['', '', ''],
    ['1', '0.25', ''],
    ['1', '1', ''],
  ]);
});

let graded: RunFolder;
beforeAll(() => {
  const verdictOf = (preference: number) => ({ scores: { website: 1, preference, intent: 1 } });
  graded = personaRun(
    judge.map((score) => ({
      outcome: score < 1 ? 'failed' : 'passed',
      task: personaTask(2),
      verdict: verdictOf(score),
    })),
  );
  const labels = graded.plans()[0]!.tasks.map((task, index) => ({
    episodeId: graded.attempt('persona-on-demand', task).episode()!.id,
    annotator: 'first',
    source: 'table' as const,
    opinion: { success: human[index] === 1, scores: { preference: human[index]! } },
  }));
  saveLabels(graded, labels);
});

test("a run's graded labels give the reference statistics in the report", async () => {
  const summary = await writeReports([graded], graded.dir);
  const preference = { n: 30, ...closeToReference, alphaAmongPeople: null };
  expect(summary.humanLabels?.graded).toEqual({ 'persona2web (openai/judge)': { preference } });
  expect(readFileSync(graded.path('report.html'), 'utf8')).toContain(expected.spearman.toFixed(3));
});

test('`ego2web agreement` gives them from a table of grades and results.csv', async () => {
  await writeReports([graded], graded.dir);
  const rows = human.map((score, id) => `${id};1;${String(score).replace('.', ',')};1`);
  const labels = path.join(
    scratch({ 'grades.csv': ['task_id;website;preference;intent', ...rows].join('\n') }),
    'grades.csv',
  );
  const args = ['agreement', '--labels', labels, '--verdicts', graded.path('results.csv')];
  const [text, json] = await Promise.all([ego2web(args), ego2web([...args, '--json'])]);
  const [agreement] = Object.values<any>(JSON.parse(json.stdout).graded);
  expect(agreement.preference).toMatchObject(closeToReference);
  expect(agreement.website).toMatchObject({ accuracy: 1, pearson: null });
  expect(text.stdout).toMatch(
    new RegExp(`preference +30 +${expected.accuracy.toFixed(3)} +${expected.pearson.toFixed(3)}`),
  );
});
