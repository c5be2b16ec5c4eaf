import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { parseSpans } from '../../data/tasks/dataset/clues.ts';
import { loadDataset } from '../../data/tasks/dataset/index.ts';
import { loadDotEnv } from '../../data/env.ts';
import { readLabelTable } from '../../data/run/labels/table.ts';
import { readTable } from '../../data/tasks/table/index.ts';
import { taskKey } from '../../data/tasks/task.ts';
import { scratch } from '../support/commands.ts';
import { NOT_WESTERN, WINDOWS_1252 } from './encodings.ts';

const saved = (content: string | Buffer) => path.join(scratch({ 't.csv': content }), 't.csv');
const load = (content: string | Buffer) => loadDataset(saved(content));
const ROW = { id: 1, vid: 'a', instruction: 'Find it.', domain: 'Others', visual_clues: '0:05-0:10' };
const loadRow = (change: object) => load(JSON.stringify([{ ...ROW, ...change }]));
const HEADER = 'id,vid,domain,instruction,visual_clues\n';

describe('quotes', () => {
  test.each([
    ['a later quoted cell', '1,a,Others,"Find it,0:01\n2,b,Others,Find it,0:02\n3,c,Others,"Find it, now",0:03\n'],
    ['a later inch mark', '1,a,Others,"Find it,0:01\n2,b,Others,Find one of 15",0:02\n'],
    ['a later empty cell', '1,a,Others,"Find it,0:01\n2,b,Others,Find it,""\n'],
    ['the next cell', '1,a,Others,"Find it,"0:01"\n2,b,Others,Find it,0:02\n'],
  ])('a quote that runs on to %s is refused', (_, rows) => {
    expect(() => load(HEADER + rows)).toThrow('line 2: a double quote is never closed');
  });

  test.each([
    ['"Red" mug it says', '"Red" mug it says'],
    ['Find the 15" one', 'Find the 15" one'],
    ['"""Red"" mug,\nin é, b, c, d, or e"', '"Red" mug,\nin é, b, c, d, or e'],
  ])('%j is read', (cell, instruction) => {
    expect(load(`${HEADER}0,é,Others,é,\n1,a,Others,${cell},0:01\n`).tasks[1]?.instruction).toBe(instruction);
  });

  test('a quoted cell may hold a line that looks like a row', () => {
    expect(readTable(saved('id,vid,note\n1,a,"Buy:\nmilk,eggs,tea"\n'), ['id']).map(({ cells }) => cells)).toEqual([
      { id: '1', vid: 'a', note: 'Buy:\nmilk,eggs,tea' },
    ]);
  });
});

describe('excluded', () => {
  test.each([
    'N',
    '-',
    '—',
    '0.0',
    '0,0',
    0,
    false,
    'None',
    'n/a',
    '#N/A',
    '<NA>',
    'NaN',
    'No.',
    'FALSCH',
    'not excluded',
  ])('%j runs the task', (excluded) => expect(loadRow({ excluded }).tasks[0]).not.toHaveProperty('excluded'));
  test.each(['Y', 'x', '✓', '1.0', true, 'no stock', 'none left', '売り切れ'])('%j leaves it out', (excluded) => {
    expect(loadRow({ excluded }).tasks[0]?.excluded).toBeTruthy();
  });
  test.each([['?'], [-1], [{}], [[]]])('%j is refused', (excluded) => {
    expect(() => loadRow({ excluded })).toThrow(/row 1.*excluded/);
  });
});

describe('clues', () => {
  const read = (text: string) => parseSpans(text).map(({ start, end }) => `${start}-${end}`);
  test.each(['00:05-00:10, 65-70', '5-10; 1:05-1:10', '5-10 s and 65-70 s', "['5-10', '65-70']", '0:05-0:10\n65-70'])(
    '%j is two spans',
    (text) => expect(read(text)).toEqual(['5-10', '65-70']),
  );
  test.each([
    '2-3 cups at 0:05-0:10',
    'size 8-10 at 0:05-0:10',
    '0:05-0:10 (5 s)',
    '0:05-0:10, a 1980s radio',
    '0:05-0:10, aisle 7',
    '0:05-0:10 (cups 2-3)',
    '0:05-0:10, 1/2 cup',
    '0:05-0:10, for 5 seconds',
    '"0:05-0:10".',
    '0:05s-0:10s',
  ])('the other numbers of %j are no times', (text) =>
    expect(loadRow({ visual_clues: text }).tasks).toEqual(loadRow({}).tasks),
  );
  test.each(
    ['65', '1.05-1.10', 'the lid at 65-70', 'lid (65-70)', '1m05s', '65s', 'the lid at 65']
      .map((rest) => `0:05-0:10, ${rest}`)
      .concat('0:05-0:10 65-70', '65-70 0:05-0:10'),
  )('no part of %j is dropped', (text) => expect(() => read(text)).toThrow('may be another time'));

  test.each([['01:10-01:05'], ['00:50-00:60'], ['throughout'], [65]])(
    '%j is named, and means the whole video',
    (clue) => {
      const { tasks, notices } = loadRow({ visual_clues: clue });
      expect(notices?.[0]).toMatch(/row 1, task 1: visual_clues .* Its clue is the whole video/);
      expect(taskKey(tasks[0]!)).toBe(taskKey(loadRow({ visual_clues: '' }).tasks[0]!));
    },
  );
});

