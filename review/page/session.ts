import type { ItemState, Queue, ReviewDecision } from '../protocol.ts';
import { PageLayout, type ItemView, type Wording } from './shell.ts';
import { listenForKeys, type Shortcut } from './keys.ts';
import { request, type RequestError } from './request.ts';

/** The status of a save or undo whose item was changed somewhere else after the page showed it. */
const CHANGED_ELSEWHERE = 412;
/** The statuses of an item that can no longer be decided, such as an episode that was run again. */
const GONE = [404, 410];
/** It lets the server tell this tab's own earlier save from somebody else's. */
const TAB = Math.random().toString(36).slice(2);

const isTyping = (): boolean => document.activeElement?.matches('input, textarea') ?? false;

interface ReviewPage<Item, Form> extends Wording {
  view(item: Item, form: Form): ItemView<Form>;
}

type QueueEntry<Form> = Queue<Form>['entries'][number] & {
  /** What was stored when the page last showed or saved the item. */
  seen?: ItemState<Form>;
  /** What was typed but not saved. It is kept while the person looks at other items. */
  unsaved?: Form;
  /** What was typed in fields that were then changed somewhere else. It is shown until the next save. */
  displaced?: string[];
  /** The status of its last refusal. What was typed before that does not bring the person back to it. */
  refusal?: number;
};

/** An empty set of grades is the same as none. */
function textOf(value: unknown): string {
  if (typeof value === 'string') return value;
  return Object.entries(value ?? {})
    .map(([name, grade]) => `${name} ${String(grade)}`)
    .sort()
    .join(', ');
}

/**
 * Carries what a person typed over to a `newer` form that was saved somewhere else. A field that was changed in both
 * gets the newer value, and what the person had typed there joins `displaced`.
 */
function carryOver<Form extends object>(entry: QueueEntry<Form>, newer: Form): void {
  const { seen, unsaved } = entry;
  if (!seen || !unsaved) return;
  entry.unsaved = { ...newer };
  for (const field of Object.keys(unsaved) as (keyof Form & string)[]) {
    const [before, mine, theirs] = [seen.form, unsaved, newer].map((each) => textOf(each[field]));
    if (mine === before || mine === theirs) continue;
    if (theirs === before) entry.unsaved[field] = unsaved[field];
    else (entry.displaced ??= []).push(`Your unsaved ${field}: ${mine}`);
  }
}

/** Walks a person through the queue. It moves on only once the server has stored a decision. */
export class ReviewSession<Item, Form extends object> {
  private readonly page: ReviewPage<Item, Form>;
  private readonly layout: PageLayout;
  private queue: Queue<Form> = { person: '', session: '', entries: [] };
  /** Absent at the end of the queue. */
  private shown?: { entry: QueueEntry<Form>; view: ItemView<Form> };
  private history: { entry: QueueEntry<Form>; before: ReviewDecision<Form> | null }[] = [];
  private busy = false;
  /** Whether a key was pressed since the page became busy. */
  private wasHurried = false;

  constructor(page: ReviewPage<Item, Form>) {
    this.page = page;
    this.layout = new PageLayout(page, (yes) => this.onDecision(yes));
  }

  start(): void {
    listenForKeys(() => {
      this.wasHurried ||= this.busy;
      return this.shortcuts().filter(({ opensField }) => opensField || !this.busy);
    });
    addEventListener('input', () => this.keepForm());
    addEventListener('shortcutschange', () => this.layout.showKeys(this.shortcuts()));
    addEventListener(
      'beforeunload',
      (event) => this.entries.some(({ unsaved, refusal }) => unsaved && !refusal) && event.preventDefault(),
    );
    this.act(async () => {
      this.queue = await request('/queue');
      await this.show(this.nextOpen());
    });
  }

  private get entries(): QueueEntry<Form>[] {
    return this.queue.entries;
  }

  private shortcuts(): Shortcut[] {
    const others: Shortcut[] = [
      ...(this.shown?.view.shortcuts() ?? []),
      { keys: ['k', 'j'], name: 'previous, next', repeats: true, run: (on) => this.act(() => this.move(on ? 1 : -1)) },
      { keys: ['u'], name: 'undo', run: () => this.act(() => this.undo()) },
    ];
    const endingPause = (shortcut: Shortcut): Shortcut => ({
      ...shortcut,
      run: (position) => {
        this.layout.noteOtherKey();
        shortcut.run(position);
      },
    });
    const decide = { keys: [this.page.no.key, this.page.yes.key], run: (yes: number) => this.onDecision(yes === 1) };
    return [decide, ...others.map(endingPause)];
  }

  /** Does one thing at a time. A key that is pressed meanwhile was meant for an item that is not on screen. */
  private act(work: () => Promise<void>): void {
    this.wasHurried = this.busy;
    if (this.busy) return;
    this.busy = true;
    const before = this.shown;
    void work()
      .catch((error: Error) => this.layout.warn(error.message))
      .finally(() => {
        this.busy = false;
        if (this.wasHurried && this.shown !== before) this.layout.pause(true);
      });
  }

