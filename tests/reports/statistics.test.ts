import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { seededRandom, shuffled } from '../../util/random.ts';
import { OUTCOMES, type Outcome } from '../../data/run/results.ts';
import { range } from '../../reporters/format.ts';
import { agreementOf, judgeAgreementOf, peopleAgreementOf } from '../../reporters/stats/agreement.ts';
import { confusionOf } from '../../reporters/stats/confusion.ts';
import { correctionOf } from '../../reporters/stats/corrected.ts';
import { wilson } from '../../reporters/stats/interval.ts';
import { pairedDifference as pairedOnVideos } from '../../reporters/stats/paired.ts';
import { scoreOf } from '../../reporters/stats/score.ts';

fc.configureGlobal({ seed: 1 });

const times = <T>(amount: number, item: T): T[] => Array.from({ length: amount }, () => item);
const score = (tasks: Outcome[][]) =>
  scoreOf(tasks.flatMap((repeats, id) => repeats.map((outcome) => ({ task: { id: String(id) }, outcome }))));
const pairedDifference = (leads: number[]) => pairedOnVideos(leads.map((lead) => ({ lead })));
const single = (outcomes: Outcome[]) => score(outcomes.map((outcome) => [outcome]));
const cells = (tp: number, fp: number, fn: number, tn: number) => [
  ...times(tp, { verdict: true, label: true }),
  ...times(fp, { verdict: true, label: false }),
  ...times(fn, { verdict: false, label: true }),
  ...times(tn, { verdict: false, label: false }),
];

describe('scores', () => {
  test.each([
    [241, 500, '43.85', '52.58'],
    [2, 15, '3.74', '37.88'],
  ])('%i of %i has the Wilson interval %s to %s', (passed, total, ...ends) => {
    const { interval } = single([...times(passed, 'passed' as const), ...times(total - passed, 'failed' as const)]);
    expect(interval!.map((end) => (end * 100).toFixed(2))).toEqual(ends);
  });

  test('blocked tasks count against the agent; errors, unjudged and missing ones only widen what is possible', () => {
    expect(single(['passed', 'passed', 'failed', 'blocked', 'error', 'unjudged', 'missing', 'missing'])).toMatchObject({
      successRate: 2 / 4,
      successRateWithoutBlocked: 2 / 3,
      possibleRange: [2 / 8, 6 / 8],
    });
  });

  test('a rate over no scored task is null', () => {
    expect(single(['error', 'missing'])).toMatchObject({ successRate: null, interval: null, possibleRange: [0, 1] });
  });

  test('the interval holds the rate, and any way of finishing lands in the possible range', () => {
    const outcomes = fc.array(fc.array(fc.constantFrom(...OUTCOMES), { minLength: 1, maxLength: 4 }));
    fc.assert(
      fc.property(outcomes, fc.infiniteStream(fc.constantFrom<Outcome>('passed', 'failed')), (rest, endings) => {
        const tasks: Outcome[][] = [['failed'], ...rest];
        const { successRate, interval, possibleRange } = score(tasks);
        const points = [0, interval![0], successRate!, interval![1], 1];
        expect(points).toEqual(points.toSorted((a, b) => a - b));
        const finish = (outcome: Outcome) => (OUTCOMES.indexOf(outcome) < 3 ? outcome : endings.next().value);
        const final = score(tasks.map((repeats) => repeats.map(finish))).successRate!;
        expect(final >= possibleRange![0] && final <= possibleRange![1]).toBe(true);
      }),
    );
  });

  test('repeats that always agree do not narrow the interval', () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom<Outcome>('passed', 'failed'), { minLength: 1 }), (outcomes) => {
        const repeated = score(outcomes.map((outcome) => times(5, outcome))).interval!;
        single(outcomes).interval!.forEach((end, side) => expect(repeated[side]).toBeCloseTo(end, 10));
      }),
    );
  });

  test('with repeats the interval keeps its coverage, where treating them as independent does not', () => {
    const random = seededRandom('repeats');
    const covers = ([low, high]: number[]) => low! <= 0.5 && 0.5 <= high!;
    const draws = Array.from({ length: 1000 }, () => {
      const chances = Array.from({ length: 50 }, () => (random() < 0.5 ? 0.1 : 0.9));
      return score(chances.map((chance) => Array.from({ length: 5 }, () => (random() < chance ? 'passed' : 'failed'))));
    });
    expect(draws.filter(({ interval }) => covers(interval!)).length).toBeGreaterThan(930);
    expect(draws.filter(({ successRate }) => covers(wilson(successRate!, 250))).length).toBeLessThan(800);
  });
});

