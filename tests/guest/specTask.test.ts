import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { loadDataset, requireVideos, SAMPLE_PATH, videoOf } from '../../data/tasks/dataset/index.ts';
import { readSpecTask, withSpecTasks } from '../../data/tasks/dataset/specTasks.ts';
import { taskKey } from '../../data/tasks/task.ts';
import { scratch } from '../support/commands.ts';

const dir = scratch({ 'mug.mp4': 'no video' });
const GOOD = { id: 'mug', instruction: 'Find this mug on Amazon.', video: 'mug.mp4' };
const read = (fields: object = {}, spec = path.join(dir, 'a.spec.ts')) => readSpecTask({ ...GOOD, ...fields }, spec);

test('a task is read as a row is, and is the same task wherever its video lies', () => {
  const fields = { id: 7, clues: ['0:01-0:02', { start: 3, end: 4 }], domain: 'ecommerce' };
  const { task, videoFile } = read(fields);
  const clues = [1, 3].map((start) => ({ start, end: start + 1 }));
  expect(task).toMatchObject({ id: '7', domain: 'E-Commerce', sites: ['amazon'], video: { clues } });
  expect(videoFile).toBe(path.join(dir, 'mug.mp4'));
  expect(taskKey(read({ ...fields, video: pathToFileURL('/elsewhere/mug.mp4') }).task)).toBe(taskKey(task));
  expect(read({ video: 'package.json' }).videoFile).toBe(path.resolve('package.json'));
});

test.for([
  [{ id: undefined }, 'ego2webTask: id must be text or a whole number.'],
  [{ instruction: ' ' }, '"mug": instruction is empty.'],
  [{ video: undefined }, "video must be a file's path"],
  [{ clues: '00:09-00:02' }, 'clues ends at 00:02, before it starts at 00:09'],
  [{ clues: [{ start: 9, end: 2 }] }, 'clues ends before it starts'],
  [{ domain: 'E-Comerce' }, 'Did you mean "E-Commerce"?'],
  [{ startUrl: '/shop' }, 'startUrl must be a whole address'],
  [{ start_url: 'http://a.test' }, 'has no field start_url: it takes an object with id'],
] as const)('%j is refused', ([fields, message]) => {
  expect(() => read(fields)).toThrow(message);
});

test('a clash of ids names both places, and a missing video its spec', async () => {
  expect(() => withSpecTasks(undefined, [read(), read({}, 'b.spec.ts')])).toThrow(
    /b\.spec\.ts: the id "mug" is also used in .*a\.spec\.ts/,
  );
  expect(() => withSpecTasks(loadDataset(SAMPLE_PATH), [read({ id: 3 })])).toThrow('"3" is also used in the sample');
  const dataset = withSpecTasks(undefined, [read({ video: 'gone.mp4' })]);
  expect(videoOf(dataset, dataset.tasks[0]!)).toBe(path.join(dir, 'gone.mp4'));
  await expect(requireVideos(dataset, dataset.tasks)).rejects.toThrow(
    /a\.spec\.ts, task mug: .*gone\.mp4[^]*spec's folder/,
  );
});

test("a command that selects part of a run leaves its dataset's name, hash and size alone", () => {
  const sample = loadDataset(SAMPLE_PATH);
  expect(withSpecTasks(sample, [])).toBe(sample);
  const whole = withSpecTasks(sample, [read(), read({ id: 'cup' })]);
  const { name, hash, size } = whole;
  expect({ name, size }).toEqual({ name: 'the sample and your specs', size: 22 });
  const earlier = { dataset: whole, tasks: whole.tasks.slice(15) };
  expect(withSpecTasks(sample, [], earlier)).toMatchObject({ name, hash, size });
  expect(withSpecTasks(undefined, [read()], earlier)).toMatchObject({ name, hash, size });
  expect(withSpecTasks(undefined, [read({ instruction: 'Edited.' })], earlier).hash).not.toBe(hash);
});
