import { stripVTControlCharacters } from 'node:util';
import type { Interval } from './stats/interval.ts';

/** Stands for a figure that does not exist, such as a rate over no tasks. */
export const NONE = '–';

export const points = (rate: number): string => (rate * 100).toFixed(1);

export const percent = (rate: number | null | undefined): string => (rate == null ? NONE : `${points(rate)}%`);

export const range = (interval: Interval | null | undefined): string => interval?.map(points).join('–') ?? NONE;

export const signedPoints = (difference: number): string => `${difference > 0 ? '+' : ''}${points(difference)}`;

export const decimal = (value: number | null | undefined, digits: number): string => value?.toFixed(digits) ?? NONE;

export const integer = (value: number): string => Math.round(value).toLocaleString('en');

export const plural = (amount: number, noun: string): string => `${integer(amount)} ${noun}${amount === 1 ? '' : 's'}`;

/** Null means that the price is unknown, which must never read as free. */
export function dollars(usd: number | null): string {
  if (usd === null) return 'unknown';
  if (usd > 0 && usd < 0.001) return '<$0.001';
  return `$${usd.toFixed(usd > 0 && usd < 1 ? 3 : 2)}`;
}

/** `1:05`. */
export function clock(seconds: number): string {
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, '0')}`;
}

/** `a, b and c`, or past `limit`, `a, b and 7 more`. */
export function listed(items: string[], limit = Infinity): string {
  const shown = items.length > limit ? [...items.slice(0, limit), `${integer(items.length - limit)} more`] : items;
  return new Intl.ListFormat('en-GB').format(shown);
}

export function taskNames(ids: string[], limit: number): string {
  const names = ids.map((id) => `#${id}`);
  return listed(names, limit);
}

/** `a · b`, without the parts that are absent. */
export const dotted = (parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join(' · ');

/** Blocks of lines, with an empty line between those that have any. */
export const paragraphs = (blocks: string[][]): string =>
  blocks.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const distinct = (texts: string[]): string[] => [...new Set(texts)];

/** One line that can neither move the cursor nor reorder what is around it. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]+/gu, ' ');
}
