import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { loadPersonaDataset, requireTwins } from '../../data/tasks/persona2web/dataset.ts';
import { readHistory, readProfile, requireHistories } from '../../data/tasks/history.ts';
import { scratch } from '../support/commands.ts';
import { publishedFiles, RECORDS } from './support.ts';

afterEach(() => void vi.unstubAllEnvs());

const load = (files: Record<string, string>) => loadPersonaDataset(scratch(files));
const jsonLines = (rows: object[]) => rows.map((row) => JSON.stringify(row)).join('\n');
const without = (pattern: RegExp, files: Record<string, string>) =>
  Object.fromEntries(Object.entries(files).filter(([name]) => !pattern.test(name)));
const TASKS_ONLY = without(/histories/, publishedFiles());

describe('tasks', () => {
  test('the folders count backwards, and each task gets its ground truth from its twin', () => {
    const { tasks } = load(TASKS_ONLY);
    expect(tasks.map(({ id, persona, instruction }) => [id, persona?.level, instruction])).toEqual([
      ['User_One_A1', 2, 'Find trail shoes in my usual size and price range'],
      ['User_One_A2', 1, 'Find trail shoes in size 44 that cost under $90'],
      ['User_One_A3', 0, 'At kestrel.example, find trail shoes in size 44 that cost under $90'],
    ]);
    expect(tasks[0]?.persona).toMatchObject({
      user: 'User_One',
      explicitInstruction: tasks[2]?.instruction,
      website: 'kestrel.example',
      preferences: ['size 44', 'under $90'],
    });
  });

  test.each(['personalization_1', 'personalization_1/User_One_A1.json'])('%s still finds twin and history', (part) => {
    const dataset = loadPersonaDataset(path.join(scratch(publishedFiles()), part));
    expect(dataset.tasks).toMatchObject([{ id: 'User_One_A1', persona: { website: 'kestrel.example' } }]);
    expect(readHistory(dataset.historyOf(dataset.tasks[0]!)!).records).toEqual(RECORDS);
  });

  test("no task is skipped for its user's name, and no stranger's file is read beside a named one", () => {
    expect(load(publishedFiles('Memory_Lane')).size).toBe(3);
    const dir = scratch({ 'mine.jsonl': '{"task_id": "User_One_A3", "intent": "Find"}', 'other.json': '{ broken' });
    expect(loadPersonaDataset(path.join(dir, 'mine.jsonl')).size).toBe(1);
  });

  test("the hub's rows give the ground truth, and a level-0 task where no other row does", () => {
    const truth = { original_query: 'Find trail shoes in size 44 at Kestrel', website: 'kestrel.example' };
    const key = { task_id: 7, task_variant: 'B', user_id: 'user_3' };
    const { tasks } = load({
      'data/ground_truth.jsonl': jsonLines([
        { ...key, ...truth, preference: '{"size": 44, "colours": ["red", "grey"]}' },
      ]),
      'data/queries.csv': 'task_id;task_variant;user_id;level;query\n7;B;user_3;2;Find trail shoes in my size\n',
      'dataset_info.json': '{"description": "not a task"}',
    });
    expect(tasks.map(({ id, persona }) => [id, persona?.level])).toEqual([
      ['user_3_B1', 2],
      ['user_3_B3', 0],
    ]);
    expect(tasks[0]?.persona).toMatchObject({
      explicitInstruction: truth.original_query,
      website: 'kestrel.example',
      preferences: ['size: 44', 'colours: red, grey'],
    });
  });

  test.each([
    ['{"task_id": "User_One_B1", "intent": "Find', /User_One_B1.json, line 1: not valid JSON/],
    ['', /User_One_B1.json is empty/],
    ['{"task_id": "User_One_B1"}', /User_One_B1.json.*no "intent"/],
    ['{"task_id": "7", "intent": "Find"}', /names no user/],
    ['{"task_id": "../../secret_B1", "intent": "Find"}', /cannot name a file/],
    ['{"task_id": "User_One_A1", "intent": "Other words"}', /User_One_A1 is also in .*User_One_A1.json/],
    ['{"task_id": "User_One_B1", "intent": "Find", "start_url": "file:///etc"}', /must be an http\(s\) address/],
  ])('refuses the task file %j', (content, message) => {
    expect(() => load({ ...TASKS_ONLY, 'personalization_1/User_One_B1.json': content })).toThrow(message);
  });

  test('a folder without tasks, and a task without a twin, are named with the remedy', () => {
    expect(() => load({ 'notes.txt': '' })).toThrow(/holds no Persona2Web task.*PERSONA2WEB_DATA/);
    const { tasks } = load(without(/_3/, TASKS_ONLY));
    expect(() => requireTwins(tasks)).toThrow(/Task User_One_A1 has no level-0 twin/);
  });
});

describe('histories', () => {
  const stranger = { ...RECORDS[0], object: "another user's record" };
  test.each(
    Object.entries({
      'memory_bank/User_One.json': `\uFEFF${JSON.stringify({ name: 'User One', memory_bank: RECORDS })}`,
      'User_One.json': JSON.stringify({ memory_bank: RECORDS }),
      'data/user_history/user_one_history.jsonl': jsonLines(RECORDS),
      'histories/User_One.csv': [Object.keys(RECORDS[0]!), ...RECORDS.map(Object.values)]
        .map((row) => row.join(';'))
        .join('\r\n'),
      'data/user_history.jsonl': jsonLines([
        { user_id: 'User_Two', memory_bank: [stranger] },
        { user_id: 'User_One', memory_bank: JSON.stringify(RECORDS) },
      ]),
    }),
  )('reads %s', (name, content) => {
    const dataset = load({ ...TASKS_ONLY, [name]: content });
    expect(readHistory(dataset.historyOf(dataset.tasks[0]!)!).records).toEqual(RECORDS);
  });

  test('a listing reads none, and the check names each one that is missing or broken', () => {
    const dataset = load({
      ...TASKS_ONLY,
      ...publishedFiles('User_Two'),
      ...publishedFiles('User_Three'),
      'histories/User_Three.json': '{"memory_bank": [{"type": "visit"}]}',
    });
    const check = () =>
      requireHistories(
        dataset.tasks.map((task) => dataset.historyOf(task)!),
        '',
      );
    expect(check).toThrow(/The history of User_One is missing: .*histories.User_One.json/);
    expect(check).toThrow(/User_Three.json.* is not a history record/);
    expect(check).not.toThrow(/User_Two/);
  });

  test('PERSONA2WEB_HISTORIES names a folder apart from the tasks', () => {
    vi.stubEnv('PERSONA2WEB_HISTORIES', scratch({ 'User_One.json': JSON.stringify({ memory_bank: RECORDS }) }));
    const dataset = load(TASKS_ONLY);
    expect(readHistory(dataset.historyOf(dataset.tasks[0]!)!).records).toEqual(RECORDS);
  });

  test('a profile is never taken for a history', () => {
    const dataset = load({ ...TASKS_ONLY, 'profiles/User_One.json': '{"profile": ["Wears EU 44"]}' });
    expect(readProfile(dataset.historyOf(dataset.tasks[0]!)!)).toEqual(['Wears EU 44']);
    expect(() => readHistory(dataset.historyOf(dataset.tasks[0]!)!)).toThrow(/is missing/);
  });
});
