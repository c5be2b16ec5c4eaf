import { FileState, type GoogleGenAI } from '@google/genai';
import { z } from 'zod';
import type { Remember } from '../../util/cache.ts';
import { accountOf, type Connection } from '../connection.ts';
import { ModelError } from '../errors.ts';
import { errorBodyIn } from '../calls/http.ts';
import type { CallOptions, Part } from '../model.ts';
import { pause } from '../calls/retry.ts';

type VideoPart = Extract<Part, { type: 'video' }>;

const MINUTE = 60_000;
const LIFETIME_MS = 48 * 60 * MINUTE;
/** A file this close to its end could expire while a request waits. */
const EXPIRY_MARGIN_MS = 10 * MINUTE;
const LONGEST_PROCESSING_MS = 15 * MINUTE;

/** Gemini can answer 500 about one upload for as long as it keeps it, and a new upload then works. */
const MOST_FAILED_LOOKUPS = 3;

const uploadSchema = z.object({ name: z.string(), uri: z.string(), expiresAt: z.number() });
type Upload = z.infer<typeof uploadSchema>;

/** What this process has seen of each file, by its URI. */
const states = new Map<string, 'active' | 'gone'>();
const usableUpload = uploadSchema.refine(
  ({ uri, expiresAt }) => states.get(uri) !== 'gone' && expiresAt > Date.now() + EXPIRY_MARGIN_MS,
);

const inMemory = new Map<string, Promise<unknown>>();
const rememberInProcess: Remember = (key, schema, compute) => {
  const name = JSON.stringify(key);
  const value = Promise.resolve(inMemory.get(name))
    .then((stored) => schema.parse(stored))
    .catch(compute);
  inMemory.set(name, value);
  return value;
};

class UnprocessedVideo extends Error {}

/** Whether a new upload could mend this. Google answers 403 for a file that has expired or was deleted. */
export function isFileGone(error: unknown): boolean {
  return error instanceof UnprocessedVideo || /\bfiles?\b/i.test(errorBodyIn(error, [403, 404]) ?? '');
}

/** The videos that one request shows to Gemini. */
export class Uploads {
  readonly #client: GoogleGenAI;
  readonly #options: CallOptions;
  readonly #remember: Remember;
  readonly #account: string;
  readonly #used = new Set<string>();

  constructor(client: GoogleGenAI, connection: Connection, options: CallOptions, remember = rememberInProcess) {
    this.#client = client;
    this.#options = options;
    this.#remember = remember;
    this.#account = accountOf(connection);
  }

  /** The URI of the video once Gemini can read it. It is uploaded only if no worker has a usable copy there. */
  async uriOf(video: VideoPart): Promise<string> {
    const key = ['gemini-file', this.#account, video.hash];
    const started = Date.now();
    const upload = await this.#remember(key, usableUpload, () => this.#upload(video));
    this.#used.add(upload.uri);
    if (states.get(upload.uri) !== 'active') {
      this.#options.onWait?.(Date.now() - started, true);
      await this.#untilActive(upload, video);
    }
    return upload.uri;
  }

  get areActive(): boolean {
    return [...this.#used].some((uri) => states.get(uri) === 'active');
  }

  /** After Gemini has missed a file: each is looked up again before its next use. */
  distrust(): void {
    for (const uri of this.#used) if (states.get(uri) === 'active') states.delete(uri);
  }

  async #upload({ path, mimeType, hash }: VideoPart): Promise<Upload> {
    const file = await this.#client.files.upload({ file: path, config: { mimeType, displayName: `ego2web-${hash}` } });
    return uploadSchema.parse({
      ...file,
      expiresAt: Date.parse(file.expirationTime ?? '') || Date.now() + LIFETIME_MS,
    });
  }

  async #untilActive({ name, uri }: Upload, video: VideoPart): Promise<void> {
    const giveUp = (error: unknown): never => {
      states.set(uri, 'gone');
      throw error;
    };
    for (let [waited, failures] = [0, 0]; waited < LONGEST_PROCESSING_MS;) {
      const config = { abortSignal: this.#options.signal };
      const file = await this.#client.files.get({ name, config }).catch((error: unknown) => {
        if (isFileGone(error)) giveUp(error);
        if (errorBodyIn(error, [500]) === undefined) throw error;
        if (++failures === MOST_FAILED_LOOKUPS)
          giveUp(new UnprocessedVideo(`Gemini keeps failing to look up ${video.path}.`));
      });
      if (file?.state === FileState.ACTIVE) return void states.set(uri, 'active');
      if (file?.state === FileState.FAILED)
        giveUp(new UnprocessedVideo(`Gemini could not process ${video.path}. ${file.error?.message ?? ''}`));
      const wait = file ? Math.min(100 + Math.round(waited / 2), 5000) : 500 * failures;
      await pause(wait, this.#options);
      waited += wait;
    }
    giveUp(
      new ModelError(`Gemini was still processing ${video.path} after ${LONGEST_PROCESSING_MS / MINUTE} minutes.`),
    );
  }
}
