import type { Block, Episode, Step } from '../../../data/run/records.ts';
import { type Observation, StepLimitError } from '../actions.ts';
import { ignore } from '../../../util/timeouts.ts';
import { type ObservePage, type PageCapture, pageObserver } from '../observe/pageObserver.ts';
import type { OutlineEntry } from '../observe/outline.ts';
import type { BrowserSession } from '../session/session.ts';
import { renderSnapshot } from '../observe/snapshot.ts';
import { clip, quote } from './words.ts';
import { screenText, wholePageText } from '../observe/pageText.ts';
import { KEPT_CHARACTERS } from '../../../data/run/pageText/excerpts.ts';

export interface RecorderOptions {
  maxSteps: number;
  onStep: (step: Omit<Step, 'screenshot'>, screenshot?: Buffer) => Promise<void> | void;
  /** Runs an action, such as inside a step of the test's report. The title holds nothing that is typed. */
  aroundAction?: <T>(title: string, act: () => Promise<T>) => Promise<T>;
}

/** What was done in a step. */
export interface StepOutcome {
  /** Called once the page has settled, when all that it received is known. */
  describe: () => string;
  thought?: string;
  error?: string;
  result?: string;
}

export type LastPage = Pick<Episode, 'block' | 'lastPageText'>;

const MOST_MESSAGES = 3;

/** The last few messages that are on none of these screens. Digits are left aside, so that a countdown is no news. */
function unseen(messages: string[], screens: (string | undefined)[]): string[] {
  const letters = (text = ''): string => text.replace(/\P{L}/gu, '').toLowerCase();
  const seen = screens.map(letters).join(' ');
  return [...new Set(messages)].filter((message) => !seen.includes(letters(message))).slice(-MOST_MESSAGES);
}

/** Counts the steps and writes each one down, however it was taken. No text leaves here with a password in it. */
export class Recorder {
  /** The page as the agent last saw it. */
  entries: OutlineEntry[] = [];
  readonly #session: BrowserSession;
  readonly #options: RecorderOptions;
  readonly #capture: ObservePage;
  #begun = 0;
  #recorded = 0;
  #isClosed = false;
  #last: { action: string; url: string; text?: string } = { action: '', url: '' };
  #lastPage: LastPage = {};
  #queue: Promise<unknown> = Promise.resolve();

  constructor(session: BrowserSession, options: RecorderOptions) {
    this.#session = session;
    this.#options = options;
    this.#capture = pageObserver(session);
  }

