import { el, set } from './dom.ts';
import { keyCap, legend, type Shortcut } from './keys.ts';

/** Longer than the gap in a double press, and shorter than anyone needs to read an item. */
const PAUSE_MS = 500;
/** Some remote desktops send a held key as separate presses, so the pause lasts until the presses stop. */
const REPEAT_GAP_MS = 300;

/** After keys were pressed while the page was busy, nothing is decided until they have stopped for this long. */
const QUIET_MS = 1200;

/** What a page calls things. */
export interface Wording {
  /** Such as `Episode`. */
  item: string;
  /** Such as `labelled`. */
  done: string;
  yes: { key: string; name: string };
  no: { key: string; name: string };
  /** What to do once everything is decided. */
  nextStep: string;
}

/** One item on screen. */
export interface ItemView<Form> {
  /** What there is to read, on the left. */
  details: HTMLElement;
  /** What there is to look at, on the right. */
  media: HTMLElement;
  /** Stays in sight above the two buttons. */
  fields: HTMLElement[];
  /** The keys that work now. A view that changes them fires a `shortcutschange` event on the window. */
  shortcuts(): Shortcut[];
  form(): Form;
  /** Why the form does not allow this decision. */
  objection?(yes: boolean): string | undefined;
}

/** The parts of the window that stay while items come and go. */
export class PageLayout {
  private readonly wording: Wording;
  private readonly place = el('h1');
  private readonly bar = set(el('progress'), { ariaLabel: 'Progress' });
  private readonly count = el('span.quiet');
  private readonly status = set(el('span'), { role: 'status' });
  private readonly alert = set(el('p'), { role: 'alert', hidden: true });
  private readonly main = el('main');
  private readonly footer = el('footer');
  private readonly decide: (yes: boolean) => void;
  private paused?: { timer: ReturnType<typeof setTimeout>; until: number; needsQuiet: boolean };

  constructor(wording: Wording, decide: (yes: boolean) => void) {
    this.wording = wording;
    this.decide = decide;
    const header = el('header', this.place, this.bar, this.count, this.status);
    document.body.replaceChildren(header, this.alert, this.main, this.footer);
  }

  showProgress(done: number, total: number, person: string): void {
    set(this.bar, { max: total, value: done });
    this.count.textContent = `${done} of ${total} ${this.wording.done} · ${person}`;
  }

  showItem(number: number, view: ItemView<unknown>, chosen: boolean | undefined, notices: string[]): void {
    const buttons = [true, false].map((yes) => {
      const { key, name } = yes ? this.wording.yes : this.wording.no;
      const button = el(yes ? 'button.yes' : 'button.no', `${name} `, keyCap(key));
      // The second half of a double click would land on the next item.
      return set(button, { ariaPressed: `${chosen === yes}`, onclick: ({ detail }) => detail < 2 && this.decide(yes) });
    });
    this.place.textContent = `${this.wording.item} ${number}`;
    const decision = el('div.decide', ...view.fields, el('div.pair', ...buttons));
    view.details.prepend(...notices.map((notice) => el('p.notice.text', notice)));
    this.fill(el('aside', view.details, decision), view.media);
  }

  /** Blocks decisions for a moment after one has brought up a new item, so that a double press decides only one. */
  pause(needsQuiet = this.paused?.needsQuiet ?? false, milliseconds = needsQuiet ? QUIET_MS : PAUSE_MS): void {
    clearTimeout(this.paused?.timer);
    this.paused = {
      timer: setTimeout(() => this.endPause(), milliseconds),
      until: performance.now() + milliseconds,
      needsQuiet,
    };
    this.dimButtons();
  }

  /** Another key shows that the person has seen the new item, unless they were already typing before it came. */
  noteOtherKey(): void {
    if (this.paused?.needsQuiet) this.pause();
    else this.endPause();
  }

  /** Says whether a decision must be ignored. One that is ignored makes the pause longer. */
  blocksPress(): boolean {
    if (this.paused?.needsQuiet) this.pause();
    else if (this.paused) this.pause(false, Math.max(this.paused.until - performance.now(), REPEAT_GAP_MS));
    return Boolean(this.paused);
  }

  showEnd(yes: number, no: number, total: number): void {
    const { wording } = this;
    const totals = el('p', `${wording.yes.name}: ${yes} · ${wording.no.name}: ${no}`);
    const title = `${yes + no < total ? `${yes + no} of` : 'All'} ${total} ${wording.done}`;
    this.place.textContent = 'Done';
    this.fill(el('div.finished', el('h1', title), totals, el('p.quiet', wording.nextStep)));
  }

  showKeys(shortcuts: Shortcut[]): void {
    this.footer.replaceChildren(...legend(shortcuts));
  }

  say(status: string): void {
    this.status.textContent = status;
  }

  /** Stays until it is called again, with another problem or with none. */
  warn(problem?: string): void {
    set(this.alert, { textContent: problem ?? '', hidden: !problem });
  }

  private endPause(): void {
    clearTimeout(this.paused?.timer);
    this.paused = undefined;
    this.dimButtons();
  }

  private dimButtons(): void {
    for (const button of this.main.querySelectorAll('button.yes, button.no')) button.ariaDisabled = `${!!this.paused}`;
  }

  /** Unloads old videos first: each holds one of the browser's six connections, which saves need too. */
  private fill(...parts: HTMLElement[]): void {
    for (const video of this.main.querySelectorAll('video')) {
      video.removeAttribute('src');
      video.load();
    }
    this.main.replaceChildren(...parts);
  }
}
