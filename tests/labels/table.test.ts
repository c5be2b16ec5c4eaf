import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readLabelTable } from '../../data/run/labels/table.ts';
import { answerIn } from '../../data/run/labels/values.ts';
import { scratch } from '../support/commands.ts';

function read(content: string, options: { kind?: 'label' | 'verdict'; columns?: string } = {}) {
  const table = readLabelTable(path.join(scratch({ table: content }), 'table'), { kind: 'label', ...options });
  return { ...table, short: table.rows.map((row) => `${row.agent} ${row.taskId} ${row.success}`) };
}

test.each([
  ['plain CSV', 'agent,task_id,label\na,1,1\nb,1,0\n'],
  ['a spreadsheet', '\uFEFFMy labels;;\r\n;;\r\nAgent;Task ID;Label\r\na;1; YES \r\n;;\r\nb;1;No\r\n'],
  ['words', 'task\tmodel\tsuccess\n#1\ta\tSuccessful\n1.0\tb\tUnsuccessful\n'],
  ['JSON', '[{"agent":"a","task_id":1,"label":true},{"agent":"b","taskId":"1","label":0}]'],
  ['JSON Lines', '{"agent":"a","task_id":1,"label":"success"}\n{"agent":"b","task_id":1,"label":"FAILURE"}\n'],
  ['a column per agent', 'Round one\ntask_id,instruction,a,b\n1,Find it,1,0\n'],
  ['marked columns per agent', 'task_id,checked,a_label,b_label\n1,yes,1,0\n'],
])('reads %s', (_name, content) => {
  expect(read(content).short).toEqual(['a 1 true', 'b 1 false']);
});

test('--columns names other headers, and says when one is absent', () => {
  const content = 'Who,Case,label,Was it right?\na,7,0,yes\n';
  expect(read(content, { columns: 'agent=who, task_id=Case,label=Was it right?' }).short).toEqual(['a 7 true']);
  expect(read(content, { columns: 'agent=who,task_id=case,label=rihgt' }).notes.join()).toContain('"rihgt"');
  expect(() => read(content, { columns: 'colour=red' })).toThrow(/takes field=header/);
  expect(() => read(content)).toThrow(/no task_id column.*"Case".*--columns task_id=HEADER/s);
});

test('a verdict is never read as a human label', () => {
  expect(() => read('agent,task_id,verdict\na,1,1\n')).toThrow(/no label column/);
  expect(() => read('task_id,verdict\n1,1\n')).toThrow(/no label column/);
  const both = 'agent,task_id,label,verdict\na,1,1,0\n';
  expect([read(both).short, read(both, { kind: 'verdict' }).short]).toEqual([['a 1 true'], ['a 1 false']]);
});

test('outcomes that are no verdict are left out and counted', () => {
  const rows = ['passed', 'blocked', 'error', 'unjudged', ''].map((outcome, id) => `a,${id},${outcome}`);
  const { short, notes } = read(['project,task_id,outcome', ...rows].join('\n'), { kind: 'verdict' });
  expect(short).toEqual(['a 0 true', 'a 1 false']);
  expect(notes.join()).toContain('3 verdicts left out');
});

test.each(['sucess', '2', '0.5', '-1', 'not ok', '!pass', 'yes?'])('refuses the label %s by line', (value) => {
  expect(() => read(`agent,task_id,label\na,1,1\na,2,${value}\n`)).toThrow(`line 3: "label" is "${value}"`);
});

test('nobody votes twice', () => {
  const header = 'agent,task_id,annotator,label\n';
  expect(read(`${header}a,1,A,1\na,1, a,1\na,1,B,0\n`).rows.map((row) => row.annotator)).toEqual(['A', 'B']);
  expect(() => read(`${header}a,1,A,1\na,1,A,0\n`)).toThrow(/line 3 contradicts .*line 2/);
  expect(() => read('agent,task_id,verdict\na,1,1\na,1,0\n', { kind: 'verdict' })).toThrow(/contradicts/);
});

test('several people may share an attempt by rows or by columns', () => {
  const unnamed = read('agent,task_id,label\na,1,1\na,1,0\n');
  expect(unnamed.rows.map((row) => row.annotator)).toEqual([undefined, 'unnamed 2']);
  expect(unnamed.notes.join()).toContain('another person');
  expect(read('agent,task_id,rater 1,rater 2\na,1,1,0\n').rows).toMatchObject([
    { annotator: 'rater 1', success: true },
    { annotator: 'rater 2', success: false },
  ]);
});

test('graded scores decide success where no column does', () => {
  expect(read('agent;task_id;website;preference;intent\na;1;1;1;100%\na;2;1;0,5;\n').rows).toMatchObject([
    { success: true, scores: { website: 1, preference: 1, intent: 1 } },
    { success: false, scores: { website: 1, preference: 0.5 } },
  ]);
  expect(() => read('agent,task_id,label,intent_score\na,1,1,4\n')).toThrow(/a score from 0 to 1/);
  expect(read('agent,task_id,label,website\na,1,1,shop.example\n').rows[0]?.scores).toBeUndefined();
});

test('no negation of a success reads as one', () => {
  const success = fc.mixedCase(fc.constantFrom('success', 'successful', 'passed', 'correct', 'true', '1'));
  const negation = fc.constantFrom('un', 'in', 'not ', 'no ', 'non-', '!', '-', 'not_');
  const property = fc.property(
    success,
    negation,
    (word, not) => answerIn(word) === true && answerIn(not + word) !== true,
  );
  fc.assert(property, { seed: 1 });
});
