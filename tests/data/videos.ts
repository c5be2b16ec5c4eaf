import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { scratch } from '../support/commands.ts';

export const runFfmpeg = (...args: string[]) =>
  execFileSync(process.env.EGO2WEB_FFMPEG || 'ffmpeg', ['-v', 'error', '-y', ...args], { maxBuffer: 2 ** 30 });

/** Ten seconds at ten frames a second. Frame n is a plain grey of 20 + 2n, so a picture tells its own time. */
export function clockVideo(name: string, ...options: string[]): string {
  const file = path.join(scratch(), name);
  const picture = "color=s=64x48:r=10:d=10,format=gray,geq=lum='20+2*N',format=yuv420p";
  runFfmpeg('-f', 'lavfi', '-i', picture, ...options, file);
  return file;
}

/** Writes the quarter turn of a phone held upright into the track header, as no one ffmpeg option does in all versions. */
export function turnUpright(file: string): void {
  const bytes = fs.readFileSync(file);
  [0, 1, 0, -1, 0].forEach((cell, n) => bytes.writeInt32BE(cell * 0x10000, bytes.indexOf('tkhd') + 44 + 4 * n));
  fs.writeFileSync(file, bytes);
}

/** Trims an MP4 as a phone does: the tracks' edit lists change, and all the footage stays in the file. */
export function trim(file: string, start: number, end: number, tracks = [0, 1]): void {
  const bytes = fs.readFileSync(file);
  const timescaleAt = (box: number) => bytes.readUInt32BE(box + 16);
  const movie = bytes.lastIndexOf('mvhd');
  for (let track = 0, list = movie; (list = bytes.indexOf('elst', list + 1)) >= 0; track++) {
    if (!tracks.includes(track)) continue;
    const skipped = Math.round(start * timescaleAt(bytes.indexOf('mdhd', list)));
    bytes.writeUInt32BE(Math.round((end - start) * timescaleAt(movie)), list + 12);
    bytes.writeInt32BE(bytes.readInt32BE(list + 16) + skipped, list + 16);
  }
  fs.writeFileSync(file, bytes);
}

/** Every frame of a picture or video, as `size` grey values. */
export function greys(file: string, size = '1x1', options: string[] = []): number[] {
  // Going through RGB makes every ffmpeg agree. Version 9 darkens BT.709 when it goes straight to grey.
  const filters = `setpts=N/TB,scale=s=${size}:flags=bicubic+accurate_rnd+full_chroma_int,format=rgb24`;
  return [...runFfmpeg(...options, '-i', file, '-vf', filters, '-r', '1', '-pix_fmt', 'gray', '-f', 'rawvideo', '-')];
}

/** The time that each frame of a `clockVideo` shows. */
export const timesShown = (file: string, options: string[] = []) =>
  greys(file, '1x1', options).map((grey) => (grey - 20) / 20);

/** A JPEG's width and height. */
export function sizeOf(file: string): number[] {
  return runFfmpeg('-i', file, '-f', 'framecrc', '-')
    .toString()
    .match(/dimensions 0: (\d+)x(\d+)/)!
    .slice(1)
    .map(Number);
}
