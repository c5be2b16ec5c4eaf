import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { Rewatch } from '../../agents/context/video/rewatch.ts';
import { readImages } from '../../agents/offline/ocr.ts';
import { openVideo } from '../../data/video/video.ts';
import { greys, runFfmpeg } from '../data/videos.ts';
import { scratch } from '../support/commands.ts';

const PRINT = 'Barista oat drink';
/** Between two of the 16 keyframes. */
const SHOWN = { start: 100, end: 102 };

/** Three minutes of dark 4K, at a frame a second. A label with letters 18 pixels high shows for two seconds. */
function hiddenPrint(): string {
  const file = (name: string) => path.join(dir, name);
  const dir = scratch({ 'list.txt': `${'file dark.mp4\n'.repeat(50)}file label.mp4\n${'file dark.mp4\n'.repeat(39)}` });
  const dark = 'color=0x303030:s=3840x2160:r=1:d=2';
  const label = `drawbox=2900:1500:220:80:white:fill,drawtext=text='${PRINT}':fontsize=18:x=2930:y=1530`;
  runFfmpeg('-f', 'lavfi', '-i', dark, '-preset', 'ultrafast', file('dark.mp4'));
  runFfmpeg('-f', 'lavfi', '-i', `${dark},${label}`, '-preset', 'ultrafast', file('label.mp4'));
  runFfmpeg('-f', 'concat', '-i', file('list.txt'), '-c', 'copy', file('video.mp4'));
  return file('video.mp4');
}

afterEach(() => vi.unstubAllEnvs());

test('OCR reads two seconds of small print in a 3-minute 4K video through watch and zoom, and not from keyframes', async () => {
  vi.stubEnv('EGO2WEB_CACHE', scratch());
  const { signal } = new AbortController();
  const read = async (frames: { path: string }[]) =>
    (
      await readImages(
        frames.map((frame) => frame.path),
        signal,
      )
    )
      .flat()
      .map(({ text }) => text)
      .join(' ');
  const video = await openVideo(hiddenPrint());
  expect(video.seconds).toBe(180);
  expect(await read(await video.frames(16))).toBe('');

  // The search knows only a rough time. It finds the moment and the place in what `watch` shows.
  const looks = new Rewatch(video, { signal, onLook: () => {} });
  const frames = (await looks.watch({ start: 96, end: 108 })).map((frame) => ({
    ...frame,
    cells: greys(frame.path, '16x16'),
  }));
  const found = frames.find(({ cells }) => Math.max(...cells) > 70)!;
  expect(found.seconds).toSatisfy((time: number) => time >= SHOWN.start && time < SHOWN.end);
  expect(await read([found])).not.toContain(PRINT);
  const cell = found.cells.indexOf(Math.max(...found.cells));
  const box = { x: ((cell % 16) - 1) / 16, y: (Math.floor(cell / 16) - 1) / 16, width: 3 / 16, height: 3 / 16 };
  expect(await read([await looks.zoom({ seconds: found.seconds, ...box })])).toBe(PRINT);
});
