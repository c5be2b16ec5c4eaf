import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { judgeKey, judgeLabel } from '../../../data/run/attempt.ts';
import type { TaskResult } from '../../../data/run/results.ts';
import type { RunFolder } from '../../../data/run/runFolder.ts';
import type { Call } from '../../../data/run/transcript/format.ts';
import { callsBefore, pathOf, readTranscript, type Transcript } from '../../../data/run/transcript/read.ts';
import { InputError } from '../../../util/errors.ts';
import { storedForm } from '../../../util/files.ts';
import { html, type Content, type Markup } from '../../../util/markup.ts';
import { plural } from '../../format.ts';
import type { PartFiles } from '../../reportCache.ts';
import { count, groupBy } from '../../stats/basics.ts';
import { addressOf, card, problem } from '../components.ts';
import { CallViews, tokensAndTime, verbatim, type HtmlBlock } from './calls.ts';

const PREPARATION: Record<string, string> = { video: 'Captions of the video', history: "The user's profile" };
const SHARED_NOTE = "A caption or a judge's stage that was paid for earlier is reused, so it has no call here.";

/**
 * An episode's calls of models, as empty folds for its view and as the script that fills them. The script is loaded
 * when the first fold is opened, so it is made last.
 */
export class TranscriptView {
  readonly #result: TaskResult;
  readonly #out: RunFolder;
  readonly #key: string;
  readonly #files: PartFiles;
  readonly #problems: string[] = [];
  readonly #own: Transcript;
  readonly #views: CallViews;
  readonly #blocks = new Map<HtmlBlock, number>();
  readonly #folds: number[][] = [];

  /** `key` names the episode's files in the `report/` of `out`, which also holds the earlier starts. */
  constructor(result: TaskResult, out: RunFolder, key: string, files: PartFiles) {
    this.#result = result;
    this.#out = out;
    this.#key = key;
    this.#files = files;
    this.#own = this.#read(result.attempt.dir);
    this.#views = this.#viewsOf(this.#own, result.run);
  }

  /** The calls that led to a step. */
  beforeStep(index: number, title = 'What the model saw and said'): Content {
    const calls = callsBefore(this.#own, index);
    const earlier = this.#own.calls.slice(0, this.#own.calls.indexOf(calls[0]!)).at(-1);
    return calls.length > 0 && this.#callsFold(title, calls, this.#views.of(calls, earlier));
  }

  /** The calls that led to no step, such as the one that answered, as an item of the list of steps. */
  afterStep(index: number): Content {
    const fold = this.beforeStep(index + 1, 'What the model saw and said last');
    return fold && html`<li><span></span>${fold}</li>`;
  }

  /** All that belongs to no step. */
  card(): Content {
    const { calls, log } = this.#own;
    const others = calls.filter(({ purpose }) => purpose !== 'agent');
    const groups = [...groupBy(others, ({ purpose, judge }) => (judge ? judgeKey(judge) : purpose)).values()];
    const folds = [
      ...groups.map((group) => this.#callsFold(titleOf(group[0]!), group, this.#views.of(group))),
      this.#logFold("The agent's standard error or log", log),
      ...this.#result.restarts.flatMap(({ dir }, at) => this.#earlierStart(dir, at + 1)),
      ...this.#problems.map(problem),
    ].filter(Boolean);
    return folds.length > 0 && card('Transcripts', [folds, others.length > 0 && html`<small>${SHARED_NOTE}</small>`]);
  }

  /** Compressed, or it would be as large again as the transcripts. Undefined if the episode has none. */
  packedFolds(): string | undefined {
    if (this.#folds.length === 0) return undefined;
    const json = JSON.stringify({ blocks: storedForm([...this.#blocks.keys()]), folds: this.#folds });
    return gzipSync(json).toString('base64');
  }

  #earlierStart(dir: string, number: number): Content[] {
    const transcript = this.#read(dir);
    const { calls, log } = transcript;
    return [
      calls.length > 0 &&
        this.#callsFold(`Calls of earlier start ${number}`, calls, this.#viewsOf(transcript, this.#out).of(calls)),
      this.#logFold(`Standard error or log of earlier start ${number}`, log),
    ];
  }

  #logFold(title: string, log: string | undefined): Content {
    if (log === undefined) return false;
    return this.#fold(title, plural(log.trimEnd().split('\n').length, 'line'), [String(verbatim(log))]);
  }

  #callsFold(title: string, calls: Call[], blocks: HtmlBlock[]): Markup {
    const failed = count(calls, ({ error }) => error !== undefined);
    const unused = count(calls, (call) => call.problem !== undefined);
    const counts = [plural(calls.length, 'call'), failed > 0 && `${failed} failed`, unused > 0 && `${unused} not used`];
    return this.#fold(title, `${counts.filter(Boolean).join(', ')} · ${tokensAndTime(calls)}`, blocks);
  }

  #fold(title: string, detail: string, blocks: HtmlBlock[]): Markup {
    for (const block of blocks) if (!this.#blocks.has(block)) this.#blocks.set(block, this.#blocks.size);
    const number = this.#folds.push(blocks.map((block) => this.#blocks.get(block)!)) - 1;
    return html`<details class="transcript" data-transcript="${this.#key}" data-fold="${number}">
      <summary>${title}<small>${detail}</small></summary>
      <div></div>
    </details>`;
  }

  #viewsOf(transcript: Transcript, run: RunFolder): CallViews {
    return new CallViews((media) => {
      const file = pathOf(run, transcript, media);
      return file && this.#files.exists(file) ? addressOf({ run }, file) : undefined;
    });
  }

  /** No score rests on a transcript, so a damaged one does not stop the reports. */
  #read(dir: string): Transcript {
    try {
      return readTranscript(dir);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.#problems.push(error.message.replaceAll(this.#result.run.dir + path.sep, ''));
      return { dir, calls: [] };
    }
  }
}

function titleOf({ purpose, judge }: Call): string {
  return judge ? `Judge: ${judgeLabel(judge)}` : (PREPARATION[purpose] ?? purpose);
}
