import { oneLine } from '../../util/names.ts';
import type { Comparison, Ranking } from '../compare/compareRuns.ts';
import { decimal, distinct, integer, listed, NONE, percent, plural, signedPoints, taskNames } from '../format.ts';
import { originLines } from '../summary/provenance.ts';
import type { Cluster } from '../stats/interval.ts';
import { SIGNIFICANCE } from '../stats/paired.ts';
import { SUCCESS_COLUMNS, tableOf, type Table } from '../tables/table.ts';
import { latexTable } from './latex.ts';
import { textTable, textTables, wrapped } from '../tables/terminal.ts';

const ID_LIMIT = 20;

const CAUSES: [keyof Comparison['unpaired'], string][] = [
  ['onlyInA', 'only in A'],
  ['onlyInB', 'only in B'],
  ['reworded', 'with another instruction, video or user under the same id'],
  ['unscored', 'unscored on one side or both'],
];

function whatDiffers({ differences, unpaired }: Comparison): string[] {
  const lines = [
    ...differences.map(({ setting, a = 'not set', b = 'not set' }) => `  ${setting}: ${a} in A, ${b} in B`),
    ...CAUSES.filter(([cause]) => unpaired[cause].length > 0).map(
      ([cause, words]) =>
        `  ${plural(unpaired[cause].length, 'task')} ${words}, left out: ${taskNames(unpaired[cause], ID_LIMIT)}`,
    ),
  ];
  return lines.length > 0 ? ['What differs', ...lines] : ['Judge, limits, set-up and tasks are the same.'];
}

const firstTryLines = (name: string, rate: number | undefined): string[] =>
  rate === undefined
    ? []
    : [`${name} has ${percent(rate)} of all its tasks on the first try, with its crashes as failures.`];

function figures({ paired, videos, differences, result, successRateFirstTry: firstTry }: Comparison): string[] {
  if (!result) return ['No task is scored on both sides, so there is nothing to compare.'];
  const { successRateA, successRateB, difference, interval, betterA, betterB, pValue } = result;
  const reading =
    pValue < SIGNIFICANCE
      ? `${betterA > betterB ? 'A' : 'B'} wins more tasks than chance explains`
      : 'chance could explain this';
  const sharesVideos = videos < paired;
  const repeats = differences.some(({ setting }) => setting === 'repeats')
    ? ', counting only the repeats that both have'
    : '';
  return [
    `On ${plural(paired, 'paired task')}${sharesVideos ? `, from ${plural(videos, 'video')}` : ''}`,
    `  A scores ${percent(successRateA)} and B ${percent(successRateB)}.`,
    ...firstTryLines('  A', firstTry.a),
    ...firstTryLines('  B', firstTry.b),
    `  A minus B: ${signedPoints(difference)} points, 95% interval ${interval.map(signedPoints).join(' to ')}.`,
    `  A did better on ${integer(betterA)}, B on ${integer(betterB)}${repeats}.`,
    `  Exact McNemar${sharesVideos ? ', by video' : ''}: p ${pValue < 0.0001 ? '< 0.0001' : `= ${pValue.toFixed(4)}`}, so ${reading}.`,
  ];
}

function whetherSettled(comparison: Comparison): string[] {
  if (!comparison.settled) return [`Whether it is settled cannot be said: ${comparison.settledWithheld}.`];
  const { winner, after, evidence, needed, seed, tasks, unscored } = comparison.settled;
  const order = `${plural(tasks, 'task')} in the order of seed ${seed}`;
  const caution = '  If you compare as tasks are added, go by this. The p-value and the interval hold for one look.';
  if (winner)
    return [`Settled: ${winner.toUpperCase()} is better. That was clear after ${after} of ${order}.`, caution];
  return [
    `Not settled after ${order}: the evidence has reached ${decimal(Math.min(evidence, needed - 0.1), 1)} and needs ${needed}.`,
    ...(unscored > 0
      ? [`  Unscored tasks (${integer(unscored)}) count against the side that leads. Resume the run to score them.`]
      : []),
    caution,
  ];
}

function outcomeOf({ passed, scored }: Cluster): string {
  if (scored > 1) return `${passed} of ${scored}`;
  return passed ? 'passed' : 'failed';
}

