import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { loadDataset, requireVideos } from '../../data/tasks/dataset/index.ts';
import { openVideo } from '../../data/video/video.ts';
import { greys, runFfmpeg, sizeOf } from '../data/videos.ts';
import { NO_REAL, REAL, scratch } from '../support/commands.ts';

const GRID = { size: '64x36', cells: 64 * 36 };

/** Decodes every frame with no seek, as a player would, with the time at which each appears. */
function decodeWhole(file: string) {
  const listing = runFfmpeg(
    '-i',
    file,
    '-an',
    '-fps_mode',
    'passthrough',
    '-enc_time_base',
    '1/1000',
    '-f',
    'framecrc',
    '-',
  );
  const pixels = greys(file, GRID.size);
  return [...listing.toString().matchAll(/^0, +\d+, +(\d+)/gm)].map(([, milliseconds], n) => ({
    seconds: Number(milliseconds) / 1000,
    pixels: pixels.slice(n * GRID.cells, (n + 1) * GRID.cells),
  }));
}

const distance = (a: number[], b: number[]) => a.reduce((sum, grey, n) => sum + Math.abs(grey - b[n]!), 0) / a.length;

describe.skipIf(NO_REAL)('real files', () => {
  beforeAll(() => {
    vi.stubEnv('EGO2WEB_CACHE', scratch());
    return () => vi.unstubAllEnvs();
  });

  test.each([
    ['hevc-timecode.mp4', 10, [1280, 720]],
    ['no-duration.webm', 4.94, [1280, 720]],
    ['rotated.mp4', 1.96, [720, 1280]],
    ['variable-rate.mp4', 8.73, [1280, 586]],
  ])('%s gives upright frames at the right times, and a clip', async (name, seconds, size) => {
    const video = await openVideo(path.join(REAL, 'video', name));
    expect(video.seconds).toBeCloseTo(seconds, 1);
    const whole = decodeWhole(video.path);
    // One at a time, so that each has a seek of its own.
    for (const share of [0.23, 0.51, 0.77, 1]) {
      const [frame] = await video.framesAt([share * video.seconds]);
      const pixels = greys(frame!.path, GRID.size);
      const onScreen = whole.findLast((each) => each.seconds <= frame!.seconds)!;
      const nearest = Math.min(...whole.map((each) => distance(each.pixels, pixels)));
      expect(distance(onScreen.pixels, pixels)).toBeLessThan(Math.min(2, nearest + 0.05));
      expect(sizeOf(frame!.path)).toEqual(size);
    }
    const clip = await openVideo((await video.clip([{ start: 0.5, end: 180 }])).path);
    expect(clip.seconds).toBeCloseTo(seconds - 0.5, 0.5);
    expect(fs.readFileSync(clip.path).includes('avc1')).toBe(true);
  });

  test('a GoPro recording loses its place, date, camera and telemetry', async () => {
    const video = await openVideo(path.join(REAL, 'gopro/gopro-walk.mp4'));
    const marks = ['+33.1268', 'GPS5', 'gpmd', 'tmcd', 'fdsc', 'GoPro', 'H19.03'];
    const marksIn = (file: string) => marks.filter((mark) => fs.readFileSync(file).includes(mark));
    expect(marksIn(video.path)).toEqual(marks);
    const clips = [await video.clip(), await video.clip([{ start: 2, end: 4 }])];
    for (const made of [...clips, ...(await video.frames(2))]) expect(marksIn(made.path)).toEqual([]);
    for (const clip of clips) {
      const bytes = fs.readFileSync(clip.path);
      // The movie header's time of creation.
      expect(bytes.readUInt32BE(bytes.indexOf('mvhd') + 8)).toBe(0);
      const streams = runFfmpeg('-i', clip.path, '-map', '0', '-c', 'copy', '-f', 'framecrc', '-').toString();
      expect(streams.match(/(?<=#media_type \d: )\w+/g)).toEqual(['video', 'audio']);
    }
  });

  test('the official rows load without their videos, each with its site and span', () => {
    const { tasks } = loadDataset(path.join(REAL, 'ego2web'));
    expect(tasks).toHaveLength(14);
    expect(tasks.filter(({ sites, video }) => sites.length === 0 || video?.clues.length !== 1)).toEqual([]);
    expect(tasks.find(({ id }) => id === '399')).toMatchObject({
      sites: ['youtube', 'wikipedia'],
      video: { clues: [{ start: 70, end: 75 }] },
    });
  });

  test('the kitchen dataset has all its videos', async () => {
    const dataset = loadDataset(path.join(REAL, 'kitchen'));
    await expect(requireVideos(dataset, dataset.tasks)).resolves.toBeUndefined();
    expect(dataset.tasks.flatMap(({ sites }) => sites).join(' ')).toBe(
      'wikipedia amazon walmart youtube google-maps reddit',
    );
  });
});
