import { displayPath } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';
import type { ZoomRequest } from '../run/looks.ts';
import { jpegColours } from './colour.ts';
import { ffmpeg, FfmpegError, FIT, fitWithin, input } from './ffmpeg.ts';
import { findMedia, keepPicture, mediaStem } from './mediaCache.ts';
import { frameIndexAt, VideoError, type ProbedVideo } from './probe.ts';

export interface Frame {
  /** A time at which this frame is on screen. */
  seconds: number;
  /** An upright JPEG. */
  path: string;
}

/** How to turn chosen frames into bytes, and how to tell the frames apart in them. */
interface Rendering {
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

function asJpegs(source: ProbedVideo, sizing: string): Rendering {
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
    for (const [at, index] of group.entries()) files.set(index, keepPicture(stemOf(index), pictures[at]!));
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
async function decodeFrames(
  source: ProbedVideo,
  indices: number[],
  rendering: Rendering,
  signal?: AbortSignal,
): Promise<Buffer[]> {
  const times = indices.map((index) => (source.frameTimes[index] ?? 0) / 1000);
  const decodeFrom = async (seconds: number): Promise<Buffer[]> =>
    rendering.split((await ffmpeg(decodeArguments(source, seconds, times, rendering), signal)).stdout);
  let pictures = await decodeFrom(times[0] ?? 0).catch((error: unknown) => {
    if (error instanceof FfmpegError) return [];
    throw error;
  });
  // In a file without an index a seek can land late. Decoding from the start cannot.
  if (pictures.length < times.length) pictures = await decodeFrom(0);
  if (pictures.length >= times.length) return pictures;
  throw new VideoError(`${displayPath(source.path)} is damaged near ${times[0]} s. Copy it again.`);
}

function decodeArguments(source: ProbedVideo, from: number, times: number[], { filters, format }: Rendering): string[] {
  const wanted = times.map((time) => `lt(abs(t-${(time - from).toFixed(3)}),0.002)`).join('+');
  return [
    ['-threads', '1', ...(from > 0 ? ['-ss', from.toFixed(3)] : []), ...input(source.path)],
    ['-map', '0:V:0', '-vf', `select='${wanted}',setpts=N/TB,${filters}`, '-r', '1'],
    ['-frames:v', String(times.length), ...format, '-'],
  ].flat();
}

/** In fractions of the upright frame, from its top left. */
export type FrameRegion = Omit<ZoomRequest, 'seconds'>;

const NEARBY_SECONDS = 0.5;
const MOST_CANDIDATES = 32;
/** Providers refuse or shrink a picture outside these sizes. */
const [SHORTEST_SIDE, LONGEST_SIDE] = [32, 2000];
/** A model reads a picture in patches of some thirty pixels, so it cannot read a small one however sharp. */
const READABLE_SIDE = 768;
const ENLARGE = `scale='max(iw,${READABLE_SIDE})':'max(ih,${READABLE_SIDE})':force_original_aspect_ratio=decrease:flags=lanczos`;

/** Candidates are compared as grey squares of this side, and their content by the means of square blocks. */
const SIDE = 512;
const BLOCKS = 8;
/** A greater mean difference in grey means that the camera has moved on, and the box holds something else. */
const MOST_DIFFERENCE = 10;
/** Noise alone must not move the zoom off the frame that was asked for. */
const LEAST_GAIN = 1.15;

function cropTo({ x, y, width, height }: FrameRegion): string {
  const side = (whole: string, share: number): string => `'min(${whole},max(${SHORTEST_SIDE},${whole}*${share}))'`;
  return `crop=${side('iw', width)}:${side('ih', height)}:iw*${x}:ih*${y}`;
}

const asGreySquares = (box: FrameRegion): Rendering => ({
  filters: `${cropTo(box)},scale=${SIDE}:${SIDE},format=gray`,
  format: ['-f', 'rawvideo'],
  split: (output) =>
    Array.from({ length: output.length / SIDE ** 2 }, (_, n) => output.subarray(n * SIDE ** 2, (n + 1) * SIDE ** 2)),
});

/** A difference of one level is only ffmpeg's dithering. */
const edge = (value: number, neighbour = 0): number => Math.max(0, Math.abs(value - neighbour) - 1) ** 2;

/** Blur lowers the squared differences between neighbouring pixels, and leaves the blocks' means as they are. */
function measure(grey: Buffer): { sharpness: number; blocks: Float64Array } {
  const [blocks, blockSide] = [new Float64Array(BLOCKS ** 2), SIDE / BLOCKS];
  // Starting above zero keeps faint noise from choosing between frames in which the box is blank.
  let sharpness = SIDE ** 2;
  for (let y = 1; y < SIDE; y++) {
    for (let x = 1; x < SIDE; x++) {
      const at = y * SIDE + x;
      const value = grey[at] ?? 0;
      sharpness += edge(value, grey[at - 1]) + edge(value, grey[at - SIDE]);
      const block = Math.floor(y / blockSide) * BLOCKS + Math.floor(x / blockSide);
      blocks[block] = (blocks[block] ?? 0) + value / blockSide ** 2;
    }
  }
  return { sharpness, blocks };
}

const difference = (a: Float64Array, b: Float64Array): number =>
  a.reduce((sum, mean, n) => sum + Math.abs(mean - (b[n] ?? 0)), 0) / a.length;

function candidatesAround({ frameTimes }: ProbedVideo, seconds: number, asked: number): number[] {
  const near = frameTimes.flatMap((time, index) =>
    index === asked || Math.abs(time / 1000 - seconds) <= NEARBY_SECONDS ? index : [],
  );
  const stride = Math.ceil(near.length / MOST_CANDIDATES);
  return near.filter((index) => (index - asked) % stride === 0);
}

/** The frame near that time in which the box is sharpest, among those in which it shows the same thing. */
async function sharpestNear(
  source: ProbedVideo,
  seconds: number,
  box: FrameRegion,
  signal?: AbortSignal,
): Promise<number> {
  const asked = frameIndexAt(source, seconds);
  const indices = candidatesAround(source, seconds, asked);
  if (indices.length === 1) return asked;
  const squares = await decodeFrames(source, indices, asGreySquares(box), signal);
  const measured = indices.map((index, at) => ({ index, ...measure(squares[at]!) }));
  const own = measured.find(({ index }) => index === asked);
  const better = measured.filter(
    ({ sharpness, blocks }) =>
      own && sharpness > own.sharpness * LEAST_GAIN && difference(blocks, own.blocks) <= MOST_DIFFERENCE,
  );
  return better.toSorted((a, b) => b.sharpness - a.sharpness)[0]?.index ?? asked;
}

export async function zoom(
  source: ProbedVideo,
  seconds: number,
  box: FrameRegion,
  signal?: AbortSignal,
): Promise<Frame> {
  const index = await sharpestNear(source, seconds, box, signal);
  const shownAt = index === frameIndexAt(source, seconds) ? seconds : (source.frameTimes[index] ?? 0) / 1000;
  const stem = mediaStem(source.hash, `zoom-${index}-${hashOf([box, READABLE_SIDE])}`);
  const cached = await findMedia(stem);
  if (cached) return { seconds: shownAt, path: cached.path };
  const rendering = asJpegs(source, `${cropTo(box)},${ENLARGE},${fitWithin(LONGEST_SIDE)}`);
  const [picture] = await decodeFrames(source, [index], rendering, signal);
  return { seconds: shownAt, path: keepPicture(stem, picture!) };
}
