import { oneLine } from '../../util/names.ts';
import type { Comparison } from '../compare/compareRuns.ts';
import { decimal, integer, percent, plural, signedPoints, taskNames } from '../format.ts';
import { originLines } from '../summary/origin.ts';
import type { Cluster } from '../stats/interval.ts';
import { SIGNIFICANCE } from '../stats/paired.ts';
import { tableOf } from '../tables/table.ts';
import { textTable, wrapped } from './columns.ts';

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

function figures({ paired, videos, differences, result }: Comparison): string[] {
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

export function renderComparison(comparison: Comparison): string {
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
