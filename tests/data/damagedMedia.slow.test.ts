import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { intactEvidence, isWhole, saveEvidence } from '../../data/run/evidence.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { rememberIn } from '../../util/cache.ts';
import { writeAtomically } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';
import { cachePath } from '../../util/paths.ts';
import { askCached } from '../../data/video/askAboutVideo.ts';
import { ffmpeg } from '../../data/video/ffmpeg.ts';
import { fromStartToEnd, spreadOver } from '../../data/video/spans.ts';
import { openVideo } from '../../data/video/video.ts';
import { readJson, scratch } from '../support/commands.ts';
import { clockVideo, runFfmpeg } from './videos.ts';

const clues = [{ start: 0, end: 1 }];
const task = { id: '1', instruction: 'Find it.', domain: 'Others', sites: [], video: { id: 'clock', clues } };
let clock: string;

beforeAll(() => void (clock = clockVideo('clock.mp4')));
beforeEach(() => {
  vi.stubEnv('EGO2WEB_CACHE', scratch());
  return () => vi.unstubAllEnvs();
});

const DAMAGE: Record<string, (bytes: Buffer) => Buffer> = {
  emptied: () => Buffer.alloc(0),
  zeroed: (bytes) => Buffer.alloc(bytes.length),
  truncated: (bytes) => bytes.subarray(0, -20),
  overwritten: (bytes) => Buffer.from(bytes).fill(7, bytes.length - 30, bytes.length - 10),
};
const damage = (file: string, how: string) => fs.writeFileSync(file, DAMAGE[how]!(fs.readFileSync(file)));
const contents = (files: { path: string }[]) => files.map((file) => fs.readFileSync(file.path));

test.each(Object.keys(DAMAGE))('frames, clips and evidence that were %s are made again', async (how) => {
  const [run, video] = [new RunFolder(scratch()), await openVideo(clock)];
  await saveEvidence(run, task, video);
  const cached = async () => [await video.clip(clues), ...(await video.framesAt(spreadOver(clues, 8, fromStartToEnd)))];
  const whole = contents(await cached());
  const evidence = (await intactEvidence(run, task))!;
  for (const file of [evidence.clip, evidence.frames[3]!]) {
    damage(file.path, how);
    expect(await intactEvidence(run, task)).toBeUndefined();
    if (file === evidence.clip) for (const each of await cached()) damage(each.path, how);
    await saveEvidence(run, task, video);
    expect(contents([evidence.clip, ...evidence.frames])).toEqual(whole);
  }
  expect(contents(await cached())).toEqual(whole);
});

test('evidence without hashes is kept, unless it is cut short or its video is HDR', async () => {
  const run = new RunFolder(scratch());
  const indexFile = path.join(run.evidenceDir(task), 'evidence.json');
  const isKept = async (file: string, cut?: string, how = 'truncated') => {
    const video = await openVideo(file);
    await saveEvidence(run, task, video);
    const { frames, mediaVersion: _version, ...index } = readJson(indexFile);
    const released = { ...index, frames: frames.map(({ hash: _hash, ...frame }: { hash: string }) => frame) };
    fs.writeFileSync(indexFile, JSON.stringify(released));
    if (cut) damage(path.join(run.evidenceDir(task), cut), how);
    await saveEvidence(run, task, video);
    return readJson(indexFile).mediaVersion === undefined;
  };
  expect(await isKept(clock)).toBe(true);
  expect(await isKept(clock, 'clip.mp4')).toBe(false);
  expect(await isKept(clock, 'frame-2.jpg')).toBe(false);
  expect(await isKept(clock, 'frame-2.jpg', 'zeroed')).toBe(false);
  expect(await isKept(path.join(import.meta.dirname, 'phone/hlg.mp4'))).toBe(false);
});

test('the probe, frames and captions that version 0.1.0 cached are not reused', async () => {
  const file = path.join(import.meta.dirname, 'phone/trimmed.mp4');
  const hash = hashOf(fs.readFileSync(file));
  const stale = { seconds: 9, frameTimes: [0], pixels: 1, isPlayable: true };
  await rememberIn(cachePath('probes'))(hash, z.unknown(), async () => stale);
  writeAtomically(cachePath('videos', hash, 'frame-0.jpg'), 'stale');
  const video = await openVideo(file);
  expect(video.seconds).toBe(7.2);
  expect(isWhole((await video.framesAt([0]))[0]!.path)).toBe(true);

  const [remember, schema] = [rememberIn(scratch()), z.object({ seen: z.string() })];
  const releasedKey = ['own', undefined, 'What?', z.toJSONSchema(schema), { video: hash, spans: clues, frames: 1 }];
  await remember(releasedKey, schema, async () => ({ seen: 'stale' }));
  const model = { id: 'own', generate: () => Promise.reject(new Error('Asked again.')) };
  const footage = { video, spans: clues, frames: 1 };
  await expect(askCached(model, remember, { prompt: 'What?', schema, footage })).rejects.toThrow('Asked again.');
});

test('a full cache disk is ENOSPC, and not a damaged video', async ({ skip }) => {
  const [disk, file] = [scratch(), path.join(scratch(), 'noise.mp4')];
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=32k', 'tmpfs', disk]).status !== 0) skip('Mounting needs root.');
  onTestFinished(() => void spawnSync('umount', [disk]));
  runFfmpeg('-f', 'lavfi', '-i', 'color=gray:s=640x480:r=2:d=2,noise=alls=90:allf=t', '-preset', 'ultrafast', file);
  const video = await openVideo(file);
  vi.stubEnv('EGO2WEB_CACHE', disk);
  for (const make of [() => video.frames(1), () => video.clip(), () => video.clip(clues)]) {
    await expect(make()).rejects.toMatchObject({ code: 'ENOSPC' });
  }
});

test.skipIf(!fs.existsSync('/dev/full'))('ffmpeg that cannot write gives ENOSPC', async () => {
  await expect(ffmpeg(['-i', clock, '-c', 'copy', '-f', 'mp4', '/dev/full'])).rejects.toMatchObject({ code: 'ENOSPC' });
});
