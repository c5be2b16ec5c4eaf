import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { readEvidence, saveEvidence } from '../../data/run/evidence.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { fitSpans, spreadOver } from '../../data/video/spans.ts';
import { openVideo } from '../../data/video/video.ts';
import { ROOT, scratch, start } from '../support/commands.ts';
import { clockVideo, greys, runFfmpeg, sizeOf, timesShown, turnUpright } from './videos.ts';

const PLACE = '+48.8577+002.2950/';
let clock: string;

beforeAll(() => {
  clock = clockVideo('-my clip: 100%.MOV', '-metadata', `location=${PLACE}`, '-movflags', '+faststart', '-qp', '1');
});
beforeEach(() => {
  vi.stubEnv('EGO2WEB_CACHE', path.join(scratch(), '50% full'));
  return () => vi.unstubAllEnvs();
});

const expectTimes = (shown: number[], times: number[]) =>
  expect(shown).toEqual(times.map((time) => expect.closeTo(time, 0.8)));
const shownIn = (frames: { path: string }[]) => frames.flatMap((frame) => timesShown(frame.path));

describe('frames', () => {
  test('are those on screen at the times asked for, in that order, up to the last', async () => {
    const video = await openVideo(clock);
    const frames = await video.framesAt([7.39, 0, 99, 2.5]);
    expect(video.seconds).toBe(10);
    expect(frames.map(({ seconds }) => seconds)).toEqual([7.39, 0, 10, 2.5]);
    expectTimes(shownIn(frames), [7.3, 0, 9.9, 2.5]);
  });

  test('show the picture that is held during a gap, as do clips', async () => {
    const video = await openVideo(
      clockVideo('gap.mp4', '-vf', "select='not(between(t,2.05,8))'", '-fps_mode', 'vfr', '-qp', '1'),
    );
    expectTimes(shownIn(await video.framesAt([6])), [2]);
    expectTimes([...new Set(timesShown((await video.clip([{ start: 4, end: 6 }])).path))], [2]);
  });

  test.each(['camera.mts', 'old.avi'])('are right in %s, whose index is poor', async (name) => {
    const video = await openVideo(clockVideo(name, '-c:v', 'libx264', '-qp', '1', '-g', '30', '-bf', '0'));
    expectTimes(shownIn(await video.framesAt([4.5])), [4.5]);
    expectTimes(timesShown((await video.clip([{ start: 4.5, end: 6 }])).path).slice(0, 1), [4.5]);
  });

  test('count from the start of a video that was trimmed without encoding', async () => {
    const trimmed = path.join(scratch(), 'trimmed.mp4');
    runFfmpeg('-ss', '3', '-i', clock, '-c', 'copy', trimmed);
    const video = await openVideo(trimmed);
    expect(video.seconds).toBe(7);
    expectTimes(shownIn(await video.framesAt([0, 2])), [3, 5]);
  });

  test('and clips are upright and at most 1280 pixels long', async () => {
    const file = path.join(scratch(), 'portrait.mp4');
    runFfmpeg('-f', 'lavfi', '-i', 'color=white:s=800x200:r=1:d=1,pad=1600:200', '-pix_fmt', 'yuv420p', file);
    turnUpright(file);
    const video = await openVideo(file);
    for (const made of [(await video.frames(1))[0]!, await video.clip()]) {
      expect(sizeOf(made.path)).toEqual([160, 1280]);
      expect(
        greys(made.path, '1x2')
          .slice(0, 2)
          .map((grey) => grey > 128),
      ).toEqual([true, false]);
    }
  });
});

describe('clips', () => {
  test('join their spans in order, and stop at the end of the video', async () => {
    const video = await openVideo(clock);
    const shown = timesShown(
      (
        await video.clip([
          { start: 8, end: 180 },
          { start: 1, end: 2 },
        ])
      ).path,
    );
    expect(shown).toHaveLength(30);
    expectTimes([shown[0]!, shown[9]!, shown[10]!, shown[29]!], [1, 1.9, 8, 9.9]);
  });

  test('lose the GPS tag, and the whole video keeps its pictures bit for bit', async () => {
    const video = await openVideo(clock);
    const [whole, part] = [await video.clip(), await video.clip([{ start: 1, end: 3 }])];
    const tags = (file: string) => runFfmpeg('-i', file, '-f', 'ffmetadata', '-').toString();
    const packets = (file: string) => runFfmpeg('-i', file, '-c', 'copy', '-f', 'md5', '-').toString();
    expect(tags(clock)).toContain('48.857');
    expect(tags(whole.path) + tags(part.path)).not.toMatch(/location|48\.857/);
    expect(packets(whole.path)).toBe(packets(clock));
  });

  test('may cover a stretch after the sound has ended', async () => {
    const video = await openVideo(
      clockVideo('sound.mkv', '-f', 'lavfi', '-i', 'sine=d=2', '-c:a', 'pcm_s16le', '-c:v', 'libx264'),
    );
    expect(timesShown((await video.clip([{ start: 6, end: 8 }])).path)).toHaveLength(20);
  });
});

