import fs from 'node:fs';
import path from 'node:path';
import { VIDEO_EXTENSION } from '../tasks/dataset/fileNames.ts';
import { InputError, messageOf } from '../../util/errors.ts';
import { displayPath, listFolder } from '../../util/files.ts';
import { slug } from '../../util/names.ts';
import type { Span } from '../tasks/task.ts';
import { openVideo, VideoError, type Video } from '../video/video.ts';

/** The official clips last three minutes; one that runs a little over is not worth splitting. */
const LONGEST_SEGMENT_SECONDS = 185;

/** The stretch of a recording that becomes one video of the dataset. */
export interface Segment {
  recording: Video;
  span: Span;
  vid: string;
  /** As shown on screen. */
  label: string;
}

function videosUnder(dir: string, skipped: string): string[] {
  return listFolder(dir).flatMap((entry) => {
    if (fs.lstatSync(entry).isDirectory()) return entry === skipped ? [] : videosUnder(entry, skipped);
    return VIDEO_EXTENSION.test(entry) ? [entry] : [];
  });
}

/** Lists the files named and the videos in the folders named. The output folder is skipped. */
function findRecordings(paths: string[], out: string): string[] {
  const files = paths.flatMap((given) => {
    const stats = fs.statSync(given, { throwIfNoEntry: false });
    if (!stats) throw new InputError(`${displayPath(given)} does not exist. Name video files, or folders of them.`);
    const found = stats.isDirectory() ? videosUnder(path.resolve(given), path.resolve(out)) : [path.resolve(given)];
    if (found.length === 0) throw new InputError(`${displayPath(given)} holds no MP4, MOV, WebM or other video file.`);
    return found;
  });
  return [...new Set(files)];
}

/** Splits a long recording into equal segments, cut on whole seconds. */
function segmentsOf(recording: Video): Segment[] {
  const count = Math.ceil(recording.seconds / LONGEST_SEGMENT_SECONDS);
  const cutAt = (index: number): number =>
    index === count ? recording.seconds : Math.round((index * recording.seconds) / count);
  const name = slug(path.parse(recording.path).name.replace(/[^ -~]/g, ' ')).slice(0, 40) || 'video';
  return Array.from({ length: count }, (_, index) => ({
    recording,
    span: { start: cutAt(index), end: cutAt(index + 1) },
    vid: `${name}-${recording.hash.slice(0, 8)}${count > 1 ? `-${index + 1}` : ''}`,
    label: `${displayPath(recording.path)}${count > 1 ? `, part ${index + 1} of ${count}` : ''}`,
  }));
}

/** Gives the segments of every recording, and the problems of unreadable files. Copies of a file count once. */
export async function openRecordings(
  paths: string[],
  out: string,
): Promise<{ segments: Segment[]; problems: string[] }> {
  const recordings = new Map<string, Video>();
  const problems: string[] = [];
  for (const result of await Promise.allSettled(findRecordings(paths, out).map(openVideo))) {
    if (result.status === 'rejected' && !(result.reason instanceof VideoError)) throw result.reason;
    if (result.status === 'rejected') problems.push(messageOf(result.reason));
    else if (!recordings.has(result.value.hash)) recordings.set(result.value.hash, result.value);
  }
  return { segments: [...recordings.values()].flatMap(segmentsOf), problems };
}
