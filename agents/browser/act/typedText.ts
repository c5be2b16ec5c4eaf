import type { JSHandle } from '@playwright/test';
import { ifAnswered } from '../../../util/timeouts.ts';
import type { TypingState, TypingWatcher } from '../page/typing.ts';
import type { BrowserSession } from '../session/session.ts';
import { readBack } from './readBack.ts';

/** Watches the typing of one text: it keeps the keys in their field, and reads the value back. */
export class TypedText {
  readonly #session: BrowserSession;
  readonly #watcher: JSHandle<TypingWatcher>;
  readonly #typed: { text: string; replaces: boolean };
  /** Set for a password that the page shows in the clear, too. */
  isPassword = false;

  constructor(session: BrowserSession, watcher: JSHandle<TypingWatcher>, typed: { text: string; replaces: boolean }) {
    this.#session = session;
    this.#watcher = watcher;
    this.#typed = typed;
  }

  /** Gives undefined if the page has gone, as when the last digit of a code submits it. */
  async read({ isLast }: { isLast: boolean }): Promise<TypingState | undefined> {
    const reading = this.#watcher.evaluate((watcher, last) => watcher.read(last), isLast);
    const state = await ifAnswered(this.#session.pageTimeoutMs, reading);
    if (!state || !this.isPassword) return state;
    const hide = (text: string): string => 'x'.repeat(text.length);
    return { ...state, isPassword: true, before: hide(state.before), value: state.value && hide(state.value) };
  }

  errorIn(state: TypingState): string | undefined {
    return readBack(this.#typed, state, this.#session.passwords.scrub).error;
  }

  /** Gives the error if the typing failed. A smaller problem becomes a notice. */
  report(state: TypingState | undefined): string | undefined {
    const { notices, inputMonitor, passwords } = this.#session;
    if (!state) {
      notices.add('The page changed during the typing, so the text could not be read back.');
      return undefined;
    }
    const { error, notice } = readBack(this.#typed, state, passwords.scrub);
    const receiver = inputMonitor.inputs.findLast(({ kind }) => kind === 'type')?.element;
    if (state.wasSwapped && receiver) notices.add(`The page passed the typing on to ${receiver}.`);
    if (notice) notices.add(notice);
    return error;
  }

  /** A page may format or undo the text a moment later, so it is read again once the page has settled. */
  checkLater(last: TypingState | undefined): void {
    this.#session.inputMonitor.checkLater(async () => this.report((await this.read({ isLast: true })) ?? last));
  }
}
