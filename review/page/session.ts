import type { ItemState, Queue, ReviewDecision } from '../protocol.ts';
import { fetchItem, fetchQueue, sendChange, type RequestError } from './api.ts';
import { DecisionPause } from './decisionPause.ts';
import { PageLayout, type ItemView, type Wording } from './shell.ts';
import { listenForKeys, type Shortcut } from './keys.ts';
import { mergeForms } from './mergeForms.ts';

export interface ReviewPage<Item, Form> extends Wording {
  view(item: Item, form: Form): ItemView<Form>;
}

type Entry<Form> = Queue<Form>['entries'][number] & {
  /** What was stored when the page last showed or saved the item. */
  seen?: ItemState<Form>;
  /** What was typed but not saved. It is kept while the person looks at other items. */
  unsaved?: Form;
  /** What was typed in fields that were then changed somewhere else. It is shown until the next save. */
  displaced?: string[];
};

/** Walks a person through the queue. It moves on only once the server has stored a decision. */
export class ReviewSession<Item, Form extends object> {
  private readonly page: ReviewPage<Item, Form>;
  private readonly layout: PageLayout;
  private readonly pause = new DecisionPause((isPaused) => this.layout.disableDecisions(isPaused));
  private queue: Queue<Form> = { person: '', session: '', entries: [] };
  /** Absent at the end of the queue. */
  private shown?: { entry: Entry<Form>; view: ItemView<Form> };
  private history: { entry: Entry<Form>; before: ReviewDecision<Form> | null }[] = [];
  private busy = false;

  constructor(page: ReviewPage<Item, Form>) {
    this.page = page;
    this.layout = new PageLayout(page, (yes) => this.onDecision(yes));
  }

  start(): void {
    listenForKeys(() => (this.busy ? [] : this.shortcuts()));
    addEventListener('input', () => this.keepForm());
    addEventListener('shortcutschange', () => this.layout.showKeys(this.shortcuts()));
    addEventListener('beforeunload', (event) => this.entries.some(({ unsaved }) => unsaved) && event.preventDefault());
    this.act(async () => {
      this.queue = await fetchQueue();
      await this.show(this.nextOpen());
    });
  }

  private get entries(): Entry<Form>[] {
    return this.queue.entries;
  }

  private shortcuts(): Shortcut[] {
    const others: Shortcut[] = [
      ...(this.shown?.view.shortcuts() ?? []),
      { keys: ['k', 'j'], name: 'previous, next', repeats: true, run: (on) => this.act(() => this.move(on ? 1 : -1)) },
      { keys: ['u'], name: 'undo', run: () => this.act(() => this.undo()) },
    ];
    // Any other key shows that the person has seen the new item, so it ends the pause.
    const endingPause = (shortcut: Shortcut): Shortcut => ({
      ...shortcut,
      run: (position) => {
        this.pause.end();
        shortcut.run(position);
      },
    });
    const decide = { keys: [this.page.no.key, this.page.yes.key], run: (yes: number) => this.onDecision(yes === 1) };
    return [decide, ...others.map(endingPause)];
  }

  /** Does one thing at a time. A key that is pressed meanwhile was meant for an item that is not on screen. */
  private act(work: () => Promise<void>): void {
    if (this.busy) return;
    this.busy = true;
    void work()
      .catch((error: Error) => this.layout.warn(error.message))
      .finally(() => (this.busy = false));
  }

  private onDecision(yes: boolean): void {
    if (!this.pause.blocksPress()) this.act(() => this.decide(yes));
  }

  private async decide(yes: boolean): Promise<void> {
    if (!this.shown) return;
    const { entry, view } = this.shown;
    const objection = view.objection?.(yes);
    if (objection) throw new Error(objection);
    const [form, before] = [view.form(), entry.decision];
    entry.unsaved = form;
    await this.send('decisions', entry, { yes, form });
    this.history.push({ entry, before });
    // The person may have typed more while the save was on its way.
    if (entry.unsaved === form) entry.unsaved = undefined;
    entry.displaced = undefined;
    this.layout.say(`Saved ${this.nameOf(entry)}: ${(yes ? this.page.yes : this.page.no).name}`);
    await this.show(this.nextOpen());
    this.pause.start();
  }

