import { mean, sum } from './basics.ts';

/** Two raters' scores for one episode. */
export type ScorePair = readonly [number, number];

const centreOf = (values: readonly number[]): number => sum(values) / values.length;

function squaredDeviations(values: readonly number[]): number {
  const centre = centreOf(values);
  return sum(values.map((value) => (value - centre) ** 2));
}

/** Null where a statistic has no value, as when nothing varies. The margin absorbs rounding in sums of squares. */
function quotient(numerator: number, denominator: number): number | null {
  return Math.abs(denominator) > 1e-12 ? numerator / denominator : null;
}

function columns(pairs: ScorePair[]): [number[], number[]] {
  return [pairs.map(([first]) => first), pairs.map(([, second]) => second)];
}

/** How often both gave no, partial or full credit. A rubric's mean of parts is finer than a person's three grades. */
export function accuracy(pairs: ScorePair[]): number | null {
  const band = (score: number): number => Number(score > 0) + Number(score >= 1);
  return mean(pairs.map(([first, second]) => Number(band(first) === band(second))));
}

export function pearson(pairs: ScorePair[]): number | null {
  const [x, y] = columns(pairs);
  const [meanX, meanY] = [centreOf(x), centreOf(y)];
  const products = sum(pairs.map(([first, second]) => (first - meanX) * (second - meanY)));
  const [spreadX, spreadY] = [squaredDeviations(x), squaredDeviations(y)];
  return Math.min(spreadX, spreadY) > 1e-12 ? products / Math.sqrt(spreadX * spreadY) : null;
}

/** Tied values share the mean of their ranks. */
function rankAmong(values: number[]): (value: number) => number {
  const sorted = values.toSorted((a, b) => a - b);
  const ranks = new Map(
    [...new Set(sorted)].map((value) => [value, (sorted.indexOf(value) + sorted.lastIndexOf(value)) / 2]),
  );
  return (value) => ranks.get(value) ?? Number.NaN;
}

export function spearman(pairs: ScorePair[]): number | null {
  const [x, y] = columns(pairs);
  const [rankX, rankY] = [rankAmong(x), rankAmong(y)];
  return pearson(pairs.map(([first, second]) => [rankX(first), rankY(second)]));
}

/** Krippendorff's alpha for interval data. Each unit holds the scores that one episode got, from any number of raters. */
export function krippendorffAlpha(units: (readonly number[])[]): number | null {
  const comparable = units.filter((scores) => scores.length > 1);
  // The sum of squared differences over all pairs of n values, divided by n - 1, up to a factor that cancels.
  const disagreement = (scores: readonly number[]): number =>
    (scores.length * squaredDeviations(scores)) / (scores.length - 1);
  const observedShare = quotient(sum(comparable.map(disagreement)), disagreement(comparable.flat()));
  return observedShare === null ? null : 1 - observedShare;
}

/** ICC(2,1) of Shrout and Fleiss: absolute agreement of single ratings, so a judge that is always lenient loses. */
export function icc(pairs: ScorePair[]): number | null {
  const n = pairs.length;
  if (n < 2) return null;
  const betweenEpisodes = 2 * squaredDeviations(pairs.map(centreOf));
  const betweenRaters = n * squaredDeviations(columns(pairs).map(centreOf));
  const residual = (squaredDeviations(pairs.flat()) - betweenEpisodes - betweenRaters) / (n - 1);
  const episodes = betweenEpisodes / (n - 1);
  return quotient(episodes - residual, episodes + residual + (2 * (betweenRaters - residual)) / n);
}
