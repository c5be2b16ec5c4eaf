import { sum } from './basics.ts';

export type Interval = [low: number, high: number];

/** Every interval is two-sided at 95%. */
export const Z = 1.959963984540054;

/** The Wilson score interval of a rate seen in `n` trials, where `n` may be an effective, fractional size. */
export function wilson(rate: number, n: number): Interval {
  const pull = Z ** 2 / n;
  const centre = (rate + pull / 2) / (1 + pull);
  const halfWidth = Math.sqrt(pull * rate * (1 - rate) + pull ** 2 / 4) / (1 + pull);
  return [rate === 0 ? 0 : centre - halfWidth, rate === 1 ? 1 : centre + halfWidth];
}

/** The scored repeats of one task. */
export interface Cluster {
  passed: number;
  scored: number;
}

/**
 * Wilson's interval at the number of independent trials that the repeats are worth: the number of tasks when
 * repeats always agree, and never more than the number of episodes. Without repeats it is plain Wilson.
 */
export function clusteredWilson(clusters: Cluster[]): Interval {
  const n = sum(clusters.map(({ scored }) => scored));
  const rate = sum(clusters.map(({ passed }) => passed)) / n;
  if (rate === 0 || rate === 1) return wilson(rate, clusters.length);
  const variance = sum(clusters.map(({ passed, scored }) => (passed - rate * scored) ** 2)) / n ** 2;
  const effective = (rate * (1 - rate)) / variance;
  return wilson(rate, Math.max(clusters.length, Math.min(n, effective)));
}