describe('agreement', () => {
  test("kappa is Cohen's: observed agreement beyond chance", () => {
    const size = fc.integer({ min: 1, max: 40 });
    fc.assert(
      fc.property(size, size, size, size, (tp, fp, fn, tn) => {
        const n = tp + fp + fn + tn;
        const chance = ((tp + fp) * (tp + fn) + (fn + tn) * (fp + tn)) / n ** 2;
        const { kappa } = confusionOf(
          cells(tp, fp, fn, tn).map(({ verdict, label }) => ({ verdict, reference: label })),
        );
        expect(kappa).toBeCloseTo(((tp + tn) / n - chance) / (1 - chance), 10);
      }),
    );
  });

  test('figures without a denominator are null', () => {
    const confusion = confusionOf(times(3, { verdict: false, reference: false }));
    expect(confusion).toMatchObject({ rate: 1, kappa: null, precision: null, recall: null, falsePositiveRate: 0 });
  });

  test('the majority decides, and ties and unmatched episodes are counted apart', () => {
    const episodes = [
      { verdict: true, votes: [true, true, false] },
      { verdict: true, votes: [true, false] },
      { verdict: false, votes: [] },
      { votes: [true] },
    ];
    const agreement = agreementOf(episodes.map((episode) => ({ agent: 'a', ...episode })));
    expect(agreement).toMatchObject({ n: 1, tp: 1, ties: 1, unlabelled: 1, withoutVerdict: 1, judged: 3 });
  });

  test("people's agreement is Fleiss's kappa", () => {
    // Agreeing pairs: (1 + 1/3 + 1/3 + 1) / 4 = 2/3. Half of the votes are yes, so chance gives 1/2.
    const votes = [[true, true, true], [true, true, false], [true, false, false], [false, false, false], [true]];
    expect(peopleAgreementOf(votes)).toEqual({
      n: 4,
      rate: expect.closeTo(2 / 3),
      kappa: expect.closeTo(1 / 3),
      ties: 0,
    });
  });
});

