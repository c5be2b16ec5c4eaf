import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { openVideo } from '../../data/video/video.ts';
import { scratch } from '../support/commands.ts';
import { clockVideo, runFfmpeg, sizeOf, timesShown, trim, turnUpright } from './videos.ts';

beforeEach(() => {
  vi.stubEnv('EGO2WEB_CACHE', scratch());
  return () => vi.unstubAllEnvs();
});

// Each file in phone/ shows these three bars. phone/README.md says how they were made.
const BARS = [0xd0, 0x10, 0x10, 0x10, 0xa0, 0x30, 0x10, 0x30, 0xd0];
const phone = (name: string) => path.join(import.meta.dirname, 'phone', name);

/** The largest error in any channel of the three bars. A JPEG is read as BT.601, and a clip by its matrix alone. */
function colourError(file: string, size = '3:1') {
  const filters = `scale=flags=accurate_rnd+full_chroma_int,format=rgb24,scale=${size}:flags=neighbor`;
  const shown = runFfmpeg('-i', file, '-vf', filters, '-frames:v', '1', '-f', 'rawvideo', '-');
  return Math.max(...BARS.map((value, n) => Math.abs(value - shown[n]!)));
}

describe('colours', () => {
  test.each(['hlg', 'hlg-h264', 'pq', 'pq-full-range', 'bt2020', 'p3', 'bt709', 'bt709-full-range'])(
    'of %s stay in frames and clips',
    async (name) => {
      const video = await openVideo(phone(`${name}.mp4`));
      const [[frame], clip] = await Promise.all([video.frames(1), video.clip()]);
      // Eight bits of HLG cannot hold the green bar's trace of red: zscale, too, reads it back as 0 and not 16.
      const allowed = name === 'hlg-h264' ? 16 : 12;
      expect(colourError(frame!.path)).toBeLessThanOrEqual(allowed);
      expect(colourError(clip.path)).toBeLessThanOrEqual(allowed);
      // A player must not convert the clip a second time.
      expect((await openVideo(clip.path)).isPlain).toBe(true);
    },
  );

  test('stay in HDR that was filmed upright', async () => {
    const file = path.join(scratch({ 'a.mov': fs.readFileSync(phone('hlg.mp4')) }), 'a.mov');
    turnUpright(file);
    const video = await openVideo(file);
    for (const made of [(await video.frames(1))[0]!, await video.clip()]) {
      expect(sizeOf(made.path)).toEqual([160, 480]);
      expect(colourError(made.path, '1:3')).toBeLessThanOrEqual(12);
    }
  });
});

describe('a trimmed video', () => {
  /** Reads all that a file holds, as a player that knows no edit lists would. */
  const HIDDEN_TOO = ['-ignore_editlist', '1'];
  const loudest = (file: string) => {
    const sound = runFfmpeg(...HIDDEN_TOO, '-i', file, '-ac', '1', '-f', 's8', '-');
    return new Int8Array(sound).reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
  };
  /** A clock whose sound is a tone outside the span, and silence inside it. */
  const withTone = (start: number, end: number) => {
    const tone = `aevalsrc='0.9*sin(2000*t)*not(between(t,${start - 0.05},${end + 0.05}))':d=10`;
    return clockVideo('a.mp4', '-f', 'lavfi', '-i', tone, '-crf', '1', '-g', '25');
  };

  test('is as long as it plays', async () => {
    const video = await openVideo(phone('trimmed.mp4'));
    expect(video.seconds).toBe(7.2);
    expect(await video.frames(16)).toHaveLength(16);
    expect((await openVideo((await video.clip()).path)).seconds).toBe(7.2);
  });

  test.each([
    [3.2, 10],
    [0, 6.3],
    [3.2, 6.3],
  ])('from %d to %d s gives nothing else, not even hidden', async (start, end) => {
    const file = withTone(start, end);
    trim(file, start, end);
    expect(loudest(file)).toBeGreaterThan(100);
    const video = await openVideo(file);
    expect(video.seconds).toBeCloseTo(end - start, 2);
    const ends = [expect.closeTo(start, 0.8), expect.closeTo(end - 0.1, 0.8)];
    expect((await video.framesAt([0, 99])).flatMap((frame) => timesShown(frame.path))).toEqual(ends);
    const clip = await video.clip();
    const shown = timesShown(clip.path, HIDDEN_TOO);
    expect([shown[0], shown.at(-1)]).toEqual(ends);
    expect(shown).toHaveLength(Math.round((end - start) * 10));
    expect(loudest(clip.path)).toBeLessThan(5);
  });

  test.each([
    [0.6, 10],
    [0, 6.3],
  ])('whose sound alone is cut to %d to %d s loses the rest of it', async (start, end) => {
    const file = withTone(start, end);
    trim(file, start, end, [1]);
    expect(loudest((await (await openVideo(file)).clip()).path)).toBeLessThan(5);
  });
});
