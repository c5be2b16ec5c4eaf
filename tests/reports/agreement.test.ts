import { expect, test } from 'vitest';
import { writeReports } from '../../reporters/writeReports.ts';
import { ego2web, scratch } from '../support/commands.ts';
import { makeRun } from '../support/runs.ts';

const agreement = (labels: string, verdicts: string, ...flags: string[]) =>
  ego2web(['agreement', '--labels', 'labels.csv', '--verdicts', 'verdicts.csv', ...flags], {
    cwd: scratch({ 'labels.csv': labels, 'verdicts.csv': verdicts }),
  });

const LABELS = 'agent,task_id,label,annotator\na,1,1,x\na,1,1,y\na,1,0,z\na,2,1,x\na,2,0,y\nb,1,0,x\nb,9,1,x\n';
const VERDICTS = 'agent,task_id,verdict\na,1,1\na,2,1\nb,1,1\nb,2,0\n';

test('--json gives one agreement over all rows and one for each agent, and nothing else on standard output', async () => {
  const { stdout, output } = await agreement(LABELS, VERDICTS, '--json');
  expect(JSON.parse(stdout)).toMatchObject({
    n: 2,
    rate: 0.5,
    kappa: 0,
    tp: 1,
    fp: 1,
    fn: 0,
    tn: 0,
    corrected: null,
    agents: { a: { n: 1, rate: 1, ties: 1 }, b: { n: 1, rate: 0, unlabelled: 1, withoutVerdict: 1 } },
    amongPeople: { n: 2, ties: 1 },
  });
  expect(output).toContain('No verdict matches 1 label row: "9" of "b".');
});

test('the table counts unmatched rows aloud, and sets several judges side by side', async () => {
  const { output } = await agreement(
    LABELS,
    'agent,task_id,judge,verdict\na,1,kind,1\nb,1,kind,1\na,1,fair,1\nb,1,fair,0\nb,2,fair,0\n',
  );
  expect(output).toMatch(/kind +100\.0% +0\.0% +50\.0%\nfair +100\.0% +100\.0% +100\.0%/);
  expect(output).toContain('Unmatched: 1 verdict without a label, 2 labels without a verdict.');
});

test('tables that share no row are an error that shows both', async () => {
  const { code, output } = await agreement('agent,task_id,label\nSeeAct,1,1\n', 'agent,task_id,verdict\nsee-act,1,1\n');
  expect([code, output]).toEqual([1, expect.stringMatching(/"1" of "SeeAct".*"1" of "see-act"/)]);
});

test("a run's results.csv is a verdict table, in which unscored tasks have no verdict", async () => {
  const run = makeRun(['passed', 'blocked', 'error', 'unjudged']);
  await writeReports([run], run.dir);
  const cwd = scratch({ 'labels.csv': 'task_id,label\n0,yes\n1,yes\n2,no\n3,no\n' });
  const { stdout } = await ego2web(
    ['agreement', '--labels', 'labels.csv', '--verdicts', run.path('results.csv'), '--json'],
    { cwd },
  );
  expect(JSON.parse(stdout)).toMatchObject({
    tp: 1,
    fn: 1,
    tn: 0,
    withoutVerdict: 2,
    domains: { 'E-Commerce': { n: 1 } },
  });
});
