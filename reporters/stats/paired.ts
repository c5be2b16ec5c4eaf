import { count, sum } from './basics.ts';
import { Z, type Interval } from './interval.ts';

/** The two-sided p-value of the exact McNemar test, from the two counts of discordant pairs. */
export function exactMcNemar(onlyA: number, onlyB: number): number {
  const n = onlyA + onlyB;
  // In logarithms, because 2 ** -n underflows past a thousand pairs.
  let logChance = -n * Math.LN2;
  let tail = 0;
  for (let k = 0; k <= Math.min(onlyA, onlyB); k++) {
    tail += Math.exp(logChance);
    logChance += Math.log((n - k) / (k + 1));
  }
  return Math.min(1, 2 * tail);
}

export interface PairedDifference {
  /** A's success rate minus B's. */
  difference: number;
  interval: Interval;
  /** The tasks on which A did better, and those on which B did. */
  betterA: number;
  betterB: number;
  pValue: number;
}

/**
 * From one difference for each task, from -1 to 1. The interval is Bonett and Price's: a normal one after adding a
 * task won by each side, so that it has a width even when no task differs.
 */
export function pairedDifference(differences: number[]): PairedDifference {
  const padded = [...differences, 1, -1];
  const centre = sum(padded) / padded.length;
  const halfWidth = (Z * Math.sqrt(sum(padded.map((each) => (each - centre) ** 2)))) / padded.length;
  const [betterA, betterB] = [count(differences, (each) => each > 0), count(differences, (each) => each < 0)];
  return {
    difference: sum(differences) / differences.length,
    interval: [Math.max(-1, centre - halfWidth), Math.min(1, centre + halfWidth)],
    betterA,
    betterB,
    pValue: exactMcNemar(betterA, betterB),
  };
}
