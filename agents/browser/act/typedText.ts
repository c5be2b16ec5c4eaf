import type { ElementHandle } from '@playwright/test';
import { ifAnswered } from '../../../util/timeouts.ts';
import type { TypingState } from '../page/typing.ts';
import { quote } from '../record/words.ts';
import { inPage } from '../session/pageScript.ts';
import type { BrowserSession } from '../session/session.ts';

/** An error if the field did not take the text, or a notice if the field changed it. */
interface ReadBack {
  error?: string;
  notice?: string;
}

const flat = (text: string): string => text.replace(/[\s\u200B\uFEFF]+/g, ' ').trim();
const indents = (text: string): string =>
  text
    .replaceAll('\u00A0', ' ')
    .replace(/ *\r?\n( *\n)*/g, '\n')
    .trim();
/** A value without its formatting, so that two spellings of it can be compared. */
const essence = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[^\p{L}\p{N}]/gu, '')
    .toLowerCase();
const amount = (text: string): number => Number(text.replace(/[\p{Sc},\s]/gu, '') || NaN);

/** Compares what a field holds with what was typed into it. */
function readBack(
  typed: { text: string; replaces: boolean },
  state: TypingState,
  scrub: (text: string) => string,
): ReadBack {
  const { value, isPassword, maxLength, hasFocus, wasInterrupted, wasSwapped } = state;
  const text = flat(isPassword ? 'x'.repeat(typed.text.length) : typed.text);
  if (value === undefined) {
    const isTaken = !text || (state.hasReacted && !wasInterrupted);
    return isTaken ? {} : { error: 'No field has the focus, and the page did not react to the keys.' };
  }
  const [now, before] = [flat(value), flat(state.before)];
  const content = now ? `holds ${isPassword ? `${value.length} characters` : quote(scrub(value))}` : 'is empty';
  const stolen = { error: `The page moved the focus away, so the typing was stopped. The field ${content}.` };
  if (wasInterrupted) return stolen;
  const changed = { notice: `The field now ${content}.` };
  if (typed.replaces ? now === text : !text || (now !== before && now.includes(text) && !isPassword)) {
    // An editor may indent the lines, which changes the meaning of code.
    return !/\S\s*\n\s*\S/.test(typed.text) || !value.includes('\n') || indents(value).includes(indents(typed.text))
      ? {}
      : changed;
  }

  const [held, wanted] = [essence(now), essence(typed.replaces ? text : before + text)];
  if (isPassword && now === before + text) return {};
  if ((held === wanted && (held || !text)) || (typed.replaces && amount(now) === amount(text))) return changed;
  if (!text) return { error: `The field could not be emptied: it ${content}.` };
  const [firstWord = ''] = text.split(/[\s,;]+/).map(essence);
  // Tag fields, terminals and code editors show the text somewhere else. So may a page's error message.
  if (!isPassword && maxLength < 0 && /\p{L}/u.test(firstWord) && now !== before + text) {
    if (!held.startsWith(firstWord) && essence(state.echo).includes(firstWord)) return changed;
  }

  const isUnchanged = now === before || !now;
  const isCutShort = wanted.startsWith(held) || (wasSwapped && !held.includes(essence(text)));
  const isFull = maxLength >= 0 && value.length >= maxLength;
  if (!isUnchanged && !isCutShort) return changed;
  if (isFull) return { error: `The field takes at most ${maxLength} characters, and ${content}.` };
  if (!hasFocus) return stolen;
  return { error: `The field ${isUnchanged ? 'did not take' : 'took only part of'} the text: it ${content}.` };
}

/** Watches the typing of one text: it keeps the keys in their field, and reads the value back. */
export class TypedText {
  readonly #session: BrowserSession;
  readonly #field: ElementHandle<Element>;
  readonly #typed: { text: string; replaces: boolean };

  /** Call `watchTyping` on the field first. */
  constructor(session: BrowserSession, field: ElementHandle<Element>, typed: { text: string; replaces: boolean }) {
    this.#session = session;
    this.#field = field;
    this.#typed = typed;
  }

  /** Gives undefined if the page has gone, as when the last digit of a code submits it. */
  read({ isLast }: { isLast: boolean }): Promise<TypingState | undefined> {
    return ifAnswered(this.#session.pageTimeoutMs, inPage(this.#field, 'readTyping', isLast));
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
