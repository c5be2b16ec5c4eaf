import { oneLine } from '../../util/names.ts';
import type { Comparison, Ranking } from '../compare/compareRuns.ts';
import type { Regression } from '../compare/regression.ts';
import { decimal, dollars, integer, NONE, percent, plural, signedPoints, taskNames } from '../format.ts';
import { originLines } from '../summary/provenance.ts';
import type { Cluster } from '../stats/interval.ts';
import { SIGNIFICANCE } from '../stats/paired.ts';
import { tableOf, withRows, type Column, type Table } from '../tables/table.ts';
import { latexTable } from './latex.ts';
import { markdownTable, markdownTables, withoutMentions } from './markdown.ts';
import { firstTryLines, pairTable, rankingTable } from './ranking.ts';
import { textTable, textTables, wrapped } from '../tables/terminal.ts';

const ID_LIMIT = 20;
/** A comment on a pull request holds 65,536 characters. */
const FLIPS_IN_A_COMMENT = 100;

function whatDiffers({ differences, unpaired }: Comparison, [A, B] = ['A', 'B']): string[] {
  const leftOut = (ids: string[], why: string): string[] =>
    ids.length > 0 ? [`  ${plural(ids.length, 'task')} ${why}, left out: ${taskNames(ids, ID_LIMIT)}`] : [];
  const lines = [
    ...differences.map(({ setting, a, b }) => `  ${setting}: ${a || 'not set'} in ${A}, ${b || 'not set'} in ${B}`),
    ...leftOut(unpaired.onlyInA, `only in ${A}`),
    ...leftOut(unpaired.onlyInB, `only in ${B}`),
    ...leftOut(unpaired.reworded, 'with another instruction, video or user under the same id'),
    ...leftOut(unpaired.unscored, 'unscored on one side or both'),
  ];
  return lines.length > 0 ? ['What differs', ...lines] : [];
}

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
  const { winner, after, evidence, needed, seed, tasks, unscored, canSettle } = comparison.settled;
  if (!canSettle)
    return [
      'This can never be settled: the tasks have too few videos, whatever their results. Add tasks on other videos.',
    ];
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

function flipTable({ flipped }: Comparison, [A, B]: [string, string], limit = Infinity): Table {
  const rest = flipped.length - limit;
  const columns: Column<Comparison['flipped'][number]>[] = [
    ['Task', ({ id }) => `#${id}`],
    [A, ({ a }) => outcomeOf(a)],
    [B, ({ b }) => outcomeOf(b)],
    ['Instruction', ({ instruction }) => oneLine(instruction, 76)],
  ];
  return tableOf('Tasks that flipped', flipped.slice(0, limit), columns, [rest > 0 && `And ${integer(rest)} more.`]);
}

function changeRows({ result, effort: { a, b } }: Comparison): string[][] {
  if (!result) return [];
  const { successRateA, successRateB, difference } = result;
  const line = (name: string, key: keyof typeof a, shown: (value: number) => string): string[][] => {
    const [before, after] = [a[key], b[key]];
    if (before === null && after === null) return [];
    const change = before && after !== null ? `${signedPoints(after / before - 1)}%` : NONE;
    return [[name, ...[before, after].map((value) => (value === null ? 'unknown' : shown(value))), change]];
  };
  return [
    ['Success', percent(successRateA), percent(successRateB), `${signedPoints(-difference)} points`],
    ...line('Cost of an episode', 'usd', dollars),
    ...line('Steps', 'steps', (steps) => decimal(steps, 1)),
    ...line('Seconds', 'seconds', (seconds) => decimal(seconds, 1)),
  ];
}

/** What changed on the whole, and then task by task. */
function changeTables(comparison: Comparison, sides: [string, string], flipLimit?: number): Table[] {
  const title = `The change on ${plural(comparison.paired, 'task')}`;
  const change = { title, header: ['', ...sides, 'Change'], rows: changeRows(comparison), notes: [] };
  return withRows([change, flipTable(comparison, sides, flipLimit)]);
}

const VERDICTS: Record<Regression['verdict'], string> = {
  worse: 'The new run is worse than the baseline',
  'not worse': 'The new run is not shown to be worse than the baseline',
  'cannot tell': 'The new run cannot be compared with the baseline',
};

/** For a check in CI: the verdict, the change and the tasks that flipped. */
export function renderRegression(
  comparison: Comparison,
  { verdict, reason }: Regression,
  isMarkdown?: boolean,
): string {
  const { names, successRateFirstTry } = comparison;
  const notes = [
    reason,
    ...firstTryLines('The new run', successRateFirstTry.b),
    `The baseline is ${names.a}, and the new run is ${names.b}.`,
    ...whatDiffers(comparison, ['the baseline', 'the new run']),
  ];
  const tables = [
    { title: VERDICTS[verdict], header: [], rows: [], notes },
    ...changeTables(comparison, ['Baseline', 'New'], FLIPS_IN_A_COMMENT),
  ];
  return isMarkdown
    ? withoutMentions(tables.map((table, index) => markdownTable(table, index ? '###' : '##')).join('\n\n'))
    : textTables(tables);
}

function pairInDetail(comparison: Comparison): string {
  const { names, provenance } = comparison;
  const differences = whatDiffers(comparison);
  const origins = (['a', 'b'] as const).flatMap((side) =>
    originLines(provenance[side]).map((line) => `  ${side.toUpperCase()}: ${line}`),
  );
  const blocks = [
    [`A: ${names.a}`, `B: ${names.b}`],
    differences.length > 0 ? differences : ['Nothing that is recorded of the judge, the set-up or the tasks differs.'],
    ...(origins.length > 0 ? [['When and on what they ran', ...origins]] : []),
    figures(comparison),
    ...(comparison.result ? [whetherSettled(comparison)] : []),
  ];
  const tables = changeTables(comparison, ['A', 'B']);
  return [...blocks.map((lines) => lines.map(wrapped).join('\n')), ...tables.map(textTable)].join('\n\n');
}

/** Two agents are shown task by task, and more as tables. */
export function renderRanking(
  ranking: Ranking,
  { json, latex, markdown }: Partial<Record<'json' | 'latex' | 'markdown', boolean>>,
): string {
  const tables = [rankingTable(ranking), pairTable(ranking)];
  if (latex) return tables.map(latexTable).join('\n').trimEnd();
  if (markdown) return markdownTables(tables);
  const only = ranking.pairs.length === 1 ? ranking.pairs[0] : undefined;
  if (json) return JSON.stringify(only ?? ranking, null, 2);
  return only ? pairInDetail(only) : textTables(tables);
}
