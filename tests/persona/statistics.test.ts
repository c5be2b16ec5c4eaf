import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { accuracy, icc, krippendorffAlpha, pearson, spearman } from '../../reporters/stats/correlation.ts';
import reference from './reference.json' with { type: 'json' };

const STATISTICS = { accuracy, pearson, spearman, alpha: krippendorffAlpha, icc };
const score = fc.constantFrom(0, 0.1, 1 / 3, 0.5, 0.75, 1);

describe('against scipy, scikit-learn, krippendorff and pingouin', () => {
  test.each(reference.cases)('$name', (expected) => {
    const pairs = expected.human.map((human, index) => [human, expected.judge[index]!] as const);
    for (const [name, statistic] of Object.entries(STATISTICS)) {
      expect(statistic(pairs), name).toBeCloseTo(expected[name as keyof typeof STATISTICS], 10);
    }
  });

  test('alpha among four people who each skipped episodes', () => {
    const { scores, alpha } = reference.people;
    const units = scores[0]!.map((_, episode) => scores.flatMap((person) => person[episode] ?? []));
    expect(krippendorffAlpha(units)).toBeCloseTo(alpha, 10);
  });
});

test('a statistic without a value is null, not a number made of rounding error', () => {
  for (const statistic of Object.values(STATISTICS)) expect(statistic([])).toBeNull();
  const constant = Array.from({ length: 7 }, () => [0.1, 0.1] as const);
  for (const statistic of [pearson, spearman, krippendorffAlpha, icc]) expect(statistic(constant)).toBeNull();
  expect(pearson([...constant, [0.1, 1]])).toBeNull();
});

test('no statistic exceeds 1 or depends on which rater comes first', () => {
  const property = fc.property(fc.array(fc.tuple(score, score), { maxLength: 12 }), (pairs) => {
    for (const statistic of Object.values(STATISTICS)) {
      const value = statistic(pairs) ?? 0;
      expect(value).toBeLessThanOrEqual(1 + 1e-9);
      expect(statistic(pairs.map(([first, second]) => [second, first])) ?? 0).toBeCloseTo(value, 6);
    }
  });
  fc.assert(property, { seed: 1 });
});
