import { groupBy, sum } from './basics.ts';

export type Interval = [low: number, high: number];

/** Every interval is two-sided at 95%. */
export const Z = 1.959963984540054;

/** The Wilson score interval of a rate seen in `n` trials, where `n` may be an effective, fractional size. */
export function wilson(rate: number, n: number): Interval {
  const pull = Z ** 2 / n;
  const centre = (rate + pull / 2) / (1 + pull);
  const halfWidth = Math.sqrt(pull * rate * (1 - rate) + pull ** 2 / 4) / (1 + pull);
  return [rate === 0 ? 0 : centre - halfWidth, rate === 1 ? 1 : centre + halfWidth];
}

/** Tasks on one video tend to pass or fail together, so they are not independent trials. */
export interface OnVideo {
  video?: string;
}

/** One group for each video. An item without a video is a group by itself. */
export function byVideo<T extends OnVideo>(items: T[]): T[][] {
  return [...groupBy(items, ({ video }) => video ?? Symbol()).values()];
}

/** How many videos of equal size these groups are worth (Kish). It is the number of tasks where none is shared. */
export function effectiveVideos(videos: unknown[][]): number {
  return sum(videos.map(({ length }) => length)) ** 2 / sum(videos.map(({ length }) => length ** 2));
}

/** The scored repeats of one task. */
export interface Cluster {
  passed: number;
  scored: number;
}

/** Student's t in place of `Z`, by its series in 1 / `freedom`. It is within 1% from 4 degrees of freedom. */
function studentT(freedom: number): number {
  return Z + (Z ** 3 + Z) / (4 * freedom) + (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / (96 * freedom ** 2);
}

/** A variance taken from a few videos is too small and unsure. This makes up for it, and is 1 if no video is shared. */
export function fewVideosFactor(videos: number, tasks: number): number {
  const factor = (units: number): number => (units / (units - 1)) * studentT(units - 1) ** 2;
  return videos === tasks ? 1 : factor(videos) / factor(tasks);
}

/**
 * Wilson's interval at the number of independent trials that the episodes are worth: fewest when the episodes of a
 * video always agree, and never more than there are. Without repeats or shared videos it is plain Wilson.
 */
export function clusteredWilson(tasks: (Cluster & OnVideo)[]): Interval {
  const n = sum(tasks.map(({ scored }) => scored));
  const rate = sum(tasks.map(({ passed }) => passed)) / n;
  const videos = byVideo(tasks);
  const fewest = effectiveVideos(videos);
  if (rate === 0 || rate === 1) return wilson(rate, fewest);
  const surplus = (video: Cluster[]): number => sum(video.map(({ passed, scored }) => passed - rate * scored));
  const variance = sum(videos.map((video) => surplus(video) ** 2)) / n ** 2;
  const effective = Math.min(n, (rate * (1 - rate)) / variance) / fewVideosFactor(fewest, tasks.length);
  return wilson(rate, Math.max(fewest, effective));
}
