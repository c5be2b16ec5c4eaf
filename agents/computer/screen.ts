import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { ffmpeg } from '../../data/video/ffmpeg.ts';
import type { Observation, Point } from '../browser/actions.ts';

export type Size = Observation['viewport'];

/** Providers shrink or refuse larger screenshots, and a model's coordinates would then be in a size unknown to us. */
const LARGEST: Size = { width: 1440, height: 900 };

/** Gemini gives positions in thousandths of the screen, whatever its size, and so do several open models. */
export const THOUSANDTHS: Size = { width: 1000, height: 1000 };

/** The page as a model sees it. */
export interface Screen {
  jpeg: Buffer;
  size: Size;
  viewport: Size;
}

async function shrink(jpeg: Buffer, { width, height }: Size): Promise<Buffer> {
  const dir = await fs.mkdtemp(path.join(os.tmpdir(), 'ego2web-'));
  try {
    const file = path.join(dir, 'screenshot');
    await fs.writeFile(file, jpeg);
    return await toJpeg(['-f', 'jpeg_pipe', '-i', file, '-vf', `scale=${width}:${height}`]);
  } finally {
    await fs.rm(dir, { recursive: true, force: true });
  }
}

async function toJpeg(source: string[]): Promise<Buffer> {
  return (await ffmpeg([...source, '-frames:v', '1', '-q:v', '3', '-f', 'mjpeg', '-'])).stdout;
}

/** Tool results need an image, so a page that could not be captured is shown as grey. A notice says why. */
export async function screenOf({ screenshot, viewport }: Observation, largest = LARGEST): Promise<Screen> {
  const scale = Math.min(1, largest.width / viewport.width, largest.height / viewport.height);
  const size = { width: Math.round(viewport.width * scale), height: Math.round(viewport.height * scale) };
  if (screenshot) return { jpeg: scale < 1 ? await shrink(screenshot, size) : screenshot, size, viewport };
  return { jpeg: await toJpeg(['-f', 'lavfi', '-i', `color=gray:${size.width}x${size.height}`]), size, viewport };
}

/** From a point on a grid that spans the screen, which by default is the screenshot's pixels, to the page's. */
export function pointOn({ size, viewport }: Omit<Screen, 'jpeg'>, { x, y }: Point, grid = size): Point {
  // The far edge of the grid is still the last pixel. Anything beyond is left for the browser to refuse.
  const along = (value: number, side: keyof Size): number => {
    const pixel = Math.round((value * viewport[side]) / grid[side]);
    return value <= grid[side] ? Math.min(pixel, viewport[side] - 1) : pixel;
  };
  return { x: along(x, 'width'), y: along(y, 'height') };
}
