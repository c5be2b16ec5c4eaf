const FILLER = new Set(
  'a an and at else for i in is it its my nothing of on one that the this to up was what which with'.split(' '),
);

/** The distinct words that carry meaning, in lower case and without a plural's "s". */
export function keywords(text: string): string[] {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  return [...new Set(words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/(?<=...)s$/, '')))];
}

/** How much each keyword counts for. */
export type Weights = Map<string, number>;

/** Gives each keyword the share of `texts` that have it. */
export function shares(texts: string[]): Weights {
  const weights: Weights = new Map();
  for (const word of texts.flatMap(keywords)) weights.set(word, (weights.get(word) ?? 0) + 1 / texts.length);
  return weights;
}

/** The candidate whose text weighs most; of equals, the first. */
export function bestMatch<T>(candidates: T[], textOf: (candidate: T) => string, weights: Weights): T | undefined {
  const weigh = (candidate: T): number =>
    keywords(textOf(candidate)).reduce((total, word) => total + (weights.get(word) ?? 0), 0);
  return candidates.toSorted((a, b) => weigh(b) - weigh(a))[0];
}
