import { hashOf } from '../../util/names.ts';
import { fitWithin } from './ffmpeg.ts';
import { asJpegs, decodeFrames, type Frame, type Rendering } from './frames.ts';
import { findMedia, keepPicture, mediaStem } from './mediaCache.ts';
import { frameIndexAt, type ProbedVideo } from './probe.ts';

/** In fractions of the upright frame, from its top left. */
export interface FrameRegion {
  x: number;
  y: number;
  width: number;
  height: number;
}

const NEARBY_SECONDS = 0.5;
const MOST_CANDIDATES = 32;
/** Providers refuse or shrink a picture outside these sizes. */
const [SHORTEST_SIDE, LONGEST_SIDE] = [32, 2000];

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
  const measured = squares.map(({ index, data }) => ({ index, ...measure(data) }));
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
  const stem = mediaStem(source.hash, `zoom-${index}-${hashOf(box)}`);
  const cached = await findMedia(stem);
  if (cached) return { seconds: shownAt, path: cached.path };
  const rendering = asJpegs(source, `${cropTo(box)},${fitWithin(LONGEST_SIDE)}`);
  const pictures = await decodeFrames(source, [index], rendering, signal);
  return { seconds: shownAt, path: keepPicture(stem, Buffer.concat(pictures.map(({ data }) => data))) };
}
