import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { Rewatch } from '../../agents/context/video/rewatch.ts';
import { openVideo } from '../../data/video/video.ts';
import { runFfmpeg } from '../data/videos.ts';
import { scratch } from '../support/commands.ts';

const TARGET = 5;
/** No two share a frame, so no watch comes from the cache. */
const SPANS = [
  { start: 70, end: 72 },
  { start: 100, end: 115 },
  { start: 3, end: 173 },
];

/** Three minutes of 1080p H.264 at 30 frames a second and 8 Mbit/s: one encoded stretch of noisy picture, repeated. */
function threeMinutes(keyframeInterval: number): string {
  const [stretch, file] = [path.join(scratch(), 'stretch.mp4'), path.join(scratch(), 'video.mp4')];
  const picture = [
    '-f',
    'lavfi',
    '-i',
    'testsrc2=s=1920x1080:r=30,noise=alls=8:allf=t',
    '-frames:v',
    `${keyframeInterval}`,
  ];
  runFfmpeg(
    ...picture,
    '-preset',
    'veryfast',
    '-b:v',
    '8M',
    '-g',
    `${keyframeInterval}`,
    '-pix_fmt',
    'yuv420p',
    stretch,
  );
  runFfmpeg('-stream_loop', '-1', '-i', stretch, '-t', '180', '-c', 'copy', file);
  return file;
}

async function secondsFor(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

afterEach(() => vi.unstubAllEnvs());

// Cameras write a keyframe every second or two. 250 frames is x264's default, and the worst common case for seeking.
test.each([60, 250])('8 frames of a 3-minute 1080p video with a keyframe every %i frames', async (keyframeInterval) => {
  const file = threeMinutes(keyframeInterval);
  const eightFrames = async () => expect(await (await openVideo(file)).frames(8)).toHaveLength(8);
  vi.stubEnv('EGO2WEB_CACHE', scratch());
  const whole = await secondsFor(() => runFfmpeg('-i', file, '-f', 'null', '-'));
  const first = await secondsFor(eightFrames);
  const looks = new Rewatch(await openVideo(file), { signal: new AbortController().signal, onLook: () => {} });
  const watches: number[] = [];
  for (const span of SPANS) watches.push(await secondsFor(() => looks.watch(span)));
  const zoom = await secondsFor(() => looks.zoom({ seconds: 40, x: 0.4, y: 0.4, width: 0.25, height: 0.25 }));
  const shares = [...watches, zoom].map((seconds) => `${((100 * seconds) / whole).toFixed(1)}%`);
  console.log(`Of decoding it whole, a watch of 2, 15 and 170 s, and a zoom, cost ${shares.join(', ')} (target 20%).`);
  // With no ffmpeg to run, the second time can only pass from the cache.
  vi.stubEnv('EGO2WEB_FFMPEG', path.join(scratch(), 'no-ffmpeg'));
  const second = await secondsFor(eightFrames);
  console.log(
    `Decoding it whole ${whole.toFixed(2)} s; hashing, probing and 8 frames ${first.toFixed(2)} s ` +
      `(${(whole / first).toFixed(1)} times faster, target ${TARGET}); again ${second.toFixed(3)} s, with no ffmpeg.`,
  );
  expect(whole / first).toBeGreaterThanOrEqual(TARGET);
  expect(whole / Math.max(...watches)).toBeGreaterThanOrEqual(TARGET);
});
