import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Purpose } from '../../../models/meter.ts';
import type { Billed, Model, ModelReply, ModelRequest } from '../../../models/model.ts';
import { billedCost, type Prices } from '../../../models/prices.ts';
import { tryOrUndefined } from '../../../util/tryOrUndefined.ts';
import { redactor } from '../../../util/secrets.ts';
import type { Attempt } from '../attempt.ts';
import type { JudgeIdentity } from '../records.ts';
import type { RunFolder } from '../runFolder.ts';
import type { Task } from '../../tasks/task.ts';
import { isDiskFull, messageOf } from '../../../util/errors.ts';
import { appendRecord, FORMAT_VERSION, writeRecord, writeRecordLines } from '../../../util/files.ts';
import { LOG_FILE, replyFactsSchema, TRANSCRIPT_DIR, type Call } from './format.ts';
import { Packer, type Clean } from './packing.ts';
import { Pictures, replyPieces, requestPieces, SMALL_COPY, THUMBNAIL } from './pieces.ts';

const LOG_SAVED_EVERY_MS = 500;

/** The start tells how a program was set up, and the end how it failed. */
const [HEAD, TAIL] = [10_000, 50_000];

/** The start and the end of a text that may grow without limit. */
class BoundedLog {
  #head = '';
  #tail = '';
  #length = 0;