  /** Counts a step, or throws if the agent may take no more. */
  begin(): void {
    this.#requireOpen();
    const { maxSteps } = this.#options;
    if (this.#begun >= maxSteps) throw new StepLimitError(`The limit of ${maxSteps} steps is reached.`);
    this.#begun++;
  }

  /** Counts a step whose action is still to come, and takes it. `intent` says what the action is meant to do. */
  async take<T>(intent: string, act: () => Promise<T>): Promise<T> {
    this.begin();
    const title = `Step ${this.#begun}: ${this.#session.passwords.scrub(intent)}`;
    return this.#options.aroundAction?.(title, act) ?? act();
  }

  observe(): Promise<Observation> {
    return this.#enqueue(async () => this.#observation(await this.#capture()));
  }

  /** Records a step, and gives the observation that follows it. */
  recordAndObserve(outcome: StepOutcome): Promise<Observation> {
    return this.#enqueue(async () => {
      const view = await this.#capture();
      const { error } = await this.#write(view, outcome);
      return this.#observation(view, { ...outcome, error });
    });
  }

  /**
   * Records a step for an agent that looks at the page by itself, and gives the error to throw at it. An action that
   * merely had no effect is recorded with an error but throws none, as in Playwright.
   */
  record(outcome: StepOutcome): Promise<string | undefined> {
    return this.#enqueue(async () => {
      const { error, hasFailed } = await this.#write(await this.#capture(), outcome);
      return hasFailed ? error : undefined;
    });
  }

  /** For an agent that is about to close a tab. If it leaves none open, this was its last page. */
  async beforeClosingTab(): Promise<void> {
    if (!this.#session.tabs.current.isGone) await this.#enqueue(() => this.#lastLook(true));
  }

  /** Stops the agent from acting. If its tabs are gone, the last page is the one that was last recorded. */
  async close({ wasHandedOver }: { wasHandedOver: boolean }): Promise<LastPage> {
    this.#isClosed = true;
    await this.#queue;
    const { tabs } = this.#session;
    try {
      if (tabs.pages.length > 0) await this.#lastLook(wasHandedOver);
    } catch (error) {
      if (tabs.pages.length > 0) throw error;
    }
    return this.#lastPage;
  }

  /** Observes the page once more, and records that as a step if the agent did something that no step shows. */
  async #lastLook(wasHandedOver: boolean): Promise<void> {
    const { inputMonitor } = this.#session;
    const view = await this.#capture(wasHandedOver ? 'page' : 'screen');
    const wasCutShort = this.#begun >= this.#recorded;
    const hasChanged = wasHandedOver && (inputMonitor.inputs.length > 0 || view.url !== this.#last.url);
    if ((wasCutShort || hasChanged) && this.#recorded <= this.#options.maxSteps) {
      if (!wasCutShort) this.#begun++;
      await this.#write(view, {
        describe: () =>
          inputMonitor.describeInputs() || (wasCutShort ? 'an action that was cut short' : 'arrive at this page'),
      });
    }
    // An agent that reads pages by its own means may have read any of this one.
    const text = wasHandedOver ? this.#keep(wholePageText(view.entries), KEPT_CHARACTERS.lastPage) : undefined;
    this.#lastPage = { block: this.#scrubbed(view.block), lastPageText: text };
  }

  #requireOpen(): void {
    this.#session.signal.throwIfAborted();
    if (this.#isClosed) throw new Error('The episode has ended.');
  }

  async #enqueue<T>(work: () => Promise<T>): Promise<T> {
    this.#requireOpen();
    const result = this.#queue.then(work);
    this.#queue = result.catch(ignore);
    return result;
  }

  async #write(
    { url, facts, screenshot, entries, block }: PageCapture,
    outcome: StepOutcome,
  ): Promise<{ error?: string; hasFailed: boolean }> {
    const { passwords, notices, inputMonitor, pageTimeoutMs } = this.#session;
    const { scrub } = passwords;
    const noEffect = await inputMonitor.checkEffects(pageTimeoutMs);
    const text = this.#keep(screenText(entries), KEPT_CHARACTERS.screen);
    const missed = unseen(inputMonitor.messages.splice(0), [this.#last.text, text]);
    for (const message of missed) notices.add(`The page briefly showed ${quote(scrub(message))}.`);
    const action = scrub(outcome.describe());
    const failure = notices.refusal ?? outcome.error;
    const reason = failure ?? noEffect;
    const error = reason && clip(scrub(reason), 2000);
    const wall = block ? [`This page is a wall (${block.kind}): ${block.evidence}`] : [];
    const step = {
      index: this.#recorded++,
      action,
      thought: outcome.thought && scrub(outcome.thought),
      error,
      notices: [...notices.take('episode'), ...wall].map(this.#tidy),
      url: scrub(url),
      title: this.#tidy(facts.title),
      screenText: text,
      readText: this.#keep(outcome.result?.replace(/ \[ref=\w+\]/g, '') ?? '', KEPT_CHARACTERS.read),
    };
    this.#last = { action, url, text };
    this.#lastPage = { block: this.#scrubbed(block) };
    inputMonitor.inputs = [];
    notices.refusal = undefined;
    await this.#options.onStep(step, screenshot);
    return { error, hasFailed: failure !== undefined };
  }

  #observation(
    { url, facts, screenshot, entries, block }: PageCapture,
    { result, error }: Pick<StepOutcome, 'result' | 'error'> = {},
  ): Observation {
    const { passwords, notices, tabs } = this.#session;
    const { scrub } = passwords;
    const open = { urls: tabs.pages.map((page) => scrub(page.url())), current: tabs.pages.indexOf(tabs.current.page) };
    this.entries = entries;
    return {
      url: scrub(url),
      title: this.#tidy(facts.title),
      screenshot,
      viewport: tabs.current.page.viewportSize() ?? facts.viewport,
      snapshot: renderSnapshot(entries, { ...facts, url, tabs: open }),
      elements: entries.flatMap(({ ref, role, name, url: link, isOnScreen }) =>
        ref && isOnScreen ? { ref, role, name, url: link } : [],
      ),
      action: this.#last.action,
      result,
      error,
      completed: 0,
      notices: notices.take('agent').map(this.#tidy),
      block: this.#scrubbed(block),
    };
  }

  #keep(text: string, length: number): string | undefined {
    return clip(this.#session.passwords.scrub(text), length) || undefined;
  }

  readonly #tidy = (text: string): string => clip(this.#session.passwords.scrub(text), 700);

  #scrubbed(block: Block | undefined): Block | undefined {
    return block && { kind: block.kind, url: this.#tidy(block.url), evidence: this.#tidy(block.evidence) };
  }
}
