import type { Block, Step } from '../../data/run/records.ts';
import { type Observation, StepLimitError } from './actions.ts';
import { ignore } from './deadline.ts';
import { Onlooker, type View } from './look.ts';
import type { Entry } from './outline.ts';
import type { Rig } from './rig.ts';
import { renderSnapshot } from './snapshot.ts';
import { clip } from './words.ts';

export type OnStep = (step: Omit<Step, 'screenshot'>, screenshot?: Buffer) => Promise<void> | void;

/** What was done in a step. */
export interface Done {
  /** Called once the page has settled, when all that it received is known. */
  describe: () => string;
  thought?: string;
  error?: string;
  result?: string;
  completed?: number;
}

/** Counts the steps and writes each one down, however it was taken. No text leaves here with a password in it. */
export class Recorder {
  /** The page as the agent last saw it. */
  entries: Entry[] = [];
  readonly #rig: Rig;
  readonly #onlooker: Onlooker;
  readonly #maxSteps: number;
  readonly #onStep: OnStep;
  #begun = 0;
  #recorded = 0;
  #isClosed = false;
  #last = { action: '', url: '' };
  #queue: Promise<unknown> = Promise.resolve();

  constructor(rig: Rig, maxSteps: number, onStep: OnStep) {
    this.#rig = rig;
    this.#onlooker = new Onlooker(rig);
    this.#maxSteps = maxSteps;
    this.#onStep = onStep;
  }

  /** Counts a step, or throws if the agent may take no more. */
  begin(): void {
    this.#requireOpen();
    if (this.#begun >= this.#maxSteps) throw new StepLimitError(`The limit of ${this.#maxSteps} steps is reached.`);

    this.#begun++;
  }

  observe(): Promise<Observation> {
    return this.#inTurn(async () => this.#observation(await this.#onlooker.look({ withOutline: true }), {}));
  }

  /** Records a step, and tells the agent what it led to. */
  report(done: Done): Promise<Observation> {
    return this.#inTurn(async () => {
      const view = await this.#onlooker.look({ withOutline: true });
      const error = await this.#write(view, done);
      return this.#observation(view, { ...done, error });
    });
  }

  /** Records a step for an agent that looks at the page by itself. Gives the step's error. */
  note(done: Done): Promise<string | undefined> {
    return this.#inTurn(async () => this.#write(await this.#onlooker.look({ withOutline: false }), done));
  }

  /** Takes a last look, which becomes a step if something was done that no step shows. */
  close({ wasHandedOver }: { wasHandedOver: boolean }): Promise<Block | undefined> {
    this.#isClosed = true;
    return this.#queue.then(async () => {
      const { witness } = this.#rig;
      const view = await this.#onlooker.look({ withOutline: false });
      const wasCutShort = this.#begun >= this.#recorded;
      const hasChanged = wasHandedOver && (witness.deeds.length > 0 || view.url !== this.#last.url);
      if ((wasCutShort || hasChanged) && this.#recorded <= this.#maxSteps) {
        await this.#write(view, {
          describe: () => witness.account() || (wasCutShort ? 'an action that was cut short' : 'arrive at this page'),
        });
      }
      return this.#scrubbed(view.block);
    });
  }

  #requireOpen(): void {
    this.#rig.signal.throwIfAborted();
    if (this.#isClosed) throw new Error('The episode has ended.');
  }

  async #inTurn<T>(work: () => Promise<T>): Promise<T> {
    this.#requireOpen();
    const result = this.#queue.then(work);
    this.#queue = result.catch(ignore);
    return result;
  }

  async #write({ url, facts, screenshot, block }: View, done: Done): Promise<string | undefined> {
    const {
      passwords: { scrub },
      notices,
      witness,
    } = this.#rig;
    const action = scrub(done.describe());
    const failure = notices.refusal ?? done.error;
    const error = failure && clip(scrub(failure), 2000);
    const wall = block ? [`This page is a wall (${block.kind}): ${block.evidence}`] : [];
    const step = {
      index: this.#recorded++,
      action,
      thought: done.thought && scrub(done.thought),
      error,
      notices: [...notices.take('episode'), ...wall].map(this.#tidy),
      url: scrub(url),
      title: this.#tidy(facts.title),
    };
    this.#last = { action, url };
    witness.deeds = [];
    notices.refusal = undefined;
    await this.#onStep(step, screenshot);
    return error;
  }

  #observation({ url, facts, screenshot, entries, block }: View, done: Omit<Done, 'describe'>): Observation {
    const {
      passwords: { scrub },
      notices,
      tabs,
    } = this.#rig;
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
      result: done.result,
      error: done.error,
      completed: done.completed ?? 0,
      notices: notices.take('agent').map(this.#tidy),
      block: this.#scrubbed(block),
    };
  }

  readonly #tidy = (text: string): string => clip(this.#rig.passwords.scrub(text), 700);

  #scrubbed(block: Block | undefined): Block | undefined {
    return block && { kind: block.kind, url: this.#tidy(block.url), evidence: this.#tidy(block.evidence) };
  }
}
