import { ffmpeg } from './ffmpeg.ts';
import { splitJpegs } from './frames.ts';

/** One JPEG from ffmpeg's input arguments. */
export async function toJpeg(source: string[]): Promise<Buffer> {
  return (await ffmpeg([...source, '-frames:v', '1', '-q:v', '3', '-f', 'mjpeg', '-'])).stdout;
}

/**
 * Pictures of one size and format as JPEGs, after an ffmpeg filter that scales them. `quality` goes from 2, the best,
 * to 31. They share one process, because starting ffmpeg takes longer than scaling a picture.
 */
export async function rescale(pictures: Buffer[], filter: string, quality = 3): Promise<Buffer[]> {
  const input = ['-format_whitelist', 'jpeg_pipe,mjpeg,png_pipe,webp_pipe', '-i', '-'];
  const output = ['-vf', filter, '-q:v', String(quality), '-f', 'mjpeg', '-'];
  const scaled = splitJpegs((await ffmpeg([...input, ...output], undefined, Buffer.concat(pictures))).stdout);
  if (scaled.length === pictures.length) return scaled;
  throw new Error(`ffmpeg scaled ${scaled.length} of ${pictures.length} pictures.`);
}
