import { hashOf } from './names.ts';

/** Gives numbers in [0, 1). */
export type Random = () => number;

/** SplitMix32: the same sequence for a seed on every machine. */
export function seededRandom(seed: number | string): Random {
  let state = Number.parseInt(hashOf(String(seed)).slice(0, 8), 16);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
}

export function shuffled<T>(items: readonly T[], random: Random): T[] {
  return items
    .map((item) => ({ item, rank: random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
