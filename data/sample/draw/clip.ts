import fs from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import type { Span } from '../../tasks/task.ts';
import { ffmpeg } from '../../video/ffmpeg.ts';
import { CLIP_SECONDS, frameSvg, type Scene } from './scene.ts';

/** Runs in the page. */
async function toJpegUrls(svgs: string[]): Promise<string[]> {
  const canvas = document.createElement('canvas');
  const urls: string[] = [];
  for (const svg of svgs) {
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    await image.decode();
    Object.assign(canvas, { width: image.width, height: image.height });
    canvas.getContext('2d', { willReadFrequently: true })?.drawImage(image, 0, 0);
    urls.push(canvas.toDataURL('image/jpeg', 0.92));
  }
  return urls;
}

/** Drawing is slow, so a clip of which only one span is ever shown stands still outside `span`. */
export async function writeClip(
  page: Page,
  scene: Scene,
  file: string,
  { frameRate = 12, span = { start: 0, end: CLIP_SECONDS } }: { frameRate?: number; span?: Span } = {},
): Promise<void> {
  const timeOf = (index: number): number => Math.min(span.end, Math.max(span.start, index / frameRate));
  const times = Array.from({ length: CLIP_SECONDS * frameRate }, (_, index) => timeOf(index));
  const distinct = [...new Set(times)];
  const svgs = distinct.map((time) => frameSvg(scene, time));
  const jpegs = (await page.evaluate(toJpegUrls, svgs)).map((url) => Buffer.from(url.split(',')[1] ?? '', 'base64'));
  const stills = Buffer.concat(times.flatMap((time) => jpegs[distinct.indexOf(time)] ?? []));
  const input = ['-f', 'mjpeg', '-framerate', String(frameRate), '-i', '-'];
  // The rate is capped so that all of a sample's clips stay within 3 MB.
  const quality = ['-preset', 'veryfast', '-crf', '27', '-maxrate', '140k', '-bufsize', '280k'];
  const output = ['-c:v', 'libx264', ...quality, '-pix_fmt', 'yuv420p', '-movflags', '+faststart', '-f', 'mp4'];
  fs.mkdirSync(path.dirname(file), { recursive: true });
  // The file appears whole or not at all.
  fs.rmSync(`${file}.tmp`, { force: true });
  await ffmpeg([...input, ...output, `${file}.tmp`], undefined, stills);
  fs.renameSync(`${file}.tmp`, file);
}
