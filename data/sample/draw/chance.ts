import type { Random } from '../../../util/random.ts';

/** A whole number from `low` to `high`, both included. */
export function between(low: number, high: number, random: Random): number {
  return low + Math.floor(random() * (high - low + 1));
}

/** The item at `index`, counting round the list as often as needed. */
export function cyclic<T>(items: readonly T[], index: number): T {
  const item = items.at(index % items.length);
  if (item === undefined) throw new RangeError('The list is empty.');
  return item;
}

/** The first item that passes a test which some item is known to pass. */
export const firstWhere = <T>(items: readonly T[], test: (item: T) => boolean): T => cyclic(items.filter(test), 0);

export function pick<T>(items: readonly T[], random: Random): T {
  return cyclic(items, between(0, items.length - 1, random));
}