describe('the cache', () => {
  test('serves a copy under another name with no ffmpeg, but not a changed file', async () => {
    const first = await openVideo(clock);
    const made = [await first.frames(3), await first.clip([{ start: 1, end: 3 }])];
    const copy = path.join(scratch(), 'copy.mp4');
    fs.copyFileSync(clock, copy);
    vi.stubEnv('EGO2WEB_FFMPEG', path.join(scratch(), 'no-ffmpeg'));
    const second = await openVideo(copy);
    expect([await second.frames(3), await second.clip([{ start: 1, end: 3 }])]).toEqual(made);
    fs.appendFileSync(copy, 'more');
    await expect(openVideo(copy)).rejects.toThrow(/EGO2WEB_FFMPEG is ".*no-ffmpeg", which does not run/);
  });

  test('gives racing processes the same whole files, and keeps no scraps', async () => {
    const script = `const { openVideo } = await import(process.argv[1]); const video = await openVideo(process.argv[2]);
      console.log(JSON.stringify(await Promise.all([video.frames(2), video.clip([{ start: 2, end: 4 }])])))`;
    const args = ['--input-type=module', '-e', script, path.join(ROOT, '.compiled/data/video/video.js'), clock];
    const env = { EGO2WEB_CACHE: scratch() };
    const results = await Promise.all([1, 2, 3].map(() => start(process.execPath, args, { cwd: ROOT, env })));
    expect(new Set(results.map(({ output }) => output)).size).toBe(1);
    const [frames, clip] = JSON.parse(results[0]!.stdout);
    expectTimes(shownIn(frames), [2.5, 7.5]);
    expect(fs.readdirSync(path.dirname(clip.path))).toHaveLength(3);
  });
});

describe('a bad file', () => {
  const half = (file: string) => fs.readFileSync(file).subarray(0, fs.statSync(file).size * 0.8);

  test.each([
    ['cut off after its index', () => half(clock), 'is truncated'],
    ['cut off before its index', () => half(clockVideo('a.mp4')).subarray(0, 1500), 'is truncated'],
    ['cut off, in Matroska', () => half(clockVideo('a.mkv')), 'is truncated'],
    ['an error page', () => '<html>Not found</html>', 'is not a video'],
    ['empty', () => '', 'is not a video'],
    ['sound alone', () => runFfmpeg('-f', 'lavfi', '-i', 'sine=d=1', '-f', 'matroska', '-'), 'is not a video'],
    ['a playlist of other files', () => 'ffconcat version 1.0\nfile other.mov\n', 'is not a video'],
  ])('is named when it is %s', async (_, content, problem) => {
    const dir = scratch({ 'bad.mp4': content(), 'other.mov': fs.readFileSync(clock) });
    await expect(openVideo(path.join(dir, 'bad.mp4'))).rejects.toThrow(`bad.mp4 ${problem}`);
  });
});

test('evidence is the clip and eight frames of the clue spans, and outlives the cache', async () => {
  const run = new RunFolder(scratch());
  const clues = [
    { start: 2, end: 4 },
    { start: 8, end: 12 },
  ];
  const task = { id: '1', instruction: 'Find it.', domain: 'Others', sites: [], video: { id: 'clock', clues } };
  expect(readEvidence(run, task)).toBeUndefined();
  const video = await openVideo(clock);
  await Promise.all([saveEvidence(run, task, video), saveEvidence(run, task, video)]);
  fs.rmSync(process.env.EGO2WEB_CACHE!, { recursive: true });
  const { clip, frames } = readEvidence(run, task)!;
  expectTimes(shownIn(frames), [2, 2.6, 3.3, 3.9, 8, 8.6, 9.3, 9.9]);
  expect(timesShown(clip.path)).toHaveLength(40);
});

test('any spans give as many times as asked for, inside the video, with one in every span', () => {
  const span = fc.tuple(fc.nat(200), fc.nat(60)).map(([start, length]) => ({ start, end: start + length }));
  const property = fc.property(fc.array(span, { maxLength: 8 }), fc.integer({ min: 1, max: 1800 }), (spans, tenths) => {
    const fitted = fitSpans(spans, tenths / 10);
    const times = spreadOver(fitted, 8);
    expect(times).toHaveLength(8);
    expect(times.every((time, n) => time > (times[n - 1] ?? 0) && time < tenths / 10)).toBe(true);
    expect(fitted.every(({ start, end }) => times.some((time) => time > start && time < end))).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});
