import { seededRandom, type Random } from '../../util/random.ts';

/** Each task's video. Every video has a task, and the other tasks crowd on some of them. */
export function videosOf(tasks: number, videos: number): string[] {
  const random = seededRandom('videos');
  return Array.from({ length: tasks }, (_, task) => `v${task < videos ? task : Math.floor(random() ** 2 * videos)}`);
}

/** A uniform number for each task. Any outcomes made from two tasks of one video have this correlation. */
export function correlatedDraws(videos: string[], correlation: number, random: Random): number[] {
  const shared = new Map<string, number>();
  return videos.map((video) => {
    if (!shared.has(video)) shared.set(video, random());
    return random() < Math.sqrt(correlation) ? shared.get(video)! : random();
  });
}
