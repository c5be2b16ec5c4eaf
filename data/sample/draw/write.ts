import fs from 'node:fs';
import path from 'node:path';
import { writeRecord } from '../../../util/files.ts';
import { ffmpeg } from '../../video/ffmpeg.ts';
import { CATALOGUE_FILE } from '../catalogue.ts';
import { frameSvg } from './frame.ts';
import type { Sample } from './sample.ts';
import { CLIP_SECONDS, type Scene } from './scene.ts';

const FRAME_RATE = 12;

/** Turns SVG documents into JPEG images. */
export type Rasterise = (svgs: string[]) => Promise<Buffer[]>;

async function writeClip(scene: Scene, file: string, rasterise: Rasterise): Promise<void> {
  const svgs = Array.from({ length: CLIP_SECONDS * FRAME_RATE }, (_, index) => frameSvg(scene, index / FRAME_RATE));
  const stills = `${file}.mjpeg`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    fs.writeFileSync(stills, Buffer.concat(await rasterise(svgs)));
    const input = ['-f', 'mjpeg', '-framerate', String(FRAME_RATE), '-i', stills];
    // The rate is capped so that all of a sample's clips stay within 3 MB.
    const quality = ['-preset', 'veryfast', '-crf', '27', '-maxrate', '140k', '-bufsize', '280k'];
    await ffmpeg([...input, '-c:v', 'libx264', ...quality, '-pix_fmt', 'yuv420p', '-movflags', '+faststart', file]);
  } finally {
    fs.rmSync(stills, { force: true });
  }
}

/** The task file comes last, so a folder that has it is complete. */
export async function writeSample(sample: Sample, dir: string, rasterise: Rasterise): Promise<void> {
  for (const { scene, vid } of sample.clips) {
    await writeClip(scene, path.resolve(dir, 'ego2web_video', `${vid}.mp4`), rasterise);
  }
  writeRecord(path.join(dir, CATALOGUE_FILE), sample.catalogue);
  writeRecord(path.join(dir, 'ego2web.json'), sample.rows);
}
