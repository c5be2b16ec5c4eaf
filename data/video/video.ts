import fs from 'node:fs';
import { resolve } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import { rememberIn } from '../../util/cache.ts';
import { messageOf } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { cachePath } from '../../util/paths.ts';
import type { Span } from '../tasks/task.ts';
import { makeClip } from './clip.ts';
import { isOrdinary } from './colour.ts';
import { framesAt, type Frame } from './frames.ts';
import { hashFile, MEDIA_VERSION, type HashedFile } from './mediaCache.ts';
import { probe, probeSchema, VideoError } from './probe.ts';
import { fitSpans, spreadOver } from './spans.ts';
import { zoom, type FrameRegion } from './zoom.ts';

export type { Frame };

/** Frames and clips are cached by the video's content, and shared by all workers and runs. */
export interface Video {
  /** The original file, which may hold a GPS tag. Send or attach `clip()` instead. */
  readonly path: string;
  readonly hash: string;
  readonly seconds: number;
  /** It has ordinary colours, and nothing was trimmed off it. */
  readonly isPlain: boolean;
  /** The frames on screen at these times, in the order asked for. */
  framesAt(times: number[], signal?: AbortSignal): Promise<Frame[]>;
  /** Part of the sharpest frame near that time, cut from the original. */
  zoom(seconds: number, box: FrameRegion, signal?: AbortSignal): Promise<Frame>;
  /** Frames spread evenly over the spans, or over the whole video. */
  frames(count: number, spans?: Span[]): Promise<Frame[]>;
  /** The spans joined, or the whole video, as an H.264 MP4 file without metadata. */
  clip(spans?: Span[]): Promise<HashedFile>;
}

/** A dataset's videos are opened all at once, and must not use up the file handles. */
const limit = pLimit(8);

function contentHash(path: string): Promise<string> {
  return hashFile(path).catch((error: unknown) => {
    throw new VideoError(`${displayPath(path)} cannot be read: ${messageOf(error)}`);
  });
}

export async function openVideo(file: string): Promise<Video> {
  const path = resolve(file);
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new VideoError(`The video ${displayPath(path)} is missing.`);
  const remember = rememberIn(cachePath('probes'));
  const source = await limit(async () => {
    const hash = await remember([path, stats.size, stats.mtimeMs, stats.ctimeMs], z.string(), () => contentHash(path));
    return { path, hash, ...(await remember([MEDIA_VERSION, hash], probeSchema, () => probe(path))) };
  });
  const { hash, seconds } = source;
  return {
    path,
    hash,
    seconds,
    isPlain: isOrdinary(source.colour) && !source.isTrimmed,
    framesAt: (times, signal) => framesAt(source, times, signal),
    zoom: (time, box, signal) => zoom(source, time, box, signal),
    frames: (count, spans = []) => framesAt(source, spreadOver(fitSpans(spans, seconds), count)),
    clip: (spans = []) => makeClip(source, fitSpans(spans, seconds)),
  };
}