  /** Goes back through the decisions made since the page opened. With none left, it undoes the one on screen. */
  private async undo(): Promise<void> {
    const { entry, before } = this.history.at(-1) ?? { entry: this.shown?.entry, before: null };
    if (!entry?.decision) return this.layout.say('Nothing to undo');
    const { form } = entry.decision;
    await this.send('undo', entry, before);
    this.history.pop();
    // An undo by mistake must not lose the note.
    if (!entry.decision) entry.unsaved ??= form;
    this.layout.say(`Undid ${this.nameOf(entry)}`);
    await this.show(entry);
  }

  /** If the item has changed somewhere else, this shows the newer version before it fails. */
  private async send(route: 'decisions' | 'undo', entry: Entry<Form>, body: unknown): Promise<void> {
    const target = { session: this.queue.session, key: entry.key, version: entry.seen?.version };
    const seen = await sendChange<Form>(route, target, body).catch(async (error: RequestError) => {
      const failure = `${route === 'undo' ? 'Not undone' : 'Not saved'}: ${this.nameOf(entry)}`;
      this.layout.say(failure);
      if (!error.isStale) {
        throw new Error(`${failure}. ${error.message}${error.canBeRetried ? ' Press the key again to retry.' : ''}`);
      }
      await this.show(entry);
      this.pause.start();
      throw new Error(`${failure}. ${error.message} The newer version is now shown. Check it, then decide again.`);
    });
    Object.assign(entry, { seen, decision: seen.decision, hasConflict: false });
  }

  private async move(by: number): Promise<void> {
    const to = (this.shown ? this.position() : this.entries.length) + by;
    if (to >= 0) await this.show(this.entries[to] ?? this.nextOpen());
  }

  /** Items that were passed over, or edited and not saved, come round again at the end. */
  private nextOpen(): Entry<Form> | undefined {
    const isOpen = ({ decision, unsaved, hasConflict }: Entry<Form>): unknown => !decision || unsaved || hasConflict;
    return this.entries.slice(this.position() + 1).find(isOpen) ?? this.entries.find(isOpen);
  }

  /** Takes in what is stored now, and keeps what the person has typed. */
  private catchUp(entry: Entry<Form>, state: ItemState<Form>): void {
    if (entry.seen && entry.seen.version !== state.version) {
      // Undoing an older decision would now take back somebody else's change.
      this.history = this.history.filter((step) => step.entry !== entry);
      const merged = entry.unsaved && mergeForms(entry.seen.form, entry.unsaved, state.form);
      entry.unsaved = merged?.form;
      entry.displaced = [...(entry.displaced ?? []), ...(merged?.displaced ?? [])];
    }
    Object.assign(entry, { seen: state, decision: state.decision });
  }

  private async show(entry: Entry<Form> | undefined): Promise<void> {
    const count = (yes: boolean): number => this.entries.filter(({ decision }) => decision?.yes === yes).length;
    if (entry) {
      const item = await fetchItem<Item, Form>(this.queue.session, entry.key);
      const { version, decision, form, notice } = item;
      this.catchUp(entry, { version, decision, form });
      const view = this.page.view(item, entry.unsaved ?? form);
      this.shown = { entry, view };
      this.layout.showItem(this.position() + 1, view, decision?.yes, [notice ?? [], entry.displaced ?? []].flat());
    } else {
      this.shown = undefined;
      this.layout.showEnd(count(true), count(false));
    }
    this.layout.showProgress(count(true) + count(false), this.entries.length, this.queue.person);
    this.layout.showKeys(this.shortcuts());
    this.layout.warn();
  }

  private keepForm(): void {
    if (!this.shown) return;
    const { entry, view } = this.shown;
    entry.unsaved = view.form();
    this.layout.say(`Not saved yet: ${this.page.yes.name} or ${this.page.no.name} saves ${this.nameOf(entry)}`);
  }

  private position(): number {
    return this.shown ? this.entries.indexOf(this.shown.entry) : -1;
  }

  private nameOf(entry: Entry<Form>): string {
    return `${this.page.item.toLowerCase()} ${this.entries.indexOf(entry) + 1}`;
  }
}
