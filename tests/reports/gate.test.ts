import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { detectableLoss, isWorse } from '../../reporters/compare/regression.ts';
import { repeatsOf } from '../../reporters/stats/repeats.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { seededRandom } from '../../util/random.ts';
import { frozenFiles } from '../formats/frozen.ts';
import { ego2web, scratch } from '../support/commands.ts';
import { makeRun, type AttemptSpec, type RunSpec } from '../support/runs.ts';
import { correlatedDraws, videosOf } from './simulation.ts';

const times = (count: number, outcome: AttemptSpec): AttemptSpec[] => Array(count).fill(outcome);
const gate = (base: string, next: string, ...flags: string[]) =>
  ego2web(['compare', base, next, '--fail-if-worse', ...flags]);
async function csvOf(tasks: Parameters<typeof makeRun>[0], spec?: RunSpec) {
  const run = makeRun(tasks, { screenshot: null, ...spec });
  await writeReports([run], run.dir);
  return run.path('results.csv');
}
const onVideos = (videos: number, outcome: 'passed' | 'failed') =>
  Array.from({ length: 10 }, (_, id) => ({ outcome, task: { video: { id: `v${id % videos}`, clues: [] } } }));

test.each<[string, AttemptSpec[], AttemptSpec[], number, RegExp]>([
  ['a fall from all to none', times(10, 'passed'), times(10, 'failed'), 1, /is worse[^]*-100\.0 points/],
  ['a rise', [...times(5, 'passed'), ...times(15, 'failed')], times(20, 'passed'), 0, /has not dropped/],
  [
    'four tasks of ten',
    times(10, 'passed'),
    [...times(4, 'failed'), ...times(6, 'passed')],
    0,
    /Chance could[^]*drop of 5\d\.\d points/,
  ],
  ['a partial run', times(10, 'passed'), [...times(9, 'failed'), 'error'], 2, /new run is partial: 1 of its 10/],
  ['a partial baseline', [...times(9, 'passed'), 'missing'], times(10, 'failed'), 2, /baseline is partial/],
  ['ten tasks on four videos', onVideos(4, 'passed'), onVideos(4, 'failed'), 2, /could reveal no drop/],
  [
    'a baseline that passes little',
    [...times(4, 'passed'), ...times(16, 'failed')],
    times(20, 'failed'),
    2,
    /passes on 4 videos/,
  ],
  ['walls', times(10, 'passed'), [...times(8, 'blocked'), ...times(2, 'failed')], 2, /wall[^]*explains the\s+drop/],
  ['a drop beside walls', times(10, 'passed'), [...times(4, 'blocked'), ...times(6, 'failed')], 1, /is worse[^]*wall/],
])('%s', async (_, before, after, code, words) => {
  const [base, next] = [await csvOf(before), await csvOf(after)];
  for (const side of [next, path.dirname(next)])
    expect(await gate(base, side)).toMatchObject({ code, output: expect.stringMatching(words) });
});

test('plain compare says when the videos are too few ever to settle it', async () => {
  const sides = [onVideos(4, 'passed'), onVideos(4, 'failed')].map((tasks) => makeRun(tasks).dir);
  expect(await ego2web(['compare', ...sides])).toMatchObject({
    code: 0,
    output: expect.stringContaining('can never be settled'),
  });
});

test('what cannot be compared is never taken for a regression or for a pass', async () => {
  const base = await csvOf(times(10, 'passed'));
  const lines = readFileSync(base, 'utf8').trim().split('\n');
  const dir = scratch({
    'twice.csv': [...lines, lines[1]].join('\n'),
    'other.csv': 'a,b\n1,2',
    'bare.csv': 'agent,task_id,outcome\na,1,passed',
    'odd.csv': lines.join('\n').replace(',passed,', ',won,'),
  });
  const otherJudge = await csvOf(times(10, 'failed'), { setup: { judge: { name: 'webvoyager' } } });
  const otherTasks = await csvOf(times(10, { outcome: 'passed', task: { instruction: 'Other.' } }));
  for (const [side, words] of [
    [path.join(dir, 'absent.csv'), 'does not exist'],
    [path.join(dir, 'twice.csv'), 'exactly one row'],
    [path.join(dir, 'other.csv'), "is not a run's results.csv"],
    [path.join(dir, 'bare.csv'), 'outcome, instruction'],
    [path.join(dir, 'odd.csv'), 'line 2: outcome "won"'],
    [otherJudge, 'same judge'],
    [otherTasks, 'no task in common'],
  ] as const) {
    const { code, output } = await gate(base, side);
    expect([code, output.replace(/\s+/g, ' ')]).toEqual([2, expect.stringContaining(words)]);
  }
});

