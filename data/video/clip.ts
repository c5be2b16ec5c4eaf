import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { withLock } from '../cache.ts';
import { hashOf } from '../names.ts';
import { cachePath } from '../paths.ts';
import type { Span } from '../task.ts';
import { ffmpeg, FIT, input } from './ffmpeg.ts';
import { frameIndexAt, type Source } from './probe.ts';

/** An H.264 MP4 file without metadata. */
export interface Clip {
  path: string;
  /** Names the content, so that a provider gets it once. */
  hash: string;
}

/** Tags, chapters and data tracks can all hold a place, a date or a device. Only picture and sound are mapped. */
const BARE_MP4 = ['-map_metadata', '-1', '-map_chapters', '-1', '-bitexact', '-movflags', '+faststart', '-f', 'mp4'];
const H264 = ['-c:v', 'libx264', '-preset', 'veryfast', '-crf', '23', '-pix_fmt', 'yuv420p'];

/** Joins spans that `fitSpans` gave. */
export async function makeClip(source: Source, spans: Span[]): Promise<Clip> {
  const hash = hashOf([source.hash, spans]);
  const file = cachePath('videos', source.hash, `clip-${hash}.mp4`);
  const isWhole = spans[0]?.start === 0 && spans[0].end === source.seconds;
  const write = async (): Promise<void> => {
    if (fs.existsSync(file)) return;
    const temporary = cachePath('videos', source.hash, `.${randomUUID()}.tmp`);
    try {
      await ffmpeg([...(isWhole && source.isPlayable ? copy(source) : encode(source, spans)), ...BARE_MP4, temporary]);
      fs.renameSync(temporary, file);
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  };
  if (!fs.existsSync(file)) await withLock(file, write);
  return { path: file, hash };
}

function copy({ path, audioCodec }: Source): string[] {
  const sound = audioCodec === 'aac' ? 'copy' : 'aac';
  return [...input(path), '-map', '0:V:0', '-map', '0:a:0?', '-c:v', 'copy', '-c:a', sound];
}

/** A cut by stream copy would start at a keyframe, seconds before the span. */
function encode(source: Source, spans: Span[]): string[] {
  const rate = Math.max(5, Math.min(30, Math.round(source.frameTimes.length / source.seconds)));
  const hasSound = source.audioCodec !== undefined;
  const pieces = spans.map(({ start, end }, n) => {
    // Reading starts at the frame on screen, and the last one is held, so that a still stretch is not left empty.
    const from = Math.min(start, (source.frameTimes[frameIndexAt(source, start)] ?? 0) / 1000);
    const range = `start=${(start - from).toFixed(3)}:duration=${(end - start).toFixed(3)}`;
    const picture = `[${n}:V:0]${FIT},tpad=stop=-1:stop_mode=clone,fps=${rate}:start_time=0,trim=${range},setpts=PTS-STARTPTS[v${n}];`;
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
