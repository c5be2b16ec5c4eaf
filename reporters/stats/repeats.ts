import { keyed, mean } from './basics.ts';
import { clustersOf, scoreOf, type Attempted } from './score.ts';

export interface Repeats {
  /** By k, the chance that any of k tries of a task passes, and that all of them do. */
  passAtK: Record<string, number | null>;
  passAllK: Record<string, number | null>;
  /** The success rate of each repeat by itself. */
  repeatRates: (number | null)[];
  /** The ids of the tasks that both passed and failed. */
  flaky: string[];
}

/** The chance that `k` tries, drawn from `all` without putting any back, are all among `some` of them. */
const chanceOfAll = (some: number, all: number, k: number): number =>
  k === 0 ? 1 : some < k ? 0 : (some / all) * chanceOfAll(some - 1, all - 1, k - 1);

/** These are the unbiased estimators. A task with fewer than k scored tries says nothing about k. */
export function repeatsOf(attempts: (Attempted & { repeat: number })[], repeats: number): Repeats {
  const tasks = [...clustersOf(attempts)];
  const ks = Array.from({ length: repeats }, (_, index) => index + 1);
  const byK = (chance: (passed: number, scored: number, k: number) => number): Repeats['passAtK'] =>
    keyed(ks, (k) => mean(tasks.flatMap(([, { passed, scored }]) => (scored < k ? [] : chance(passed, scored, k)))));
  return {
    passAtK: byK((passed, scored, k) => 1 - chanceOfAll(scored - passed, scored, k)),
    passAllK: byK(chanceOfAll),
    repeatRates: ks.map((k) => scoreOf(attempts.filter(({ repeat }) => repeat === k - 1)).successRate),
    flaky: tasks.flatMap(([id, { passed, scored }]) => (passed > 0 && passed < scored ? id : [])),
  };
}
