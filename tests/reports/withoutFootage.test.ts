import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { beforeAll, expect, test, vi } from 'vitest';
import { loadDataset, SAMPLE_PATH, videoOf } from '../../data/tasks/dataset/index.ts';
import { readEvidence, saveEvidence } from '../../data/run/evidence.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { openVideo } from '../../data/video/video.ts';
import { copyWithoutFootage } from '../../reporters/merge/withoutFootage.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { ego2web, scratch } from '../support/commands.ts';
import { makeRun, makeTask, PIXEL } from '../support/runs.ts';
import { charge, label, read } from './support.ts';

function filesOf(dir: string) {
  const entries = fs.readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const files = entries.map(({ parentPath, name }) => path.join(parentPath, name));
  return new Map(files.map((file) => [path.relative(dir, file), fs.readFileSync(file)]));
}

/** The files that hold a piece from the middle of any of `footage`, as bytes or in base64 at any alignment. */
function filesWith(footage: Buffer[], dir: string) {
  const pieces = footage.flatMap((bytes) => {
    const piece = (shift: number) => bytes.subarray((bytes.length >> 1) + shift).subarray(0, 90);
    return [piece(0), ...[0, 1, 2].map((shift) => piece(shift).toString('base64'))];
  });
  return [...filesOf(dir)].filter(([, bytes]) => pieces.some((piece) => bytes.includes(piece))).map(([name]) => name);
}

const contentsOf = (dir: string) => [...filesOf(dir)].map(([name, bytes]) => [name, bytes.toString('base64')]);

let run: RunFolder;
let footage: Buffer[];

beforeAll(async () => {
  vi.stubEnv('EGO2WEB_CACHE', scratch());
  const [look, quoted, earlier] = [randomBytes(3000), randomBytes(3000), randomBytes(3000)];
  const pictures = [{ seconds: 1, file: 'look-1-1.jpg' }];
  run = makeRun([
    { outcome: 'failed', episode: { looks: [{ tool: 'watch', start: 0, end: 2, afterStep: 0, pictures }] } },
    'passed',
    { outcome: 'error', error: `The request was refused:\n${quoted.toString('base64')}` },
  ]);
  const sample = loadDataset(SAMPLE_PATH);
  await saveEvidence(run, makeTask(0), await openVideo(videoOf(sample, sample.tasks[0]!)));
  const attempt = run.attempt('agent', makeTask(0));
  fs.writeFileSync(path.join(attempt.dir, 'look-1-1.jpg'), look);
  fs.writeFileSync(path.join(attempt.dir, 'a-file-of-a-later-version.json'), JSON.stringify(look.toString('base64')));
  const restarted = run.attempt('agent', makeTask(2));
  const { message } = restarted.error()!;
  fs.writeFileSync(path.join(restarted.dir, 'look-1-1.jpg'), earlier);
  restarted.reset();
  restarted.saveError(message);
  charge(run, 0, 'agent', 0.25);
  label(run, [true]);
  const { clip, frames } = readEvidence(run, makeTask(0))!;
  footage = [look, quoted, earlier, ...[clip, ...frames].map((file) => fs.readFileSync(file.path))];
  await writeReports([run], run.dir);
});

test('no file of the copy holds footage, its figures are the same, and the run is untouched', async () => {
  const before = contentsOf(run.dir);
  const out = new RunFolder(path.join(scratch(), 'shared'));
  const { output } = await ego2web(['report', run.dir, '--no-footage', '--out', out.dir]);
  expect(output).toContain('holds no footage');
  for (const bytes of footage) expect(filesWith([bytes], run.dir)).not.toEqual([]);
  expect(filesWith(footage, out.dir)).toEqual([]);
  expect(read(out, 'summary.json')).toBe(read(run, 'summary.json'));
  expect(parse<{ error: string }>(read(out, 'results.csv'), { columns: true })[2]!.error).toBe(
    'The request was refused:\n[encoded data left out]',
  );
  expect(fs.readFileSync(path.join(out.attempt('agent', makeTask(0)).dir, 'step-001.png'))).toEqual(PIXEL);
  expect(contentsOf(run.dir)).toEqual(before);
});

test('an earlier copy is replaced whole, until it has gained footage or labels', async () => {
  const out = new RunFolder(scratch());
  copyWithoutFootage([makeRun(['passed'], { project: 'other' })], out);
  await writeReports([out], out.dir);
  copyWithoutFootage([run], out);
  expect(Object.keys((await writeReports([out], out.dir)).agents)).toEqual(['agent']);

  await writeReports([run], out.dir);
  expect(() => copyWithoutFootage([run], out)).toThrow('may hold footage');
  const labelled = new RunFolder(scratch());
  copyWithoutFootage([run], labelled);
  label(labelled, [false], { annotator: 'second' });
  expect(() => copyWithoutFootage([run], labelled)).toThrow('such as labels/');
});

test('the run itself, a link to it and a folder in use are refused, and stay as they are', async () => {
  const before = contentsOf(run.dir);
  const link = path.join(scratch(), 'link');
  fs.symlinkSync(run.dir, link);
  for (const dir of [run.dir, link])
    expect(() => copyWithoutFootage([run], new RunFolder(dir))).toThrow('is the run itself');
  const inUse = scratch({ 'report/frame.jpg': 'a frame' });
  expect(() => copyWithoutFootage([run], new RunFolder(inUse))).toThrow('such as report/frame.jpg');
  expect([...filesOf(inUse).keys()]).toEqual([path.join('report', 'frame.jpg')]);
  expect(await ego2web(['report', run.dir, '--no-footage'])).toMatchObject({
    code: 1,
    output: expect.stringContaining('Add --out DIR'),
  });
  expect(contentsOf(run.dir)).toEqual(before);
});
