import { count, sum } from './basics.ts';
import { wilson, type Interval } from './interval.ts';

/** A judged episode, with what people said if they were asked. */
export interface Judged {
  verdict: boolean;
  label?: boolean;
}

export interface Corrected {
  successRate: number;
  interval: Interval;
}

export type Correction = { corrected: Corrected } | { corrected: null; correctedWithheld: string };

const MIN_LABELS = 20;
const MIN_LABELS_PER_VERDICT = 5;

/** The episodes that got one verdict. */
interface Stratum {
  name: string;
  size: number;
  labelled: number;
  successes: number;
}

function stratumOf(episodes: Judged[], verdict: boolean): Stratum {
  const members = episodes.filter((episode) => episode.verdict === verdict);
  return {
    name: verdict ? 'passed' : 'failed',
    size: members.length,
    labelled: count(members, ({ label }) => label !== undefined),
    successes: count(members, ({ label }) => label === true),
  };
}

function reasonToWithhold(strata: Stratum[]): string | undefined {
  if (strata.length === 0) return 'no episode has a verdict';
  const unfinished = strata.filter(({ labelled, size }) => labelled < size);
  const labels = sum(strata.map(({ labelled }) => labelled));
  const needed = Math.min(MIN_LABELS, sum(strata.map(({ size }) => size)));
  if (labels < needed) return `it needs ${needed} labelled episodes and has ${labels}`;
  const thin = unfinished.find(({ labelled }) => labelled < MIN_LABELS_PER_VERDICT);
  if (!thin) return undefined;
  const wanted = Math.min(MIN_LABELS_PER_VERDICT, thin.size);
  return `it needs labels on ${wanted} episodes that the judge ${thin.name} and has ${thin.labelled}`;
}

/** What a stratum adds to the estimate, and how far below and above that its true part may lie. */
function contribution({ size, labelled, successes }: Stratum, total: number): [part: number, down: number, up: number] {
  const [weight, rate] = [size / total, successes / labelled];
  // Labelled episodes are known, so only the rest is uncertain: the finite population correction.
  const [low, high] = labelled === size ? [rate, rate] : wilson(rate, (labelled * (size - 1)) / (size - labelled));
  return [weight * rate, weight * (rate - low), weight * (high - rate)];
}

/**
 * The rate that people would have given all `episodes`, stratified by verdict. The strata's Wilson intervals are
 * joined in quadrature (MOVER), which keeps an honest width where a normal interval would collapse: when no label
 * has contradicted the judge yet.
 */
export function correctionOf(episodes: Judged[]): Correction {
  const strata = [stratumOf(episodes, true), stratumOf(episodes, false)].filter(({ size }) => size > 0);
  const correctedWithheld = reasonToWithhold(strata);
  if (correctedWithheld) return { corrected: null, correctedWithheld };
  const parts = strata.map((stratum) => contribution(stratum, episodes.length));
  const successRate = Math.min(1, sum(parts.map(([part]) => part)));
  const low = successRate - Math.hypot(...parts.map(([, down]) => down));
  const high = successRate + Math.hypot(...parts.map(([, , up]) => up));
  return { corrected: { successRate, interval: [Math.max(0, low), Math.min(1, high)] } };
}
