import fs from 'node:fs';
import { imageSize } from 'image-size';
import { ffmpeg, FfmpegError } from '../../data/video/ffmpeg.ts';
import { findMedia, keepPicture, mediaStem } from '../../data/video/mediaCache.ts';
import { image, text, type Part } from '../../models/model.ts';
import { displayPath } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';
import { tryOrUndefined } from '../../util/tryOrUndefined.ts';
import { MissingEvidenceError, type JudgeInput } from '../judge.ts';
import { limitsOf } from './limits.ts';

/** Anthropic refuses a longer side in a request of more than 20 images. */
const MAX_SIDE = 2000;
const MAX_IMAGE_BYTES = 1_000_000;
/** Gemini takes 20 MB inline. Base64 adds a third, and the video's frames need room too. */
const MAX_TOTAL_BYTES = 12_000_000;

export interface Screenshot {
  step: number;
  data: Buffer;
  /** The same for identical screenshots. */
  hash: string;
}

export function readImage(file: string): Buffer {
  const data = fs.existsSync(file) ? fs.readFileSync(file) : undefined;
  if (data?.length) return data;
  throw new MissingEvidenceError(`${displayPath(file)} is missing or empty. Restore it, then judge again.`);
}

/** The longer side of an image in pixels, or undefined if its header cannot be read. */
export function longerSide(data: Buffer): number | undefined {
  const size = tryOrUndefined(() => imageSize(data));
  return size && Math.max(size.width, size.height);
}

/** A JPEG within every provider's limits. Full-page and high-density captures from other tools exceed them. */
async function shrink(file: string, hash: string): Promise<Buffer> {
  const stem = mediaStem(hash, 'small');
  const cached = await findMedia(stem);
  if (cached) return fs.readFileSync(cached.path);
  const scale = `scale='min(iw,${MAX_SIDE})':'min(ih,${MAX_SIDE})':force_original_aspect_ratio=decrease`;
  const input = ['-format_whitelist', 'png_pipe,jpeg_pipe,image2', '-i', `file:${file}`];
  const output = await ffmpeg([...input, '-vf', scale, '-frames:v', '1', '-q:v', '4', '-f', 'mjpeg', '-']).catch(
    (error: unknown) => {
      if (!(error instanceof FfmpegError)) throw error;
    },
  );
  if (!output?.stdout.length)
    throw new MissingEvidenceError(`${displayPath(file)} is damaged. Restore it, then judge again.`);
  keepPicture(stem, output.stdout);
  return output.stdout;
}

/** Reads the screenshots and shrinks those that are too large. Throws MissingEvidenceError if any is missing. */
export async function loadScreenshots(files: JudgeInput['screenshots']): Promise<Screenshot[]> {
  if (files.length === 0) throw new MissingEvidenceError('The episode has no screenshots to judge it by.');
  const screenshots: Screenshot[] = [];
  for (const { step, path } of files) {
    const original = readImage(path);
    const hash = hashOf(original);
    const fits = original.length <= MAX_IMAGE_BYTES && (longerSide(original) ?? 0) <= MAX_SIDE;
    screenshots.push({ step, hash, data: fits ? original : await shrink(path, hash) });
  }
  return screenshots;
}

/** The first `limit` distinct screenshots of `preferred` that fit one request, back in the order of their steps. */
export function selectScreenshots<T extends Screenshot>(preferred: T[], limit: number): T[] {
  const chosen = new Map<string, T>();
  let bytes = 0;
  for (const screenshot of preferred) {
    if (chosen.has(screenshot.hash)) continue;
    bytes += screenshot.data.length;
    if (chosen.size >= limit || bytes > MAX_TOTAL_BYTES) break;
    chosen.set(screenshot.hash, screenshot);
  }
  return [...chosen.values()].sort((a, b) => a.step - b.step);
}

export function screenshotParts(screenshots: Screenshot[]): Part[] {
  return screenshots.flatMap(({ step, data }) => [text(`Browser screenshot after step ${step}:`), image(data)]);
}

/** The episode's last `wanted` screenshots, or as many of them as the model takes. */
export async function lastScreenshots({ screenshots, model }: JudgeInput, wanted: number): Promise<Part[]> {
  const last = await loadScreenshots(screenshots.slice(-Math.min(wanted, limitsOf(model).screenshots)));
  return screenshotParts(selectScreenshots(last.toReversed(), last.length));
}
