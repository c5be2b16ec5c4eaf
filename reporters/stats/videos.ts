import { groupBy, sum } from './basics.ts';

/** Tasks on one video tend to pass or fail together, so they are not independent trials. */
export interface OnVideo {
  video?: string;
}

/** One group for each video. An item without a video is a group by itself. */
export function byVideo<T extends OnVideo>(items: T[]): T[][] {
  let alone = 0;
  return [...groupBy(items, ({ video }) => (video === undefined ? `alone ${alone++}` : `video ${video}`)).values()];
}

/** How many videos of equal size these groups are worth (Kish). It is the number of tasks where none is shared. */
export function effectiveVideos(videos: unknown[][]): number {
  return sum(videos.map(({ length }) => length)) ** 2 / sum(videos.map(({ length }) => length ** 2));
}
