export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** A share of nothing is unknown, not 0. */
export function ratio(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

export function mean(values: readonly number[]): number | null {
  return ratio(sum(values), values.length);
}

export function count<T>(items: readonly T[], test: (item: T) => boolean): number {
  return items.reduce((total, item) => total + Number(test(item)), 0);
}

/** Groups keep the order in which their keys first appear. */
export function groupBy<T, K = string>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** One figure for each group, such as a score for each domain. */
export function perGroup<T, R>(items: T[], keyOf: (item: T) => string, figure: (group: T[]) => R): Record<string, R> {
  return Object.fromEntries([...groupBy(items, keyOf)].map(([key, group]) => [key, figure(group)]));
}

export function keyed<K extends string | number, V>(keys: readonly K[], valueOf: (key: K) => V): Record<K, V> {
  return Object.fromEntries(keys.map((key) => [key, valueOf(key)])) as Record<K, V>;
}

/** Leaves out the keys that have no figure, and is undefined if none is left. */
export function whereKnown<R>(entries: [key: string, figure: R | undefined][]): Record<string, R> | undefined {
  const known = entries.filter((entry): entry is [string, R] => entry[1] !== undefined);
  return known.length > 0 ? Object.fromEntries(known) : undefined;
}
