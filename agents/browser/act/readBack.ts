import type { TypingState } from '../page/typing.ts';
import { quote } from '../record/words.ts';

/** An error if the field did not take the text, or a notice if the field changed it. */
export interface Finding {
  error?: string;
  notice?: string;
}

const flat = (text: string): string => text.replace(/[\s\u200B\uFEFF]+/g, ' ').trim();
/** A value without its formatting, so that two spellings of it can be compared. */
const essence = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[^\p{L}\p{N}]/gu, '')
    .toLowerCase();
const amount = (text: string): number => Number(text.replace(/[\p{Sc},\s]/gu, '') || NaN);

/** Compares what a field holds with what was typed into it. */
export function readBack(
  typed: { text: string; replaces: boolean },
  state: TypingState,
  scrub: (text: string) => string,
): Finding {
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
  if (typed.replaces ? now === text : !text || (now !== before && now.includes(text) && !isPassword)) return {};

  const [held, wanted] = [essence(now), essence(typed.replaces ? text : before + text)];
  const changed = { notice: `The field now ${content}.` };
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
