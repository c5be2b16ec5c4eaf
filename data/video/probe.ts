import { z } from 'zod';
import { InputError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { colourOf, colourSchema, isOrdinary } from './colour.ts';
import { ffmpeg, FfmpegError, input, type FfmpegOutput } from './ffmpeg.ts';
import type { HashedFile } from './mediaCache.ts';

/** A video file is missing, cut off or not a video. */
export class VideoError extends InputError {}

export const probeSchema = z.object({
  seconds: z.number(),
  /** When each frame appears, in whole milliseconds rounded down, in order. */
  frameTimes: z.array(z.number()),
  pixels: z.number(),
  colour: colourSchema,
  /** The file holds pictures that a player skips, which is how a phone stores a trim. */
  isTrimmed: z.boolean(),
  /** Upright 8-bit H.264 with ordinary colours in MP4 or MOV, which every browser and provider takes as it is. */
  isPlayable: z.boolean(),
  audioCodec: z.string().optional(),
});

/** A video file with what is known of it. */
export type ProbedVideo = HashedFile & z.infer<typeof probeSchema>;

const CUT_OFF = /partial file|ended prematurely|moov atom not found|Truncating packet/i;
/** The flag on a packet that the file's edit list leaves out. */
const DISCARD = 4;
/** Every AAC track starts with up to this much that is not played. */
const PRIMING_PACKETS = 3;
const NO_TIMESTAMP = '-9223372036854775808';

/** Lists the packets without decoding them. A header may have no duration, or a wrong one if the file was cut off. */
export async function probe(file: string): Promise<z.infer<typeof probeSchema>> {
  const { stdout, stderr } = await listPackets(file);
  const listing = stdout.toString();
  const stored = packetsIn(listing);
  const packets = stored.filter(({ isPlayed }) => isPlayed);
  if (CUT_OFF.test(stderr) || /F=0x[23]\b.*\n$/.test(listing.slice(-200))) throw unreadable(file, 'is truncated');
  if (packets.length === 0) throw unreadable(file, 'is not a video');
  const [, width, height] = /^#dimensions 0: (\d+)x(\d+)/m.exec(listing) ?? [];
  const [header = ''] = stderr.split(/^(?:Output #0|Stream mapping)/m);
  const stream = /^ +Stream #0.*: Video: (?!.*attached pic).*/m.exec(header)?.[0] ?? '';
  const colour = colourOf(stream);
  const isH264 = /^Input #0, mov,/m.test(header) && /Video: h264 .*, yuvj?420p[(,]/.test(stream);
  return {
    seconds: Math.round(packets.reduce((end, { time, length }) => Math.max(end, time + length), 1)) / 1000,
    frameTimes: [...new Set(packets.map(({ time }) => Math.floor(time)))].sort((a, b) => a - b),
    pixels: Number(width) * Number(height),
    colour,
    isTrimmed: packets.length < stored.length,
    isPlayable: isH264 && isOrdinary(colour) && !/display ?matrix/i.test(header),
    audioCodec: /Stream #0.*: Audio: (\w+)/.exec(header)?.[1],
  };
}

/** Whether the file holds sound that a player skips. */
export async function hasTrimmedSound(file: string): Promise<boolean> {
  const { stdout } = await ffmpeg([...input(file), '-map', '0:a:0', '-c', 'copy', '-f', 'framecrc', '-']);
  return packetsIn(stdout.toString())
    .slice(PRIMING_PACKETS)
    .some(({ isPlayed }) => !isPlayed);
}

async function listPackets(file: string): Promise<FfmpegOutput> {
  try {
    return await ffmpeg(['-v', 'info', ...input(file), '-map', '0:V:0', '-c', 'copy', '-f', 'framecrc', '-']);
  } catch (error) {
    if (!(error instanceof FfmpegError)) throw error;
    if (!/Invalid|matches no streams|End of file/.test(error.stderr)) {
      throw new VideoError(`${displayPath(file)} cannot be read: ${error.message}`);
    }
    // ffmpeg tries anything named .mp4 as one, and says when the content gave it no reason to.
    const isCutOff = CUT_OFF.test(error.stderr) && !/low score/.test(error.stderr);
    throw unreadable(file, isCutOff ? 'is truncated' : 'is not a video');
  }
}

function unreadable(file: string, problem: 'is truncated' | 'is not a video'): VideoError {
  const remedy = problem === 'is truncated' ? 'Copy or download it again' : 'Replace it with an MP4, MOV or WebM file';
  return new VideoError(`${displayPath(file)} ${problem}. ${remedy}.`);
}

/** In milliseconds. */
function packetsIn(listing: string): { time: number; length: number; isPlayed: boolean }[] {
  const [, numerator, denominator] = /^#tb 0: (\d+)\/(\d+)/m.exec(listing) ?? [];
  const milliseconds = (ticks: string | undefined): number =>
    (Number(ticks) * 1000 * Number(numerator)) / Number(denominator);
  const lines = listing.matchAll(/^0, +(-?\d+), +(-?\d+), +(\d+), +\d+, \w+(?:, F=(\w+))?/gm);
  return [...lines].map(([, decodeAt, showAt, length, flags]) => {
    const time = milliseconds(showAt === NO_TIMESTAMP ? decodeAt : showAt);
    return { time, length: milliseconds(length), isPlayed: time >= 0 && !(Number(flags) & DISCARD) };
  });
}

/** The index of the frame on screen at a time, which at a variable rate may have appeared long before. */
export function frameIndexAt({ frameTimes }: ProbedVideo, seconds: number): number {
  const index = frameTimes.findLastIndex((time) => time <= seconds * 1000 + 1e-6);
  return Math.max(0, index);
}
