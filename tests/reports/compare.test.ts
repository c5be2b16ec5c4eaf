import { expect, test } from 'vitest';
import { ego2web } from '../support/commands.ts';
import { makeRun } from '../support/runs.ts';

test('differences in judge, limits and tasks come before any score', async () => {
  const a = makeRun(['passed', 'passed', 'failed', 'passed', 'passed', 'passed']);
  const reworded = { outcome: 'failed', task: { instruction: 'Something else.' } } as const;
  const b = makeRun(['passed', 'blocked', 'passed', 'error', reworded], {
    setup: { maxSteps: 15, judge: { name: 'webvoyager' } },
  });
  const { code, output } = await ego2web(['compare', a.dir, b.dir]);
  const before = output.slice(0, output.indexOf('%'));
  expect(code).toBe(0);
  expect(before).toContain('step limit: 40 in A, 15 in B');
  expect(before).toContain('judge: ego2web (openai/judge-model) in A, webvoyager in B');
  expect(before).toContain('1 task only in A, left out: #5');
  expect(before).toContain('under the same id, left out: #4');
  expect(before).toContain('unscored on one side or both, left out: #3');
  expect(output).toContain('On 3 paired tasks');
  expect(output).toMatch(/#1 +passed +failed +Find item 1.*\n#2 +failed +passed/);
});

test('repeats of a task count as one task', async () => {
  const run = makeRun([Array(10).fill('passed'), ['passed', 'failed', ...Array(8).fill('error')]]);
  makeRun([Array(10).fill('failed'), Array(10).fill('failed')], { dir: run.dir, project: 'local:7b' });
  const { stdout } = await ego2web(['compare', `${run.dir}:agent`, `${run.dir}:local:7b`, '--json']);
  const { paired, result, differences } = JSON.parse(stdout);
  expect([paired, differences]).toEqual([2, []]);
  expect(result).toMatchObject({ successRateA: 0.75, difference: 0.75, betterA: 2, betterB: 0, pValue: 0.5 });
  expect(result.interval[0]).toBeLessThan(0);
});

test('a run of several projects asks which one', async () => {
  const run = makeRun(['passed']);
  makeRun(['failed'], { dir: run.dir, project: 'other' });
  const { code, output } = await ego2web(['compare', '.', '.:other'], { cwd: run.dir });
  expect([code, output]).toEqual([1, '. holds several projects. Name one of:\n  .:agent\n  .:other\n']);
});

test('runs with no task in common fail, and say why', async () => {
  const other = makeRun([{ outcome: 'passed', task: { id: 'x' } }]);
  const { code, output } = await ego2web(['compare', makeRun(['passed']).dir, other.dir]);
  expect([code, output]).toEqual([1, expect.stringMatching(/only in B, left out: #x[^]*nothing to compare/)]);
});