  private onDecision(yes: boolean): void {
    if (!this.layout.blocksPress()) this.act(() => this.decide(yes));
  }

  private async decide(yes: boolean): Promise<void> {
    if (!this.shown) return;
    const { entry, view } = this.shown;
    const objection = view.objection?.(yes);
    if (objection) throw new Error(objection);
    const [form, before] = [view.form(), entry.decision];
    entry.unsaved = form;
    this.layout.say(`Saving ${this.nameOf(entry)}…`);
    await this.send('decisions', entry, { yes, form });
    this.history.push({ entry, before });
    // The person may have typed more while the save was on its way.
    if (entry.unsaved === form) entry.unsaved = undefined;
    entry.displaced = undefined;
    const rest = entry.unsaved ? '. Decide again to save what you have typed since' : '';
    this.layout.say(`Saved ${this.nameOf(entry)}: ${(yes ? this.page.yes : this.page.no).name}${rest}`);
    await this.show(this.nextOpen());
    if (this.shown?.view !== view) this.layout.pause();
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
  private async send(route: 'decisions' | 'undo', entry: QueueEntry<Form>, body: object | null): Promise<void> {
    const url = `/${route}/${entry.key}?session=${this.queue.session}&tab=${TAB}&version=${entry.seen?.version}`;
    const seen = await request<ItemState<Form>>(url, body).catch(async ({ message, status = 500 }: RequestError) => {
      const failure = `${route === 'undo' ? 'Not undone' : 'Not saved'}: ${this.nameOf(entry)}`;
      this.layout.say(failure);
      entry.refusal = status;
      const retry = status >= 500 ? ' Press the key again to retry.' : '';
      if (status !== CHANGED_ELSEWHERE) throw new Error(`${failure}. ${message}${retry}`);
      await this.show(entry);
      this.layout.pause();
      throw new Error(`${failure}. ${message} The newer version is now shown. Check it, then decide again.`);
    });
    Object.assign(entry, { seen, decision: seen.decision, hasConflict: false, refusal: undefined });
  }

  private async move(by: number): Promise<void> {
    const to = (this.shown ? this.position() : this.entries.length) + by;
    if (to >= 0) await this.show(this.entries[to] ?? this.nextOpen());
  }

  /** Items that were passed over, or edited and not saved, come round again at the end. */
  private nextOpen(): QueueEntry<Form> | undefined {
    const isOpen = ({ decision, unsaved, hasConflict, refusal = 0 }: QueueEntry<Form>): unknown =>
      decision ? (unsaved || hasConflict) && !refusal : !GONE.includes(refusal);
    return this.entries.slice(this.position() + 1).find(isOpen) ?? this.entries.find(isOpen);
  }

  /** Takes in what is stored now, and keeps what the person has typed. */
  private catchUp(entry: QueueEntry<Form>, state: ItemState<Form>): void {
    if (entry.seen && entry.seen.version !== state.version) {
      // Undoing an older decision would now take back somebody else's change.
      this.history = this.history.filter((step) => step.entry !== entry);
      carryOver(entry, state.form);
    }
    Object.assign(entry, { seen: state, decision: state.decision });
  }

  private async show(entry: QueueEntry<Form> | undefined): Promise<void> {
    const count = (yes: boolean): number => this.entries.filter(({ decision }) => decision?.yes === yes).length;
    if (entry) {
      const url = `/items/${entry.key}?session=${this.queue.session}`;
      const item = await request<Item & ItemState<Form>>(url).catch(async (error: RequestError) => {
        if (!GONE.includes(error.status ?? 0)) throw error;
        entry.refusal = error.status;
        await this.show(this.nextOpen());
        throw new Error(`Passed over ${this.nameOf(entry)}. ${error.message}`);
      });
      // Someone who began a note while the page was busy stays with it.
      if (isTyping() && entry !== this.shown?.entry) return;
      const { version, decision, form, notice } = item;
      this.catchUp(entry, { version, decision, form });
      const view = this.page.view(item, entry.unsaved ?? form);
      this.shown = { entry, view };
      this.layout.showItem(this.position() + 1, view, decision?.yes, [notice ?? [], entry.displaced ?? []].flat());
    } else if (!isTyping()) {
      this.shown = undefined;
      this.layout.showEnd(count(true), count(false), this.entries.length);
    }
    this.layout.showProgress(count(true) + count(false), this.entries.length, this.queue.person);
    this.layout.showKeys(this.shortcuts());
    this.layout.warn();
  }

  private keepForm(): void {
    if (!this.shown) return;
    const { entry, view } = this.shown;
    Object.assign(entry, { unsaved: view.form(), refusal: undefined });
    if (this.busy) return;
    this.layout.say(`Not saved yet: ${this.page.yes.name} or ${this.page.no.name} saves ${this.nameOf(entry)}`);
  }

  private position(): number {
    return this.shown ? this.entries.indexOf(this.shown.entry) : -1;
  }

  private nameOf(entry: QueueEntry<Form>): string {
    return `${this.page.item.toLowerCase()} ${this.entries.indexOf(entry) + 1}`;
  }
}
