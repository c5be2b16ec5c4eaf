import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { copyAtomically } from '../copy.ts';
import { FORMAT_VERSION, formatVersion, readRecord, writeRecord } from '../files.ts';
import type { Task } from '../task.ts';
import type { Clip, Frame, Video } from '../video/video.ts';
import type { RunFolder } from './runFolder.ts';

const FRAME_COUNT = 8;
const INDEX = 'evidence.json';

/** What a task's clue spans show. */
export interface Evidence {
  clip: Clip;
  frames: Frame[];
}

/** A bare name, so that a run folder from elsewhere cannot point at this machine's files. */
const fileName = z.string().regex(/^\w[\w.-]*$/);
const indexSchema = z.object({
  formatVersion,
  videoHash: z.string(),
  clip: z.object({ file: fileName, hash: z.string() }),
  frames: z.array(z.object({ file: fileName, seconds: z.number() })),
});

/** Copies the clue spans' clip and frames into the run folder, so that it can be judged and read without the dataset. */
export async function saveEvidence(run: RunFolder, task: Task, video: Video): Promise<void> {
  const dir = run.evidenceDir(task);
  if (readRecord(path.join(dir, INDEX), indexSchema)?.videoHash === video.hash && readEvidence(run, task)) return;
  const clues = task.video?.clues;
  const [clip, frames] = await Promise.all([video.clip(clues), video.frames(FRAME_COUNT, clues)]);
  const keep = (source: string, file: string): string => {
    copyAtomically(source, path.join(dir, file));
    return file;
  };
  // The index comes last: where it exists, so do the files.
  writeRecord(path.join(dir, INDEX), {
    formatVersion: FORMAT_VERSION,
    videoHash: video.hash,
    clip: { file: keep(clip.path, 'clip.mp4'), hash: clip.hash },
    frames: frames.map((frame, n) => ({ file: keep(frame.path, `frame-${n + 1}.jpg`), seconds: frame.seconds })),
  });
}

/** Absent until it is saved, and when any of its files has gone. */
export function readEvidence(run: RunFolder, task: Task): Evidence | undefined {
  const dir = run.evidenceDir(task);
  const index = readRecord(path.join(dir, INDEX), indexSchema);
  if (!index) return undefined;
  const clip = { path: path.join(dir, index.clip.file), hash: index.clip.hash };
  const frames = index.frames.map(({ file, seconds }) => ({ seconds, path: path.join(dir, file) }));
  return [clip, ...frames].every((each) => fs.existsSync(each.path)) ? { clip, frames } : undefined;
}
