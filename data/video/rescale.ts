import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { ffmpeg } from './ffmpeg.ts';

/** One JPEG from ffmpeg's input and filter arguments. `quality` goes from 2, the best, to 31. */
export async function toJpeg(source: string[], quality = 3): Promise<Buffer> {
  return (await ffmpeg([...source, '-frames:v', '1', '-q:v', String(quality), '-f', 'mjpeg', '-'])).stdout;
}

/** A picture as a JPEG, after an ffmpeg filter that scales it. */
export async function rescale(picture: Buffer, filter: string, quality?: number): Promise<Buffer> {
  const dir = await fs.mkdtemp(path.join(os.tmpdir(), 'ego2web-'));
  try {
    const file = path.join(dir, 'picture');
    await fs.writeFile(file, picture);
    return await toJpeg(['-format_whitelist', 'jpeg_pipe,png_pipe,webp_pipe', '-i', file, '-vf', filter], quality);
  } finally {
    await fs.rm(dir, { recursive: true, force: true });
  }
}
