import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Outcome } from '../../data/run/results.ts';
import { subsetOf } from '../../data/tasks/subset.ts';
import { seededRandom, shuffled } from '../../util/random.ts';
import { rank, readComparedProject } from '../../reporters/compare/compareRuns.ts';
import { plannedProjects } from '../../data/run/projects.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { evidenceFor } from '../../reporters/compare/settleComparison.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { ego2web, scratch } from '../support/commands.ts';
import { makeRun, makeTask } from '../support/runs.ts';
import { correlatedDraws, videosOf } from './simulation.ts';

const known = (leads: number[]) => leads.map((lead) => ({ least: lead, most: lead }));

test('the evidence is 2^(w+l) w! l! / (w+l+1)!, and eight wins are the fewest that settle it', () => {
  expect(evidenceFor('a', known([1, -1, 0, 1, 1, 1, 1])).evidence).toBeCloseTo((2 ** 6 * 120) / 5040);
  expect(evidenceFor('b', known(Array(20).fill(-1))).after).toBe(8);
  expect(evidenceFor('a', known(Array(20).fill(-1))).after).toBeNull();
});

describe('equal agents, looked at after each of 500 tasks', () => {
  const alarms = (videos: string[], correlation: number, { agents = 2, knowsVideos = true } = {}) => {
    const random = seededRandom(`${correlation} ${agents}`);
    const raised =
      Array.from({ length: 1000 }, () => {
        const order = shuffled(videos, random);
        const passes = Array.from({ length: agents }, () =>
          correlatedDraws(order, correlation, random).map((draw) => Number(draw < 0.4)),
        );
        const pairs = passes.flatMap((a, index) => passes.slice(index + 1).map((b) => [a, b] as const));
        return pairs.some(([a, b]) => {
          const tasks = order.map((video, task) => ({
            video: knowsVideos ? video : undefined,
            least: a[task]! - b[task]!,
            most: a[task]! - b[task]!,
          }));
          return (['a', 'b'] as const).some((side) => evidenceFor(side, tasks, pairs.length).after !== null);
        });
      }).filter(Boolean).length / 1000;
    if (process.env.SHOW_FIGURES) console.log(new Set(videos).size, correlation, agents, knowsVideos, raised);
    return raised;
  };

  test.each([
    [500, 0, 2],
    [310, 0.6, 2],
    [50, 0.6, 2],
    [310, 0.6, 4],
  ])(
    'on %i videos, correlated by %f, %i of them raise a false alarm at most 5% of the time',
    (count, correlation, agents) => {
      expect(alarms(videosOf(500, count), correlation, { agents })).toBeLessThanOrEqual(0.05);
    },
  );

  test('would raise more if every task had a vote', () => {
    expect(alarms(videosOf(500, 310), 0.6, { knowsVideos: false })).toBeGreaterThan(0.05);
  });
});

const DATASET = Array.from({ length: 100 }, (_, index) => makeTask(index));

/** A run of a seeded subset, whose outcomes are given by each task's place in the order. */
function subsetRun(limit: number, outcomeAt: (place: number) => Outcome, { seed = 3, project = 'agent' } = {}) {
  const { tasks, subset } = subsetOf(DATASET, { limit, seed });
  const attempts = tasks.map((task, place) => ({ task, outcome: outcomeAt(place) }));
  const run = makeRun(attempts, { project, dataset: { size: 100 }, screenshot: null });
  run.savePlan({ ...run.plans()[0]!, subset });
  return run;
}

const pairOf = (...runs: RunFolder[]) =>
  rank(runs.map((run) => readComparedProject(run.dir, run, plannedProjects([run])[0]!))).pairs[0]!;
const fromPlace = (start: number) => (place: number) => (place < start ? 'failed' : 'passed');
const fails = () => 'failed' as const;

test('compare says when a difference is settled, and a higher limit gives the same answer', async () => {
  const worse = subsetRun(30, fails);
  const text = async (limit: number) =>
    (await ego2web(['compare', worse.dir, subsetRun(limit, fromPlace(4)).dir])).output;
  expect(await text(11)).toContain(
    'Not settled after 11 tasks in the order of seed 3: the evidence has reached 16.0 and needs 20.',
  );
  expect(await text(12)).toContain('Settled: B is better. That was clear after 12 of 12 tasks');
  expect(pairOf(worse, subsetRun(40, fromPlace(4))).settled).toMatchObject({ winner: 'b', after: 12, tasks: 30 });
});

