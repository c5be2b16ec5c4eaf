import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { copyAtomically } from '../../util/copy.ts';
import { FORMAT_VERSION, formatVersion, readRecord, writeRecord } from '../../util/files.ts';
import type { Task } from '../tasks/task.ts';
import { hashOf } from '../../util/names.ts';
import { isIntact, MEDIA_VERSION, type HashedFile } from '../video/mediaCache.ts';
import { fitSpans, fromStartToEnd, spreadOver } from '../video/spans.ts';
import type { Frame, Video } from '../video/video.ts';
import { fileNameSchema } from './fileName.ts';
import type { RunFolder } from './runFolder.ts';

const FRAME_COUNT = 8;
const INDEX = 'evidence.json';

/** What a task's clue spans show. */
export interface Evidence {
  clip: HashedFile;
  frames: Frame[];
  /** The length of the whole video. Older run folders do not have it. */
  videoSeconds?: number;
}

const indexSchema = z.object({
  formatVersion,
  videoHash: z.string(),
  videoSeconds: z.number().optional(),
  /** Version 0.1.0 stored none, and no hashes of the files' bytes. */
  mediaVersion: z.number().optional(),
  clip: z.object({ file: fileNameSchema, hash: z.string() }),
  frames: z.array(z.object({ file: fileNameSchema, seconds: z.number(), hash: z.string().optional() })),
});

const readIndex = (run: RunFolder, task: Task): z.infer<typeof indexSchema> | undefined =>
  readRecord(path.join(run.evidenceDir(task), INDEX), indexSchema);

/** Copies the clue spans' clip and frames into the run folder, so that it can be judged and read without the dataset. */
export async function saveEvidence(run: RunFolder, task: Task, video: Video): Promise<void> {
  const dir = run.evidenceDir(task);
  const index = readIndex(run, task);
  const stored = index?.videoHash === video.hash ? await intactEvidence(run, task) : undefined;
  if (stored && index?.mediaVersion === MEDIA_VERSION) return;
  // Older evidence is what its verdicts saw, so it stays unless it shows wrong colours or footage that was trimmed off.
  if (stored && video.isPlain && [stored.clip, ...stored.frames].every((file) => isWhole(file.path))) return;
  const clues = task.video?.clues ?? [];
  const times = spreadOver(fitSpans(clues, video.seconds), FRAME_COUNT, fromStartToEnd);
  const [clip, frames] = await Promise.all([video.clip(clues), video.framesAt(times)]);
  const keep = (source: string, file: string): string => {
    copyAtomically(source, path.join(dir, file));
    return file;
  };
  // The index comes last: where it exists, so do the files.
  writeRecord(path.join(dir, INDEX), {
    formatVersion: FORMAT_VERSION,
    videoHash: video.hash,
    videoSeconds: video.seconds,
    mediaVersion: MEDIA_VERSION,
    clip: { file: keep(clip.path, 'clip.mp4'), hash: clip.hash },
    frames: frames.map((frame, n) => ({
      file: keep(frame.path, `frame-${n + 1}.jpg`),
      seconds: frame.seconds,
      hash: hashOf(fs.readFileSync(frame.path)),
    })),
  });
}

/** Gives the evidence to show. There is none until it is saved, or if any of its files is gone or empty. */
export function readEvidence(run: RunFolder, task: Task): Evidence | undefined {
  const dir = run.evidenceDir(task);
  const index = readIndex(run, task);
  if (!index) return undefined;
  const clip = { path: path.join(dir, index.clip.file), hash: index.clip.hash };
  const frames = index.frames.map(({ file, seconds }) => ({ seconds, path: path.join(dir, file) }));
  const hasBytes = (file: { path: string }): boolean =>
    Boolean(fs.statSync(file.path, { throwIfNoEntry: false })?.size);
  return [clip, ...frames].every(hasBytes) ? { clip, frames, videoSeconds: index.videoSeconds } : undefined;
}

/** Gives the evidence to judge by. It reads every file, and gives nothing if one is damaged. */
export async function intactEvidence(run: RunFolder, task: Task): Promise<Evidence | undefined> {
  const [index, evidence] = [readIndex(run, task), readEvidence(run, task)];
  if (!index || !evidence) return undefined;
  const files = [evidence.clip, ...evidence.frames];
  const hashes = [index.clip, ...index.frames].map(({ hash }) => hash);
  const checks = index.mediaVersion
    ? await Promise.all(files.map((file, n) => isIntact({ path: file.path, hash: hashes[n] ?? '' })))
    : files.map((file) => isWhole(file.path) !== false);
  return checks.every(Boolean) ? evidence : undefined;
}

/** An MP4 file is a row of boxes that each start with their size. Ours end with the footage. */
function endsWithFootage(bytes: Buffer): boolean {
  for (let at = 0, size = 8; size >= 8 && at + 8 <= bytes.length; at += size) {
    size = bytes.readUInt32BE(at);
    if (bytes.toString('latin1', at + 4, at + 8) === 'mdat') return at + size === bytes.length;
  }
  return false;
}

/**
 * Whether a JPEG or MP4 file that was stored without a hash ends as it should. It is undefined for any other content.
 * This finds a file that was cut short, but not a changed byte.
 */
export function isWhole(file: string): boolean | undefined {
  const bytes = fs.readFileSync(file);
  if (bytes.toString('hex', 0, 2) === 'ffd8') return bytes.subarray(-2).toString('hex') === 'ffd9';
  return bytes.toString('latin1', 4, 8) === 'ftyp' ? endsWithFootage(bytes) : undefined;
}
