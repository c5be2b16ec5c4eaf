import { execFileSync } from 'node:child_process';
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

/** Every frame of a picture or video, as `size` grey values. */
export function greys(file: string, size = '1x1'): number[] {
  return [
    ...runFfmpeg('-i', file, '-vf', 'setpts=N/TB', '-r', '1', '-s', size, '-pix_fmt', 'gray', '-f', 'rawvideo', '-'),
  ];
}

/** The time that each frame of a `clockVideo` shows. */
export const timesShown = (file: string) => greys(file).map((grey) => (grey - 20) / 20);

/** A JPEG's width and height. */
export function sizeOf(file: string): number[] {
  return runFfmpeg('-i', file, '-f', 'framecrc', '-')
    .toString()
    .match(/dimensions 0: (\d+)x(\d+)/)!
    .slice(1)
    .map(Number);
}