test('an unscored task counts against the side that leads', () => {
  const withError = (outcome: Outcome) => (place: number) => (place === 0 ? 'error' : outcome);
  expect(pairOf(subsetRun(10, withError('passed')), subsetRun(10, withError('failed'))).settled).toMatchObject({
    winner: null,
    unscored: 1,
  });
  // The other side failed that task, so at worst it is a tie.
  expect(pairOf(subsetRun(10, withError('passed')), subsetRun(10, fails)).settled).toMatchObject({
    winner: 'a',
    after: 9,
  });
});

test('other seeds, and tasks picked by hand, settle nothing', () => {
  const better = subsetRun(20, fromPlace(0));
  const picked = makeRun(Array(20).fill('failed'), { dataset: { size: 100 }, screenshot: null });
  expect([pairOf(better, subsetRun(20, fails, { seed: 4 })), pairOf(better, picked)]).toMatchObject([
    { settled: null, settledWithheld: 'the two subsets have different seeds' },
    { settled: null, settledWithheld: expect.stringContaining('a seeded subset or a whole dataset') },
  ]);
});

test('a side with more repeats gains no wins by them', () => {
  const once = makeRun(Array(12).fill('failed'), { screenshot: null });
  const twice = makeRun(Array(12).fill(['failed', 'passed']), { screenshot: null });
  expect(pairOf(once, twice)).toMatchObject({
    result: { difference: -0.5, betterB: 0, pValue: 1 },
    settled: { winner: null },
  });
});

test('three agents need more evidence for each pair', async () => {
  const dirs = [0, 12, 3].map((start) => subsetRun(12, fromPlace(start), { project: `from-${start}` }).dir);
  const { agents, pairs } = JSON.parse((await ego2web(['compare', ...dirs, '--json'])).stdout);
  expect(agents.map(({ successRate }: any) => successRate)).toEqual([1, 0, 0.75]);
  expect(pairs.map(({ settled }: any) => [settled.needed, settled.winner, settled.after])).toEqual([
    [60, 'a', 10],
    [60, null, null],
    [60, null, null],
  ]);
  expect(pairs[1].result.adjustedPValue).toBeCloseTo(0.75);
  expect((await ego2web(['compare', ...dirs])).output).toMatch(
    /from-0 +from-12 +12 +\+100\.0 .* A, after 10[^]*3 comparisons/,
  );
});

describe('LaTeX', () => {
  const NAME = String.raw`[a]_b & 50% #1 $x^2$ ~{\input{none}} <"c"|d> --é 日本`;
  const written = async () => {
    const run = makeRun(['passed', 'failed', 'error'], { project: NAME, dataset: { name: 'my_data}' } });
    await writeReports([run], run.dir);
    const { stdout } = await ego2web(['compare', makeRun(['failed', 'failed', 'passed']).dir, run.dir, '--latex']);
    return [fs.readFileSync(run.path('summary.tex'), 'utf8'), stdout];
  };

  test('has the figures and the caveats, and names stay text', async () => {
    const [summary, comparison] = await written();
    expect(summary).toContain(String.raw`{[}a{]}\_b \& 50\% \#1 \$x\textasciicircum{}2\$`);
    expect(summary).toMatch(/\(partial\) & 50\.0\\% & 9\.5--90\.5 [^]*is partial: 2 of 3 scored/);
    expect(comparison).toContain('& 2 & $-$50.0 &');
    expect(summary! + comparison).not.toContain('\\input');
  });

  test.skipIf(spawnSync('pdflatex', ['--version']).error)('compiles with no package', async () => {
    const body = (await written()).join('\n');
    const cwd = scratch({ 'paper.tex': `\\documentclass{article}\\begin{document}\n${body}\n\\end{document}\n` });
    const { status, stdout } = spawnSync('pdflatex', ['-halt-on-error', '-interaction=nonstopmode', 'paper.tex'], {
      cwd,
    });
    expect({ status, log: String(stdout) }).toMatchObject({ status: 0 });
  });
});
