import fs from 'node:fs';
import path from 'node:path';
import { imageSize } from 'image-size';
import { z } from 'zod';
import type { ModelReply, ModelRequest, Part } from '../../../models/model.ts';
import { listFolder, writeAtomically } from '../../../util/files.ts';
import { hashOf } from '../../../util/names.ts';
import { tryOrUndefined } from '../../../util/tryOrUndefined.ts';
import type { Task } from '../../tasks/task.ts';
import { fitWithin } from '../../video/ffmpeg.ts';
import { rescale } from '../../video/rescale.ts';
import { readEvidence } from '../evidence.ts';
import type { RunFolder } from '../runFolder.ts';
import { PICTURES_DIR, type Call, type Media, type MediaFile, type Piece, type SentMessage } from './format.ts';

/** A picture that is larger than `bytes` is kept as a copy with at most `side` pixels each way. */
interface CopySize {
  bytes: number;
  side: number;
}

/** Sixteen keyframes as they were sent would add half to a run folder. */
export const SMALL_COPY: CopySize = { bytes: 12_000, side: 640 };
/** A captioner is sent over a hundred frames of a three-minute video. */
export const THUMBNAIL: CopySize = { bytes: 5000, side: 224 };
const COPY_QUALITY = 10;

/** Finds the file that holds a picture which a model was sent, and makes one only if the run folder has none. */
export class Pictures {
  readonly #run: RunFolder;
  readonly #task: Task;
  readonly #attemptDir: string;
  readonly #hashed = new Set<string>();
  readonly #held = new Map<string, MediaFile>();
  /** The pictures to write, in batches of one format and size, since ffmpeg scales each batch in one run. */
  readonly #unstored = new Map<string, { side?: number; files: Map<string, Buffer> }>();

  constructor(run: RunFolder, task: Task, attemptDir: string) {
    this.#run = run;
    this.#task = task;
    this.#attemptDir = attemptDir;
  }

  picture(data: Buffer, { bytes, side }: CopySize): Media {
    const hash = hashOf(data);
    const { width, height, type = 'jpg' } = tryOrUndefined(() => imageSize(data)) ?? {};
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

  /** A video is never copied. The transcript points at the evidence clip, and keeps only the hash of any other. */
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

/** Where providers put reasoning that only they can read. It is long, and tells a person nothing. */
const ENCRYPTED = /^(signature|thoughtSignature|encrypted_content)$/;
const LONGEST_INLINE_FILE = 1000;
const DATA_URL = /^data:image\/[\w.+-]+;base64,/;

const itemSchema = z.object({ type: z.unknown(), mimeType: z.unknown(), media_type: z.unknown() }).partial();

type SentPieces = Pick<Call, 'messages' | 'schema' | 'tools' | 'options'>;

/** Turns what a model was sent into the pieces that a transcript stores. */
export function requestPieces(request: ModelRequest, pictures: Pictures, size: CopySize): SentPieces {
  const json = (item: unknown): Piece[] => jsonPieces(item, pictures, size);
  const pieceOf = (part: Part): Piece => {
    if (part.type === 'text') return { type: 'text', text: part.text };
    return part.type === 'image' ? pictures.picture(part.data, size) : pictures.video(part.hash);
  };
  const { system, schema, tools, effort, videoResolution, tier, maxOutputTokens } = request;
  const messages = request.messages.map(({ role, native = [], parts }): SentMessage => ({
    role,
    pieces: [...native.flatMap(json), ...parts.map(pieceOf)],
  }));
  const options = Object.entries({ effort, videoResolution, tier, maxOutputTokens });
  return {
    messages: system ? [{ role: 'system', pieces: [{ type: 'text', text: system }] }, ...messages] : messages,
    schema: schema ? json(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })) : [],
    tools: tools ? json(tools) : [],
    options: Object.fromEntries(options.flatMap(([name, value]) => (value ? [[name, String(value)]] : []))),
  };
}

export function replyPieces({ text, native = [] }: ModelReply, pictures: Pictures, size: CopySize): Piece[] {
  return [{ type: 'text', text: text ?? '' }, ...native.flatMap((item) => jsonPieces(item, pictures, size))];
}

/** An item without its pictures, and then those pictures. */
function jsonPieces(item: unknown, pictures: Pictures, size: CopySize): Piece[] {
  const lifted: Piece[] = [];
  const lift = (base64: string): string => {
    lifted.push(pictures.picture(Buffer.from(base64, 'base64'), size));
    return `[picture ${lifted.length}]`;
  };
  const text = JSON.stringify(item ?? null, function (this: unknown, name, value: unknown) {
    if (typeof value !== 'string') return value;
    if (DATA_URL.test(value)) return lift(value.replace(DATA_URL, ''));
    const owner = name === 'data' ? itemSchema.safeParse(this).data : undefined;
    if (owner && String(owner.mimeType ?? owner.media_type).startsWith('image/')) return lift(value);
    // An agent's own client may send a whole video or file inline, and a transcript holds no footage.
    const isFile =
      value.length > LONGEST_INLINE_FILE &&
      ((name === 'data' && !/\s/.test(value) && owner?.type !== 'redacted_thinking') ||
        /^data:[\w.+/-]+;base64,/.test(value));
    if (isFile) return `[a file of ${value.length} encoded characters]`;
    const isEncrypted = ENCRYPTED.test(name) || owner?.type === 'redacted_thinking';
    return isEncrypted ? `[${value.length} encrypted characters]` : value;
  });
  return [{ type: 'json', text }, ...lifted];
}
