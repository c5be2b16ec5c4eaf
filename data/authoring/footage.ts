import fs from 'node:fs';
import { image, text, type Part } from '../../models/model.ts';
import { formatTime } from '../dataset/clues.ts';
import type { Clip, Frame } from '../video/video.ts';

export function clipPart(clip: Clip): Part {
  return { type: 'video', mimeType: 'video/mp4', ...clip };
}

export function frameParts(frames: Frame[]): Part[] {
  return frames.flatMap(({ seconds, path }) => [
    text(`Frame at ${formatTime(seconds)}:`),
    image(fs.readFileSync(path)),
  ]);
}
