import { describe, expect, test } from 'vitest';
import { seededRandom, shuffled, type Random } from '../../util/random.ts';
import { mean } from '../../reporters/stats/basics.ts';
import { correctionOf } from '../../reporters/stats/corrected.ts';
import { clusteredWilson, wilson, type Interval } from '../../reporters/stats/interval.ts';
import { pairedDifference } from '../../reporters/stats/paired.ts';
import { scoreOf } from '../../reporters/stats/score.ts';
import { correlatedDraws, videosOf } from './simulation.ts';

const covers = ([low, high]: Interval, truth: number) => low <= truth && truth <= high;

function shareOf(name: string, draws: number, happens: (random: Random) => boolean) {
  const random = seededRandom(name);
  const share = mean(Array.from({ length: draws }, () => Number(happens(random))))!;
  if (process.env.SHOW_FIGURES) console.log(name, share);
  return share;
}

function expectCoverage(name: string, draws: number, isCovered: (random: Random) => boolean) {
  const coverage = shareOf(name, draws, isCovered);
  expect(coverage).toBeGreaterThanOrEqual(0.93);
  expect(coverage).toBeLessThanOrEqual(0.97);
}

describe.each([
  { tasks: 500, count: 310, correlation: 0.3 },
  { tasks: 500, count: 310, correlation: 0.6 },
  { tasks: 60, count: 12, correlation: 0.3 },
])('$tasks tasks on $count videos, correlated by $correlation', ({ tasks, count, correlation }) => {
  const name = `${tasks} ${correlation}`;
  const videos = videosOf(tasks, count);
  const passes = (random: Random, rate: number) =>
    correlatedDraws(videos, correlation, random).map((draw) => Number(draw < rate));
  const paired = (random: Random, rateA: number, rateB: number) => {
    const [a, b] = [passes(random, rateA), passes(random, rateB)];
    return pairedDifference(videos.map((video, task) => ({ video, lead: a[task]! - b[task]! })));
  };

  test("a score's interval covers the true rate", () => {
    expectCoverage(`score ${name}`, 1000, (random) =>
      covers(
        clusteredWilson(passes(random, 0.4).map((passed, task) => ({ passed, scored: 1, video: videos[task] }))),
        0.4,
      ),
    );
  });

  test('an interval that ignores videos does not', () => {
    const isCovered = (random: Random) => covers(wilson(mean(passes(random, 0.4))!, tasks), 0.4);
    expect(shareOf(`plain ${name}`, 1000, isCovered)).toBeLessThan(0.93);
  });

  test("a comparison's interval covers the true difference", () => {
    expectCoverage(`difference ${name}`, 1000, (random) => covers(paired(random, 0.5, 0.4).interval, 0.1));
  });

  test('equal agents differ significantly at most 5% of the time', () => {
    expect(shareOf(`alarm ${name}`, 1000, (random) => paired(random, 0.4, 0.4).pValue < 0.05)).toBeLessThanOrEqual(
      0.05,
    );
  });
});

test.each(['episodes', 'videos'])('the corrected rate covers the human rate when random %s are labelled', (unit) => {
  const videos = videosOf(500, 310);
  const units = unit === 'videos' ? videos : videos.map((_, task) => String(task));
  const distinct = [...new Set(units)];
  expectCoverage(`corrected ${unit}`, 1000, (random) => {
    const [truths, slips] = [correlatedDraws(videos, 0.6, random), correlatedDraws(videos, 0.6, random)];
    const picked = new Set(shuffled(distinct, random).slice(0, distinct.length / 4));
    const episodes = videos.map((video, task) => {
      const label = truths[task]! < 0.4;
      const verdict = label !== slips[task]! < 0.2;
      return { video, taskId: String(task), verdict, label: picked.has(units[task]!) ? label : undefined };
    });
    return covers(correctionOf(episodes).corrected!.interval, mean(truths.map((draw) => Number(draw < 0.4)))!);
  });
});

test('nothing changes where every task has its own video', () => {
  const own = Array.from({ length: 90 }, (_, task) => ({ id: String(task), video: `v${task}`, draw: (task * 7) % 10 }));
  const attempts = own.map(({ id, video, draw }) => ({
    task: { id, video: { id: video } },
    outcome: draw < 4 ? ('passed' as const) : ('failed' as const),
  }));
  wilson(0.4, 90).forEach((end, side) => expect(scoreOf(attempts).interval![side]).toBeCloseTo(end, 12));
  const leads = own.map(({ video, draw }) => ({ video, lead: draw < 3 ? 1 : draw < 5 ? -1 : 0 }));
  expect(pairedDifference(leads)).toEqual(pairedDifference(leads.map(({ lead }) => ({ lead }))));
  expect(pairedDifference(leads).pValue).toBeCloseTo(0.2327, 4);
  const judged = own.map(({ id, video, draw }, task) => ({
    taskId: id,
    video,
    verdict: draw < 5,
    label: task < 40 ? draw % 3 === 0 : undefined,
  }));
  expect(correctionOf(judged)).toEqual(correctionOf(judged.map(({ verdict, label }) => ({ verdict, label }))));
});

test('ten wins on two videos are as likely as two wins, and one video says little', () => {
  const wins = Array.from({ length: 10 }, (_, task) => ({ video: `v${task % 2}`, lead: 1 }));
  expect(pairedDifference(wins).pValue).toBe(0.5);
  // Of the 8 ways to give leads of 5, 5 and 1 to either side, 4 leave a total of 9 or more.
  expect(pairedDifference([...wins, { video: 'v2', lead: -1 }]).pValue).toBe(0.5);
  expect(clusteredWilson([0, 1].map((passed) => ({ passed, scored: 1, video: 'v' })))).toEqual(wilson(0.5, 1));
});
