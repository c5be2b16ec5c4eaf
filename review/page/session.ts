import type { ReviewDecision, Queue } from '../protocol.ts';
import { fetchItem, fetchQueue, saveDecision, undoDecision } from './api.ts';
import { PageLayout, type ItemView, type Wording } from './layout.ts';
import { listenForKeys, type Shortcut } from './keys.ts';

export interface ReviewPage<Item, Form> extends Wording {
  view(item: Item, form: Form | undefined): ItemView<Form>;
}

type Entry<Form> = Queue<Form>['entries'][number];

/** Walks a person through the queue. It moves on only once the server has stored a decision. */
export class ReviewSession<Item, Form> {
  private readonly page: ReviewPage<Item, Form>;
  private readonly layout: PageLayout;
  private queue: Queue<Form> = { person: '', entries: [] };
  /** Absent at the end of the queue. */
  private shown?: { entry: Entry<Form>; view: ItemView<Form> };
  /** What was typed but not saved, kept while the person looks at other items. */
  private readonly unsaved = new Map<Entry<Form>, Form>();
  private readonly history: { entry: Entry<Form>; before: ReviewDecision<Form> | null }[] = [];
  private busy = false;

  constructor(page: ReviewPage<Item, Form>) {
    this.page = page;
    this.layout = new PageLayout(page);
  }

  start(): void {
    listenForKeys(() => (this.busy ? [] : this.shortcuts()));
    addEventListener('input', () => this.keepForm());
    addEventListener('beforeunload', (event) => this.unsaved.size > 0 && event.preventDefault());
    this.act(async () => {
      this.queue = await fetchQueue();
      await this.show(this.nextOpen());
    });
  }

  private shortcuts(): Shortcut[] {
    return [
      { keys: [this.page.no.key, this.page.yes.key], run: (yes) => this.act(() => this.decide(yes === 1)) },
      ...(this.shown?.view.shortcuts ?? []),
      { keys: ['k', 'j'], name: 'previous, next', repeats: true, run: (on) => this.act(() => this.move(on ? 1 : -1)) },
      { keys: ['u'], name: 'undo', run: () => this.act(() => this.undo()) },
    ];
  }

  /** One thing at a time: a key pressed meanwhile was meant for an item that is no longer, or not yet, on screen. */
  private act(work: () => Promise<void>): void {
    if (this.busy) return;
    this.busy = true;
    void work()
      .catch((error: Error) => this.layout.warn(error.message))
      .finally(() => (this.busy = false));
  }

  private async decide(yes: boolean): Promise<void> {
    if (!this.shown) return;
    const { entry, view } = this.shown;
    const objection = view.objection(yes);
    if (objection) throw new Error(objection);
    const decision = { yes, form: view.form() };
    this.unsaved.set(entry, decision.form);
    await saveDecision(entry.key, decision).catch(this.failure('Not saved', entry));
    this.history.push({ entry, before: entry.decision });
    this.unsaved.delete(entry);
    entry.decision = decision;
    this.layout.say(`Saved ${this.nameOf(entry)}: ${(yes ? this.page.yes : this.page.no).name}`);
    await this.show(this.nextOpen());
  }

  /** Goes back through the decisions made since the page opened. With none left, it undoes the one on screen. */
  private async undo(): Promise<void> {
    const { entry, before } = this.history.at(-1) ?? { entry: this.shown?.entry, before: null };
    if (!entry?.decision) return this.layout.say('Nothing to undo');
    const { form } = entry.decision;
    entry.decision = await undoDecision(entry.key, before).catch(this.failure('Not undone', entry));
    this.history.pop();
    // An undo by mistake must not lose the note.
    if (!entry.decision) this.unsaved.set(entry, form);
    this.layout.say(`Undid ${this.nameOf(entry)}`);
    await this.show(entry);
  }

  private failure(what: string, entry: Entry<Form>): (error: Error) => never {
    return (error) => {
      this.layout.say(`${what}: ${this.nameOf(entry)}`);
      throw new Error(`${what}: ${this.nameOf(entry)}. ${error.message} Press the key again to retry.`);
    };
  }

  private async move(by: number): Promise<void> {
    const to = (this.shown ? this.position() : this.queue.entries.length) + by;
    if (to >= 0) await this.show(this.queue.entries[to] ?? this.nextOpen());
  }

  /** Items that were passed over, or edited and not saved, come round again at the end. */
  private nextOpen(): Entry<Form> | undefined {
    const isOpen = (entry: Entry<Form>): boolean => !entry.decision || this.unsaved.has(entry);
    return this.queue.entries.slice(this.position() + 1).find(isOpen) ?? this.queue.entries.find(isOpen);
  }

  private async show(entry: Entry<Form> | undefined): Promise<void> {
    const { entries, person } = this.queue;
    const count = (yes: boolean): number => entries.filter(({ decision }) => decision?.yes === yes).length;
    if (entry) {
      const view = this.page.view(await fetchItem<Item>(entry.key), this.unsaved.get(entry) ?? entry.decision?.form);
      this.shown = { entry, view };
      this.layout.showItem(this.position() + 1, view, entry.decision?.yes, (yes) => this.act(() => this.decide(yes)));
    } else {
      this.shown = undefined;
      this.layout.showEnd(count(true), count(false));
    }
    this.layout.showProgress(count(true) + count(false), entries.length, person);
    this.layout.showKeys(this.shortcuts());
    this.layout.warn();
  }

  private keepForm(): void {
    if (!this.shown) return;
    this.unsaved.set(this.shown.entry, this.shown.view.form());
    this.layout.say(
      `Not saved yet: ${this.page.yes.name} or ${this.page.no.name} saves ${this.nameOf(this.shown.entry)}`,
    );
  }

  private position(): number {
    return this.shown ? this.queue.entries.indexOf(this.shown.entry) : -1;
  }

  private nameOf(entry: Entry<Form>): string {
    return `${this.page.item.toLowerCase()} ${this.queue.entries.indexOf(entry) + 1}`;
  }
}
