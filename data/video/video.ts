import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { resolve } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import { rememberIn } from '../../util/cache.ts';
import { messageOf } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { withLock } from '../../util/lock.ts';
import { hashOf } from '../../util/names.ts';
import { cachePath } from '../../util/paths.ts';
import type { Span } from '../tasks/task.ts';
import { clipColours, isOrdinary } from './colour.ts';
import { ffmpeg, FIT, input } from './ffmpeg.ts';
import { framesAt, zoom, type Frame, type FrameRegion } from './frames.ts';
import { findMedia, hashFile, MEDIA_VERSION, mediaStem, type HashedFile } from './mediaCache.ts';
import { frameIndexAt, hasTrimmedSound, probe, probeSchema, VideoError, type ProbedVideo } from './probe.ts';
import { fitSpans, spreadOver } from './spans.ts';

export { VideoError, type Frame };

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

/** Tags, chapters and data tracks can all hold a place, a date or a device. Only picture and sound are mapped. */
const BARE_MP4 = ['-map_metadata', '-1', '-map_chapters', '-1', '-bitexact', '-movflags', '+faststart', '-f', 'mp4'];
const H264 = ['-c:v', 'libx264', '-preset', 'veryfast', '-crf', '23', '-pix_fmt', 'yuv420p'];

/** Joins spans that `fitSpans` gave into an H.264 MP4 file without metadata. */
async function makeClip(source: ProbedVideo, spans: Span[]): Promise<HashedFile> {
  const stem = mediaStem(source.hash, `clip-${hashOf(spans)}`);
  // A copy of a trimmed video would carry the footage that was trimmed off.
  const canCopy = spans[0]?.start === 0 && spans[0].end === source.seconds && source.isPlayable && !source.isTrimmed;
  const write = async (): Promise<HashedFile> => {
    const temporary = mediaStem(source.hash, `.${randomUUID()}.tmp`);
    try {
      await ffmpeg([...(canCopy ? await copy(source) : encode(source, spans)), ...BARE_MP4, temporary]);
      const hash = await hashFile(temporary);
      const path = `${stem}.${hash}.mp4`;
      fs.renameSync(temporary, path);
      return { path, hash };
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  };
  return (await findMedia(stem)) ?? withLock(stem, async () => (await findMedia(stem)) ?? write());
}

async function copy({ path, audioCodec }: ProbedVideo): Promise<string[]> {
  const sound = audioCodec === 'aac' && !(await hasTrimmedSound(path)) ? 'copy' : 'aac';
  return [...input(path), '-map', '0:V:0', '-map', '0:a:0?', '-c:v', 'copy', '-c:a', sound];
}

/** A cut by stream copy would start at a keyframe, seconds before the span. */
function encode(source: ProbedVideo, spans: Span[]): string[] {
  const rate = Math.max(5, Math.min(30, Math.round(source.frameTimes.length / source.seconds)));
  const hasSound = source.audioCodec !== undefined;
  const pieces = spans.map(({ start, end }, n) => {
    // Reading starts at the frame on screen, and the last one is held, so that a still stretch is not left empty.
    const from = Math.min(start, (source.frameTimes[frameIndexAt(source, start)] ?? 0) / 1000);
    const range = `start=${(start - from).toFixed(3)}:duration=${(end - start).toFixed(3)}`;
    const picture = `[${n}:V:0]${FIT},tpad=stop=-1:stop_mode=clone,fps=${rate}:start_time=0,trim=${range},setpts=PTS-STARTPTS,${clipColours(source.colour)}[v${n}];`;
    const sound = `[${n}:a:0]aresample=first_pts=0,apad,atrim=${range},asetpts=PTS-STARTPTS[a${n}];`;
    return {
      input: [...(from > 0 ? ['-ss', from.toFixed(3)] : []), '-t', (end - from + 1).toFixed(3), ...input(source.path)],
      filters: hasSound ? picture + sound : picture,
      labels: hasSound ? `[v${n}][a${n}]` : `[v${n}]`,
    };
  });
  const join = `${pieces.map(({ labels }) => labels).join('')}concat=n=${pieces.length}:a=${Number(hasSound)}`;
  const graph = pieces.map(({ filters }) => filters).join('') + join;
  return [...pieces.flatMap((piece) => piece.input), '-filter_complex', graph, '-r', String(rate), ...H264];
}

/** A dataset's videos are opened all at once, and must not use up the file handles. */
const limit = pLimit(8);

export async function openVideo(file: string): Promise<Video> {
  const path = resolve(file);
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new VideoError(`The video ${displayPath(path)} is missing.`);
  const remember = rememberIn(cachePath('probes'));
  const source = await limit(async () => {
    const hash = await remember([path, stats.size, stats.mtimeMs, stats.ctimeMs], z.string(), () =>
      hashFile(path).catch((error: unknown) => {
        throw new VideoError(`${displayPath(path)} cannot be read: ${messageOf(error)}`);
      }),
    );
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
