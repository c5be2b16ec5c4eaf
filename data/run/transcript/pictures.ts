import fs from 'node:fs';
import path from 'node:path';
import { imageSize } from 'image-size';
import { readEvidence } from '../evidence.ts';
import type { RunFolder } from '../runFolder.ts';
import type { Task } from '../../tasks/task.ts';
import { listFolder, writeAtomically } from '../../../util/files.ts';
import { hashOf } from '../../../util/names.ts';
import { fitWithin } from '../../video/ffmpeg.ts';
import { rescale } from '../../video/rescale.ts';
import { PICTURES_DIR, type Media, type MediaFile } from './format.ts';

/** A picture of more `bytes` is kept as a copy with at most `side` pixels each way. */
export interface CopySize {
  bytes: number;
  side: number;
}

/** Sixteen keyframes as they were sent would add half to a run folder. */
export const SMALL_COPY: CopySize = { bytes: 12_000, side: 640 };
/** A captioner is sent over a hundred frames of a three-minute video. */
export const THUMBNAIL: CopySize = { bytes: 5000, side: 224 };
const COPY_QUALITY = 10;

function measure(data: Buffer): { width?: number; height?: number; type?: string } {
  try {
    return imageSize(data);
  } catch {
    return {};
  }
}

/** Finds the file that holds a picture which a model was sent, and makes one only if the run folder has none. */
export class Pictures {
  readonly #run: RunFolder;
  readonly #task: Task;
  readonly #attemptDir: string;
  readonly #hashed = new Set<string>();
  readonly #held = new Map<string, MediaFile>();
  /** In batches of one format and size. */
  readonly #unstored = new Map<string, { side?: number; files: Map<string, Buffer> }>();

  constructor(run: RunFolder, task: Task, attemptDir: string) {
    this.#run = run;
    this.#task = task;
    this.#attemptDir = attemptDir;
  }

  picture(data: Buffer, { bytes, side }: CopySize): Media {
    const hash = hashOf(data);
    const { width, height, type = 'jpg' } = measure(data);
    const sent = { type: 'picture', hash, width, height } as const;
    if (!this.#held.has(hash)) this.#hashNewFiles();
    const held = this.#held.get(hash);
    if (held) return { ...sent, ...held };
    const reduced = data.length > bytes || undefined;
    const extension = ['png', 'webp', 'gif'].includes(type) ? type : 'jpg';
    const runFile = `${PICTURES_DIR}/${reduced ? `${hash}-${side}.jpg` : `${hash}.${extension}`}`;
    if (!fs.existsSync(this.#run.path(runFile))) {
      const kind = [reduced && side, type, width, height].join();
      const batch = this.#unstored.get(kind) ?? { side: reduced && side, files: new Map<string, Buffer>() };
      this.#unstored.set(kind, batch);
      batch.files.set(this.#run.path(runFile), data);
    }
    return { ...sent, runFile, reduced };
  }

  /** A video is never copied. The evidence clip has a place, and any other only its hash. */
  video(hash: string): Media {
    const clip = readEvidence(this.#run, this.#task)?.clip;
    return { type: 'video', hash, runFile: clip?.hash === hash ? this.#inRun(clip.path) : undefined };
  }

  /** Writes the pictures that have been named and that the run folder lacks. */
  async store(): Promise<void> {
    const batches = [...this.#unstored.values()];
    this.#unstored.clear();
    for (const { side, files } of batches) {
      const pictures = [...files.values()];
      // What ffmpeg cannot read is kept as it is.
      const copies = side ? await rescale(pictures, fitWithin(side), COPY_QUALITY).catch(() => pictures) : pictures;
      for (const [at, file] of [...files.keys()].entries()) writeAtomically(file, copies[at]!);
    }
  }

  #hashNewFiles(): void {
    for (const file of [this.#run.evidenceDir(this.#task), this.#attemptDir].flatMap(listFolder)) {
      if (this.#hashed.has(file) || !/^\w[\w.-]*\.(jpg|png)$/.test(path.basename(file))) continue;
      this.#hashed.add(file);
      const hash = hashOf(fs.readFileSync(file));
      const isOwn = path.dirname(file) === this.#attemptDir;
      this.#held.set(hash, isOwn ? { file: path.basename(file) } : { runFile: this.#inRun(file) });
    }
  }

  #inRun(file: string): string {
    return path.relative(this.#run.dir, file).split(path.sep).join('/');
  }
}
