import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { resolve } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import { rememberIn } from '../cache.ts';
import { messageOf } from '../errors.ts';
import { displayPath } from '../files.ts';
import { cachePath } from '../paths.ts';
import type { Span } from '../task.ts';
import { makeClip, type Clip } from './clip.ts';
import { framesAt, type Frame } from './frames.ts';
import { probe, probeSchema, VideoError } from './probe.ts';
import { fitSpans, spreadOver } from './spans.ts';

export type { Clip, Frame };

/** Frames and clips are cached by the video's content, and shared by all workers and runs. */
export interface Video {
  /** The original file, which may hold a GPS tag. Send or attach `clip()` instead. */
  readonly path: string;
  readonly hash: string;
  readonly seconds: number;
  /** The frames on screen at these times, in the order asked for. */
  framesAt(times: number[]): Promise<Frame[]>;
  /** Frames spread evenly over the spans, or over the whole video. */
  frames(count: number, spans?: Span[]): Promise<Frame[]>;
  /** The spans joined, or the whole video. */
  clip(spans?: Span[]): Promise<Clip>;
}

/** A dataset's videos are opened all at once, and must not use up the file handles. */
const limit = pLimit(8);

async function contentHash(path: string): Promise<string> {
  const hash = createHash('sha256');
  try {
    for await (const chunk of fs.createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(chunk);
  } catch (error) {
    throw new VideoError(`${displayPath(path)} cannot be read: ${messageOf(error)}`);
  }
  return hash.digest('hex').slice(0, 16);
}

export async function openVideo(file: string): Promise<Video> {
  const path = resolve(file);
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new VideoError(`The video ${displayPath(path)} is missing.`);
  const remember = rememberIn(cachePath('probes'));
  const source = await limit(async () => {
    const hash = await remember([path, stats.size, stats.mtimeMs, stats.ctimeMs], z.string(), () => contentHash(path));
    return { path, hash, ...(await remember(hash, probeSchema, () => probe(path))) };
  });
  const { hash, seconds } = source;
  return {
    path,
    hash,
    seconds,
    framesAt: (times) => framesAt(source, times),
    frames: (count, spans = []) => framesAt(source, spreadOver(fitSpans(spans, seconds), count)),
    clip: (spans = []) => makeClip(source, fitSpans(spans, seconds)),
  };
}