function pairInDetail(comparison: Comparison): string {
  const { names, provenance, flipped } = comparison;
  const origins = (['a', 'b'] as const).flatMap((side) =>
    originLines(provenance[side]).map((line) => `  ${side.toUpperCase()}: ${line}`),
  );
  const blocks = [
    [`A: ${names.a}`, `B: ${names.b}`],
    whatDiffers(comparison),
    ...(origins.length > 0 ? [['When and on what they ran', ...origins]] : []),
    figures(comparison),
    ...(comparison.result ? [whetherSettled(comparison)] : []),
  ];
  const flips = tableOf('Tasks that flipped', flipped, [
    ['Task', ({ id }) => `#${id}`],
    ['A', ({ a }) => outcomeOf(a)],
    ['B', ({ b }) => outcomeOf(b)],
    ['Instruction', ({ instruction }) => oneLine(instruction, 76)],
  ]);
  return [
    ...blocks.map((lines) => lines.map(wrapped).join('\n')),
    ...(flipped.length > 0 ? [textTable(flips)] : []),
  ].join('\n\n');
}

const pValueText = (pValue: number): string => (pValue < 0.0001 ? '<0.0001' : pValue.toFixed(4));

function rankingTable({ agents, tasks, differences }: Ranking): Table {
  return tableOf(
    `Success on the ${plural(tasks, 'task')} that every agent has a score for`,
    agents.toSorted((a, b) => (b.successRate ?? 0) - (a.successRate ?? 0)),
    [['Agent', ({ label }) => label], ...SUCCESS_COLUMNS],
    [
      ...differences.map(({ setting, values }) => {
        const each = agents.map(({ label }, index) => `${values[index] ?? 'not set'} for ${label}`);
        return `They differ in ${setting}: ${each.join(', ')}.`;
      }),
      ...agents.flatMap(({ label, successRateFirstTry }) => firstTryLines(label, successRateFirstTry)),
      ...agents.flatMap(({ label, provenance }) => originLines(provenance).map((line) => `${label}: ${line}`)),
    ],
  );
}

function pairTable({ agents, pairs }: Ranking): Table {
  const labelOf = (wanted: string): string => agents.find(({ name }) => name === wanted)?.label ?? wanted;
  const pairName = ({ names }: Comparison): string => `${labelOf(names.a)} against ${labelOf(names.b)}`;
  const settledText = ({ settled }: Comparison): string => {
    if (!settled?.winner) return settled ? 'no' : NONE;
    return `${settled.winner.toUpperCase()}, after ${integer(settled.after ?? 0)}`;
  };
  const withheld = distinct(pairs.flatMap((pair) => (pair.settled ? [] : pair.settledWithheld)));
  const unscored = pairs.filter(({ unpaired }) => unpaired.unscored.length > 0).map(pairName);
  return tableOf(
    'Each pair, on the tasks that both have a score for',
    pairs,
    [
      ['A', ({ names }) => labelOf(names.a)],
      ['B', ({ names }) => labelOf(names.b)],
      ['Tasks', ({ paired }) => paired],
      ['A-B', ({ result }) => (result ? signedPoints(result.difference) : NONE)],
      ['95% interval', ({ result }) => result?.interval.map(signedPoints).join(' to ') ?? NONE],
      ['p', ({ result }) => (result ? pValueText(result.adjustedPValue) : NONE)],
      ['Settled', settledText],
    ],
    [
      'Settled names the better side and the tasks that it took. It holds however often you look; p holds for one look.',
      pairs.length > 1 &&
        `Both allow for ${integer(pairs.length)} comparisons (Bonferroni), so the chance of any false alarm is at most 5%. ` +
          'Each interval stands alone.',
      withheld.length > 0 && `Where Settled has a dash, ${listed(withheld)}.`,
      unscored.length > 0 && `Some tasks are unscored in ${listed(unscored, 3)}.`,
    ],
  );
}

/** Two agents are shown task by task, and more as tables. */
export function renderRanking(ranking: Ranking, { json, latex }: { json?: boolean; latex?: boolean }): string {
  const tables = [rankingTable(ranking), pairTable(ranking)];
  if (latex) return tables.map(latexTable).join('\n').trimEnd();
  const only = ranking.pairs.length === 1 ? ranking.pairs[0] : undefined;
  if (json) return JSON.stringify(only ?? ranking, null, 2);
  return only ? pairInDetail(only) : textTables(tables);
}