test('Markdown keeps text as text, names no issue or person, and shows the change in effort', async () => {
  const task = { instruction: '=Ask @octocat | about <b>#12</b>\n  and `this`' };
  const base = await csvOf(times(6, { outcome: 'passed', task }));
  // A spreadsheet has saved the baseline, and it holds a second project.
  const [header, ...lines] = readFileSync(base, 'utf8').split(/(?<=\n)(?=agent,)/);
  writeFileSync(
    base,
    `\uFEFF${header}${lines.join('')}${lines.join('').replace(/^agent,/gm, 'other,')}`.replaceAll('\n', '\r\n'),
  );
  const next = makeRun(times(6, { outcome: 'failed', task, episode: { durationMs: 60_000 } }), { steps: 4 });
  const { code, stdout } = await gate(base, next.dir, '--markdown');
  expect(code, stdout).toBe(1);
  expect(stdout).toContain('| Steps | 1.0 | 3.0 | +200.0% |\n| Seconds | 30.0 | 60.0 | +100.0% |');
  expect(stdout).toContain(
    '| `#0` | passed | failed | =Ask `@octocat` \\| about &lt;b&gt;`#12`&lt;/b&gt; and \\`this\\` |',
  );
});

test('a baseline whose ids a data frame wrote as 7.0 still pairs', async () => {
  const base = await csvOf(times(10, 'passed'));
  const rows: Record<string, string>[] = parse(readFileSync(base), { columns: true });
  const saved = rows.map((row) => ({ ...row, task_id: `${row.task_id}.0` }));
  const dir = scratch({ 'saved.csv': stringify(saved, { header: true }) });
  const { code, output } = await gate(path.join(dir, 'saved.csv'), base);
  expect([code, output]).toEqual([0, expect.stringContaining('The change on 10 tasks')]);
});

test.each(['0.2.0', '0.1.0'])('the results.csv of version %s pairs with its own run', async (version) => {
  const files = frozenFiles('finished-0.2.0');
  // The first release wrote the same columns, up to `error`.
  const table: string[][] = parse(files['run/results.csv']!);
  const older = stringify(table.map((row) => row.slice(0, table[0]!.indexOf('error') + 1)));
  const dir = scratch({ ...files, ...(version === '0.1.0' && { 'run/results.csv': older }) });
  const [project] = Object.keys(JSON.parse(readFileSync(path.join(dir, 'run/summary.json'), 'utf8')).agents);
  const { stdout, output } = await ego2web(['compare', `run/results.csv:${project}`, `run:${project}`, '--json'], {
    cwd: dir,
  });
  expect(JSON.parse(stdout || '{}'), output).toMatchObject({
    result: { difference: 0 },
    unpaired: { reworded: [], onlyInA: [], onlyInB: [] },
    differences: [],
  });
});

test('equal agents fail at most 5% of the time with shared videos and repeats, and the stated drop is caught', () => {
  const [random, videos] = [seededRandom('gate'), videosOf(60, 20)];
  const draw = (keep: number) => {
    const [before, after] = [0.6, 0.6 * keep].map((rate) => {
      const repeats = [0, 1].map(() => correlatedDraws(videos, 0.8, random));
      return videos.map((_, task) => repeats.filter((draws) => draws[task]! < rate).length);
    });
    return videos.map((video, task) => ({ video, before: before![task]!, after: after![task]! }));
  };
  const share = (keep: number) => Array.from({ length: 1000 }, () => draw(keep)).filter(isWorse).length / 1000;
  expect(share(1)).toBeLessThanOrEqual(0.05);
  const stated = Array.from({ length: 21 }, () => detectableLoss(draw(1))! / 120).sort((a, b) => a - b)[10]!;
  const caught = share(1 - stated / 0.6);
  if (process.env.SHOW_FIGURES) console.log(`False alarms ${share(1)}; a stated drop of ${stated} is caught ${caught}`);
  expect(caught).toBeGreaterThan(0.7);
});

test('pass@k and pass^k are the share of all choices of k tries', () => {
  const choices = (items: boolean[], k: number): boolean[][] =>
    k === 0 ? [[]] : items.flatMap((item, at) => choices(items.slice(at + 1), k - 1).map((rest) => [item, ...rest]));
  const property = fc.property(fc.array(fc.boolean(), { minLength: 2, maxLength: 6 }), (passes) => {
    const attempts = passes.map((passed, repeat) => ({
      task: { id: 'a' },
      repeat,
      outcome: passed ? ('passed' as const) : ('failed' as const),
    }));
    const { passAtK, passAllK, flaky } = repeatsOf(attempts, passes.length);
    for (let k = 1; k <= passes.length; k++) {
      const all = choices(passes, k);
      expect(passAtK[k]).toBeCloseTo(all.filter((one) => one.includes(true)).length / all.length);
      expect(passAllK[k]).toBeCloseTo(all.filter((one) => !one.includes(false)).length / all.length);
    }
    expect(flaky).toEqual(new Set(passes).size > 1 ? ['a'] : []);
  });
  fc.assert(property, { seed: 1 });
});

test('the reports give repeats, and an unscored try counts for nothing', async () => {
  const run = makeRun([
    ['passed', 'failed'],
    ['passed', 'passed'],
    ['blocked', 'error'],
  ]);
  const { agents } = await writeReports([run], run.dir);
  expect(agents.agent).toMatchObject({
    passAtK: { 1: 0.5, 2: 1 },
    passAllK: { 1: 0.5, 2: 0.5 },
    repeatRates: [2 / 3, 0.5],
    flaky: ['0'],
  });
  expect(readFileSync(run.path('summary.md'), 'utf8')).toMatch(
    /\| agent \| 2 \| 100\.0% \| 50\.0% \| 50\.0% \|[^]*Flaky for agent: #0/,
  );
});
