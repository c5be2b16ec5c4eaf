import { displayPath } from '../../util/files.ts';
import { jpegColours } from './colour.ts';
import { ffmpeg, FfmpegError, FIT, input } from './ffmpeg.ts';
import { findMedia, keepPicture, mediaStem } from './mediaCache.ts';
import { frameIndexAt, VideoError, type ProbedVideo } from './probe.ts';

export interface Frame {
  /** A time at which this frame is on screen. */
  seconds: number;
  /** An upright JPEG. */
  path: string;
}

/** How to turn chosen frames into bytes, and how to tell the frames apart in them. */
export interface Rendering {
  filters: string;
  format: string[];
  split(output: Buffer): Buffer[];
}

/** Starting ffmpeg takes about as long as decoding this many pixels, so nearer frames share a seek. */
const PIXELS_PER_SEEK = 60_000_000;
const MAX_FRAMES_PER_SEEK = 32;

/** The end of one JPEG, and the start of the next. */
const BETWEEN_JPEGS = Buffer.from('ffd9ffd8', 'hex');

export function splitJpegs(output: Buffer): Buffer[] {
  const end = output.indexOf(BETWEEN_JPEGS) + 2;
  if (end < 2) return output.length > 0 ? [output] : [];
  return [output.subarray(0, end), ...splitJpegs(output.subarray(end))];
}

export function asJpegs(source: ProbedVideo, sizing: string): Rendering {
  const format = ['-q:v', '3', '-bitexact', '-f', 'mjpeg'];
  return { filters: `${sizing},${jpegColours(source.colour)}`, format, split: splitJpegs };
}

export async function framesAt(source: ProbedVideo, times: number[], signal?: AbortSignal): Promise<Frame[]> {
  const stemOf = (index: number): string => mediaStem(source.hash, `frame-${index}`);
  const indices = [...new Set(times.map((seconds) => frameIndexAt(source, seconds)))].sort((a, b) => a - b);
  const files = new Map<number, string | undefined>();
  for (const index of indices) files.set(index, (await findMedia(stemOf(index)))?.path);
  const missing = indices.filter((index) => !files.get(index));
  const decodeAndKeep = async (group: number[]): Promise<void> => {
    const pictures = await decodeFrames(source, group, asJpegs(source, FIT), signal);
    for (const { index, data } of pictures) files.set(index, keepPicture(stemOf(index), data));
  };
  await Promise.all(groupBySeek(missing, source.pixels).map(decodeAndKeep));
  return times.map((seconds) => ({
    seconds: Math.max(0, Math.min(seconds, source.seconds)),
    path: files.get(frameIndexAt(source, seconds)) ?? '',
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

/** Decodes frames, given in order, after one seek. They come through a pipe, as ffmpeg can overlook a full disk. */
export async function decodeFrames(
  source: ProbedVideo,
  indices: number[],
  rendering: Rendering,
  signal?: AbortSignal,
): Promise<{ index: number; data: Buffer }[]> {
  const times = indices.map((index) => (source.frameTimes[index] ?? 0) / 1000);
  const decodeFrom = async (seconds: number): Promise<Buffer[]> =>
    rendering.split((await ffmpeg(decodeArguments(source, seconds, times, rendering), signal)).stdout);
  let pictures = await decodeFrom(times[0] ?? 0).catch((error: unknown) => {
    if (error instanceof FfmpegError) return [];
    throw error;
  });
  // In a file without an index a seek can land late. Decoding from the start cannot.
  if (pictures.length < times.length) pictures = await decodeFrom(0);
  return indices.map((index, position) => {
    const data = pictures[position];
    if (!data) throw new VideoError(`${displayPath(source.path)} is damaged near ${times[0]} s. Copy it again.`);
    return { index, data };
  });
}

function decodeArguments(source: ProbedVideo, from: number, times: number[], { filters, format }: Rendering): string[] {
  const wanted = times.map((time) => `lt(abs(t-${(time - from).toFixed(3)}),0.002)`).join('+');
  return [
    ['-threads', '1', ...(from > 0 ? ['-ss', from.toFixed(3)] : []), ...input(source.path)],
    ['-map', '0:V:0', '-vf', `select='${wanted}',setpts=N/TB,${filters}`, '-r', '1'],
    ['-frames:v', String(times.length), ...format, '-'],
  ].flat();
}