  add(text: string): void {
    const room = HEAD - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-TAIL);
    this.#length += text.length;
  }

  get text(): string {
    if (this.#length <= HEAD + TAIL) return this.#head + this.#tail;
    // A secret that was cut in two would not be recognised, so the cuts move to the ends of lines, or else of words.
    const headEnd = cutIn((gap) => this.#head.lastIndexOf(gap));
    const head = this.#head.slice(0, Math.max(0, headEnd));
    const tail = this.#tail.slice(cutIn((gap) => this.#tail.trimEnd().indexOf(gap)) + 1);
    return `${head}\n[${this.#length - head.length - tail.length} characters left out]\n${tail}`;
  }
}

const cutIn = (find: (gap: string) => number): number => (find('\n') < 0 ? find(' ') : find('\n'));

export interface TranscriptOptions {
  run: RunFolder;
  attempt: Attempt;
  task: Task;
  /** The file's name, without its extension. One writer has it to itself. */
  name: string;
  judge?: JudgeIdentity;
  prices?: Prices;
  /** Masks the passwords that are known already. */
  scrub?: Clean;
}

/** Keeps each call of a model as soon as it ends, and the agent's log. A failure to keep one costs no reply. */
export class TranscriptWriter {
  /** The last step that was recorded. */
  afterStep: number | undefined;
  /** Masks the passwords that are known so far. `maskPasswords` replaces it. */
  scrub: Clean;
  readonly #options: TranscriptOptions;
  readonly #pictures: Pictures;
  /** Unmasked, and only in memory. */
  readonly #calls: Call[] = [];
  readonly #log = new BoundedLog();
  /** Absent while the file lacks a call, or may hold a password. */
  #packer: Packer | undefined = new Packer();
  #logTimer: NodeJS.Timeout | undefined;
  #hasWarned = false;

  constructor(options: TranscriptOptions) {
    this.#options = options;
    this.#pictures = new Pictures(options.run, options.task, options.attempt.dir);
    this.scrub = options.scrub ?? ((text) => text);
  }

  /** Put it inside the meter, so that a call which a cap refused is not shown as sent. */
  wrap(model: Model, purpose: Purpose): Model {
    const generate: Model['generate'] = async (request) => {
      const failedTries: string[] = [];
      const onFailedTry = (problem: string): void => {
        failedTries.push(problem);
        request.onFailedTry?.(problem);
      };
      // The request is read first, since a user's own model may change it.
      const reply = Promise.resolve().then(() => model.generate({ ...request, onFailedTry }));
      await this.keep(model.id, purpose, () => request, reply, failedTries);
      return reply;
    };
    return { id: model.id, acceptsVideo: model.acceptsVideo, generate };
  }

  log(text: string): void {
    this.#log.add(text);
    this.#logTimer ??= setTimeout(() => this.#saveLog(), LOG_SAVED_EVERY_MS).unref();
  }

  /** A password is known as one only when it is typed, after the reply that holds it. So all is written again. */
  maskPasswords(scrub: Clean): void {
    this.scrub = scrub;
    this.#packer = undefined;
    this.#saveCalls();
    this.#saveLog();
  }

  /** Writes what is not yet on disk. */
  flush(): void {
    if (!this.#packer) this.#saveCalls();
    this.#saveLog();
  }

  /**
   * Keeps a call that is under way, once `reply` settles. `failedTries` may grow until then. `giveWay` is awaited
   * before each piece of slow work. This never throws.
   */
  async keep(
    model: string,
    purpose: Purpose,
    request: () => ModelRequest,
    reply: Promise<ModelReply>,
    failedTries: string[],
    giveWay?: () => Promise<void>,
  ): Promise<void> {
    const size = purpose === 'video' ? THUMBNAIL : SMALL_COPY;
    const [started, afterStep] = [new Date(), this.afterStep];
    const settling = Promise.allSettled([reply]).then(([settled]) => ({ settled, ended: Date.now() }));
    if (giveWay) await giveWay();
    const asked = this.#orWarn(request);
    const sent = asked && this.#orWarn(() => requestPieces(asked, this.#pictures, size));
    const problemWith = asked?.problemWith;
    // The pictures are stored during the call, which nearly always takes longer.
    const storing = this.#storePictures();
    const { settled, ended } = await settling;
    if (giveWay) await giveWay();
    this.#orWarn(() => {
      if (!sent) return;
      const call = { purpose, judge: this.#options.judge, model, afterStep };
      const time = { startedAt: started.toISOString(), durationMs: ended - started.getTime() };
      const end =
        settled.status === 'fulfilled'
          ? {
              reply: replyPieces(settled.value, this.#pictures, size),
              outcome: this.#outcomeOf(model, settled.value),
              problem: tryOrUndefined(() => problemWith?.(settled.value)),
            }
          : { reply: [], error: messageOf(settled.reason) };
      this.#calls.push({ ...call, ...time, ...sent, ...(failedTries.length > 0 && { failedTries }), ...end });
      this.#saveCalls();
    });
    // A reply can hold pictures too.
    await Promise.all([storing, this.#storePictures()]);
  }

  #storePictures(): Promise<void> {
    return this.#pictures.store().catch((error: unknown) => this.#warn(error));
  }

  #outcomeOf(id: string, reply: ModelReply & Billed): Call['outcome'] {
    const facts = replyFactsSchema.parse(reply);
    const { usage } = facts;
    // As in the ledger, a server that reports no tokens has not said that the call was free.
    if (!usage || usage.inputTokens + usage.outputTokens === 0 || reply.hasOtherFees) return facts;
    return { ...facts, usd: billedCost(id, { ...reply, usage }, this.#options.prices) ?? undefined };
  }

  /** Appends the last call if the file is up to date, and otherwise writes the whole file again. */
  #saveCalls(): void {
    const last = this.#calls.at(-1);
    if (!last || this.#options.attempt.isLost) return;
    const [file, clean] = [this.#file(`${this.#options.name}.jsonl`), this.#cleaner()];
    const [isCurrent, packer] = [Boolean(this.#packer), this.#packer ?? new Packer()];
    this.#packer = undefined;
    this.#orWarn(() => {
      const pack = (call: Call): unknown => packer.pack(call, clean);
      if (isCurrent) appendRecord(file, pack(last));
      else writeRecordLines(file, this.#calls.map(pack));
      this.#packer = packer;
    });
  }

  #saveLog(): void {
    clearTimeout(this.#logTimer);
    this.#logTimer = undefined;
    const text = stripVTControlCharacters(this.#log.text).replace(/[^\P{Cc}\n\t]/gu, '');
    if (!text.trim() || this.#options.attempt.isLost) return;
    const record = { formatVersion: FORMAT_VERSION, text: this.#cleaner()(text) };
    this.#orWarn(() => writeRecord(this.#file(LOG_FILE), record));
  }

  #cleaner(): Clean {
    const [redact, scrub] = [redactor(), this.scrub];
    return (text) => scrub(redact(text));
  }

  #file(name: string): string {
    return path.join(this.#options.attempt.dir, TRANSCRIPT_DIR, name);
  }

  #orWarn<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.#warn(error);
      return undefined;
    }
  }

  /** A full disk has a message of its own, which the next step or verdict gives. */
  #warn(error: unknown): void {
    if (this.#hasWarned || isDiskFull(error)) return;
    this.#hasWarned = true;
    console.warn(`The transcript of task ${this.#options.task.id} is not whole: ${messageOf(error)}`);
  }
}
