import fs from 'node:fs';
import path from 'node:path';
import { displayPath } from '../files.ts';
import { cachePath } from '../paths.ts';
import { ffmpeg, FIT, input } from './ffmpeg.ts';
import { frameIndexAt, VideoError, type Source } from './probe.ts';

export interface Frame {
  /** A time at which this frame is on screen. */
  seconds: number;
  /** An upright JPEG. */
  path: string;
}

/** Starting ffmpeg takes about as long as decoding this many pixels, so nearer frames share a seek. */
const PIXELS_PER_SEEK = 60_000_000;
const MAX_FRAMES_PER_SEEK = 32;

const folderOf = (source: Source): string => cachePath('videos', source.hash);
const frameFile = (source: Source, index: number): string => path.join(folderOf(source), `frame-${index}.jpg`);

export async function framesAt(source: Source, times: number[]): Promise<Frame[]> {
  const frames = times.map((seconds) => ({ seconds, index: frameIndexAt(source, seconds) }));
  const missing = [...new Set(frames.map(({ index }) => index))]
    .filter((index) => !fs.existsSync(frameFile(source, index)))
    .sort((a, b) => a - b);
  await Promise.all(groupBySeek(missing, source.pixels).map((indices) => extract(source, indices)));
  return frames.map(({ seconds, index }) => ({
    seconds: Math.max(0, Math.min(seconds, source.seconds)),
    path: frameFile(source, index),
  }));
}

function groupBySeek(indices: number[], pixels: number): number[][] {
  const groups: number[][] = [];
  for (const index of indices) {
    const group = groups.at(-1) ?? [];
    const isNear = (index - (group.at(-1) ?? -Infinity)) * pixels <= PIXELS_PER_SEEK;
    if (isNear && group.length < MAX_FRAMES_PER_SEEK) group.push(index);
    else groups.push([index]);
  }
  return groups;
}

/** Frames get their names only when whole, so workers can race for them without a lock. */
async function extract(source: Source, indices: number[]): Promise<void> {
  fs.mkdirSync(folderOf(source), { recursive: true });
  const scratch = fs.mkdtempSync(path.join(folderOf(source), '.frames-'));
  const made = (position: number): string => path.join(scratch, `${position + 1}.jpg`);
  const times = indices.map((index) => (source.frameTimes[index] ?? 0) / 1000);
  const decodeFrom = async (seconds: number): Promise<boolean> => {
    await ffmpeg([...decodeArguments(source, seconds, times), path.join(scratch.replaceAll('%', '%%'), '%d.jpg')]);
    return fs.existsSync(made(times.length - 1));
  };
  try {
    // In a file without an index a seek can land late. Decoding from the start cannot.
    const isDone = (await decodeFrom(times[0] ?? 0).catch(() => false)) || (await decodeFrom(0));
    if (!isDone) throw new VideoError(`${displayPath(source.path)} is damaged near ${times[0]} s. Copy it again.`);
    indices.forEach((index, position) => fs.renameSync(made(position), frameFile(source, index)));
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

function decodeArguments(source: Source, from: number, times: number[]): string[] {
  const wanted = times.map((time) => `lt(abs(t-${(time - from).toFixed(3)}),0.002)`).join('+');
  return [
    ['-threads', '1', ...(from > 0 ? ['-ss', from.toFixed(3)] : []), ...input(source.path)],
    ['-map', '0:V:0', '-vf', `select='${wanted}',setpts=N/TB,${FIT},format=yuvj420p`, '-r', '1'],
    ['-frames:v', String(times.length), '-q:v', '3', '-bitexact'],
  ].flat();
}