describe('the corrected rate', () => {
  const unlabelled = (passed: number, failed: number) => [
    ...times(passed, { verdict: true }),
    ...times(failed, { verdict: false }),
  ];

  test("weighs each verdict's human rate by its share of all episodes", () => {
    const { corrected } = correctionOf([...cells(8, 2, 5, 15), ...unlabelled(10, 60)]);
    expect(corrected?.successRate).toBeCloseTo(0.2 * 0.8 + 0.8 * 0.25);
  });

  test('is the human rate itself once every episode is labelled', () => {
    expect(correctionOf(cells(1, 1, 1, 1)).corrected).toEqual({ successRate: 0.5, interval: [0.5, 0.5] });
  });

  test('claims no certainty when no label has contradicted the judge yet', () => {
    expect(range(correctionOf([...cells(10, 0, 0, 10), ...unlabelled(240, 240)]).corrected?.interval)).toBe(
      '36.5–63.5',
    );
  });

  test.each([
    [cells(5, 4, 5, 5), 'it needs 20 labelled episodes and has 19'],
    [cells(3, 1, 10, 30), 'it needs labels on 5 episodes that the judge passed and has 4'],
  ])('is withheld with too few labels', (labelled, correctedWithheld) => {
    expect(correctionOf([...labelled, ...unlabelled(50, 50)])).toEqual({ corrected: null, correctedWithheld });
  });

  test('does not speak for an agent that nobody labelled', () => {
    const { corrected, agents } = judgeAgreementOf([
      ...cells(20, 5, 5, 20).map(({ verdict, label }) => ({ agent: 'a', verdict, votes: [label] })),
      ...unlabelled(25, 25).map(({ verdict }) => ({ agent: 'b', verdict, votes: [] })),
    ]);
    expect([corrected, agents.a?.corrected?.successRate]).toEqual([null, 0.5]);
  });

  describe('of two agents, where people agree with the judge on one and fail the other', () => {
    const episodesOf = (agent: string, judged: { verdict: boolean; label?: boolean }[]) =>
      judged.map(({ verdict, label }) => ({
        agent,
        domain: 'Others',
        verdict,
        votes: label === undefined ? [] : [label],
      }));
    const both = (b: ReturnType<typeof cells>, passed: number, failed: number) =>
      judgeAgreementOf([
        ...episodesOf('A', [...cells(50, 0, 0, 50), ...unlabelled(200, 200)]),
        ...episodesOf('B', [...b, ...unlabelled(passed, failed)]),
      ]);

    test('is withheld, by domain too, while one has too few labels', () => {
      const overall = both(cells(0, 3, 0, 2), 247, 248);
      const withheld = { corrected: null, correctedWithheld: 'for B, it needs 20 labelled episodes and has 5' };
      expect([overall, overall.domains.Others]).toMatchObject([withheld, withheld]);
      expect(overall.agents.A?.corrected?.successRate).toBe(0.5);
    });

    test('weighs each by its episodes, not by its labels', () => {
      const { corrected, domains } = both(cells(0, 10, 0, 10), 240, 240);
      expect([corrected?.successRate, domains.Others?.corrected?.successRate]).toEqual([0.25, 0.25]);
    });
  });

  test.each([
    { judge: 'a strict judge', population: cells(60, 10, 70, 360), labels: 100 },
    { judge: 'a lenient judge', population: cells(200, 90, 10, 200), labels: 40 },
    { judge: 'a nearly perfect judge', population: cells(240, 5, 10, 245), labels: 30 },
  ])('covers the human rate for $judge', ({ population, labels }) => {
    const random = seededRandom(labels);
    const truth = population.filter(({ label }) => label).length / population.length;
    const intervals = Array.from({ length: 500 }, () => {
      const sample = shuffled(population, random).map((each, index) =>
        index < labels ? each : { verdict: each.verdict },
      );
      return correctionOf(sample).corrected?.interval ?? [0, 0];
    });
    expect(intervals.filter(([low, high]) => low <= truth && truth <= high).length / 500).toBeGreaterThan(0.925);
  });
});

describe('paired comparison', () => {
  const exactMcNemar = (a: number, b: number) =>
    pairedOnVideos([...Array(a).fill({ lead: 1 }), ...Array(b).fill({ lead: -1 })]).pValue;

  test.each([
    [53, 38, '0.1418'],
    [43, 35, '0.4282'],
    [0, 6, '0.0313'],
    [0, 0, '1.0000'],
    [7, 7, '1.0000'],
  ])('exact McNemar for %i and %i is %s', (a, b, p) => {
    expect((exactMcNemar(a, b) + 1e-12).toFixed(4)).toBe(p);
  });

  test('survives thousands of discordant tasks', () => {
    // The normal approximation with continuity correction: z = 99 / sqrt(5000).
    expect(exactMcNemar(2550, 2450)).toBeCloseTo(0.1615, 3);
  });

  test('swapping the sides mirrors the result', () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom(-1, -0.5, 0, 0.5, 1), { minLength: 1 }), (differences) => {
        const [ab, ba] = [pairedDifference(differences), pairedDifference(differences.map((each) => -each))];
        expect(ab.interval[0]).toBeCloseTo(-ba.interval[1]);
        expect([ab.pValue, ab.betterA]).toEqual([ba.pValue, ba.betterB]);
        expect(ab.interval[0]).toBeLessThan(ab.interval[1]);
      }),
    );
  });

  test('the interval covers the true difference about 95% of the time', () => {
    const random = seededRandom('paired');
    const difference = (draw: number) => (draw < 0.2 ? 1 : draw < 0.3 ? -1 : 0);
    const draws = Array.from({ length: 2000 }, () =>
      pairedDifference(Array.from({ length: 60 }, () => difference(random()))),
    );
    const covered = draws.filter(({ interval: [low, high] }) => low <= 0.1 && 0.1 <= high).length / 2000;
    expect(covered).toBeGreaterThan(0.93);
    expect(covered).toBeLessThan(0.975);
  });
});