test('a range among words is named, since it may be a time', () => {
  expect(loadRow({ visual_clues: '0:05-0:10, lid 65-70' }).notices?.[0]).toContain(
    '"65-70" in visual_clues is not taken',
  );
});

describe('encodings', () => {
  const withInstruction = (hex: string) =>
    Buffer.concat([Buffer.from(`${HEADER}1,a,Others,"`), Buffer.from(hex, 'hex'), Buffer.from('",\n')]);
  test.each(NOT_WESTERN)('%s is refused: %s', (_name, _text, hex) => {
    expect(() => load(withInstruction(hex))).toThrow(/line 2: the encoding is not UTF-8.*Save the file as UTF-8/);
  });
  test.each(WINDOWS_1252)('Windows-1252 is read: %s', (text, hex) => {
    expect(load(withInstruction(hex)).tasks[0]?.instruction).toBe(text);
  });
  test('Czech in Windows-1250 cannot be told from it, so the doubtful words are shown', () => {
    expect(load(withInstruction(Buffer.from('Najdi \xe8aj', 'latin1').toString('hex'))).notices).toEqual([
      expect.stringContaining('read as Windows-1252, which gives "èaj"'),
    ]);
  });
  test('a file that is only partly UTF-8 is refused', () => {
    expect(() => load(withInstruction(`${Buffer.from('café ').toString('hex')}96`))).toThrow('not UTF-8');
  });
  test('a comment in .env may be in any encoding', () => {
    vi.stubEnv('EGO2WEB_RUN', '');
    loadDotEnv(
      scratch({ '.env': Buffer.from('# \xef\xe0\xef\xea\xe0\nEGO2WEB_RUN=r # \xef\xe0\xef\xea\xe0\n', 'latin1') }),
    );
    expect(process.env.EGO2WEB_RUN).toBe('r');
    vi.unstubAllEnvs();
  });
});

describe('limits', () => {
  test.each([
    ['CSV', `id\n${'1\n'.repeat(4)}`],
    ['CSV that is long, before the fault at its end is read,', `id\n${'1\n'.repeat(99)}"`],
    ['JSON', JSON.stringify(Array(4).fill({ id: 1 }))],
    ['JSON under a key', JSON.stringify({ tasks: Array(4).fill({ id: 1 }) })],
    ['JSON Lines', '{"id":1}\n'.repeat(4)],
  ])('%s is refused for a row past the limit', (_, content) => {
    expect(() => readTable(saved(content), ['id'], 3)).toThrow('more than 3 rows');
  });
  test('empty rows below a table do not count', () => {
    expect(readTable(saved(`id,a\n1,\n2,\n3,\n${',\n'.repeat(9)}`), ['id'], 3)).toHaveLength(3);
  });
});

describe('label columns', () => {
  const read = (content: string, columns?: string) => readLabelTable(saved(content), { kind: 'label', columns });
  test.each([
    ['ID,Agent,Task,Label\n1,a,2,1\n2,a,1,0\n', /task_id in the column "ID" or "Task"/],
    ['Task No,ID,Label\n1,7,1\n2,9,0\n', /"Task No" or "ID"/],
    ['ID,Agent,Task name,Label\n1,a,t-2,1\n2,a,t-1,0\n', /"ID" or "Task name"/],
    ['ID,Agent,Case,Label\n1,a,7,1\n2,b,7,0\n', /"ID" or "Case"/],
    ['ID,Agent,Task,Label\n1,a,Find the cup,1\n2,b,Find the cup,0\n', /"ID" or "Task"/],
    ['task_id,label,human_label\n1,1,0\n', /label in the column "label" or "human_label"/],
    ['task_id,success,result\n1,1,0\n', /"success" or "result"/],
  ])('%j asks which column is meant', (content, question) => {
    expect(() => read(content)).toThrow(question);
  });
  test.each([
    ['ID,Agent,Task,Label\n1,a,2,1\n2,a,1,0\n', 'task_id=Task'],
    ['ID,task_id,Label\n1,2,1\n2,1,0\n', undefined],
    ['ID,Task,Label\n2,#2,1\n1,#1,0\n', undefined],
    ['ID,Task,Success,Result\n2,Find the cup,1,It costs $2\n1,Find the lid,0,None found\n', undefined],
    ['task_id,label,result\n2,1,0\n1,0,1\n', undefined],
    ['task_id,human_label,success\n2,1,0\n1,0,1\n', undefined],
  ])('%j is clear', (content, columns) => {
    expect(read(content, columns).rows.map(({ taskId, success }) => `${taskId} ${success}`)).toEqual([
      '2 true',
      '1 false',
    ]);
  });
  test('two JSON keys that name one column are refused', () => {
    expect(() => read('[{"task_id":1,"taskId":2,"label":1}]')).toThrow('two columns are called "taskId"');
  });
});
