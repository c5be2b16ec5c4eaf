import { count, ratio } from './basics.ts';

/** What a judge said of an episode, and what the reference did: people, or the goal check. */
interface Pair {
  verdict: boolean;
  reference: boolean;
}

/** Success is the positive class. A figure whose denominator is 0 is null. */
export interface Confusion {
  n: number;
  /** The share of episodes on which the two agree. */
  rate: number | null;
  /** Cohen's. */
  kappa: number | null;
  tp: number;
  fp: number;
  fn: number;
  tn: number;
  precision: number | null;
  recall: number | null;
  falsePositiveRate: number | null;
}

export function confusionOf(pairs: Pair[]): Confusion {
  const cell = (verdict: boolean, reference: boolean): number =>
    count(pairs, (pair) => pair.verdict === verdict && pair.reference === reference);
  const [tp, fp, fn, tn] = [cell(true, true), cell(true, false), cell(false, true), cell(false, false)];
  return {
    n: pairs.length,
    rate: ratio(tp + tn, pairs.length),
    kappa: ratio(2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
    tp,
    fp,
    fn,
    tn,
    precision: ratio(tp, tp + fp),
    recall: ratio(tp, tp + fn),
    falsePositiveRate: ratio(fp, fp + tn),
  };
}
