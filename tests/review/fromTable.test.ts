import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readLabels } from '../../data/run/labels/store.ts';
import { labelFromTable } from '../../review/label/fromTable.ts';
import { ego2web, scratch } from '../support/commands.ts';
import { makeRun, makeTask } from '../support/runs.ts';

const table = (...lines: string[]) => path.join(scratch({ 'labels.csv': lines.join('\n') }), 'labels.csv');

test('ego2web label --from counts unmatched rows and ties aloud', async () => {
  const run = makeRun(['passed', 'failed', 'missing'], { project: 'browser-use' });
  const rows = ['0;A;yes', '0;B;no', '1;A;no', '1;B;unsure', '2;A;no', '9;A;no'].map((row) => `Browser_Use;${row}`);
  const file = table('Agent;Case;Annotator;Label', ...rows, 'other;0;A;yes');
  const { code, output } = await ego2web(['label', run.dir, '--from', file, '--columns', 'task_id=case']);
  expect(code).toBe(0);
  expect(output).toContain('1 label left out');
  expect(output).toMatch(/2 unmatched: the run has no finished episode.*line 6/);
  expect(output).toContain('1 unmatched: the agent "other"');
  expect(output).toContain('3 of 6 labels matched: 3 new');
  expect(output).toMatch(/labelled: 2 of 2 \("A" 2, "B" 1\). Tied.*: 1/);
  expect(readLabels([run]).map(({ source }) => source)).toEqual(['table', 'table', 'table']);
});

test('reading a table again adds nothing, and a corrected copy replaces its labels', () => {
  const run = makeRun(['passed', 'failed']);
  const read = (...rows: string[]) => labelFromTable(run, table('task_id,label', ...rows), {}).join('\n');
  read('0,1', '1,1');
  expect(read('0,1', '1,1')).toContain('0 new, 0 changed, 2 already there');
  expect(readdirSync(run.path('labels'))).toHaveLength(1);
  expect(read('0,1', '1,0')).toContain('0 new, 1 changed, 1 already there');
  expect(readLabels([run]).filter(({ success }) => !success)).toHaveLength(1);
});

test('a repeated task needs its repeat named', () => {
  const run = makeRun([['passed', 'failed']]);
  expect(() => labelFromTable(run, table('task_id,label', '0,1'), {})).toThrow(
    /add a repeat column.*nothing was saved/s,
  );
  labelFromTable(run, table('task_id,repeat,label,intent', '0,1,0,0.5'), { as: 'A' });
  const episodeId = run.attempt('agent', makeTask(0), 1).episode()?.id;
  expect(readLabels([run])).toMatchObject([{ episodeId, annotator: 'A', scores: { intent: 0.5 } }]);
});
