import { judgeLabel } from '../../data/run/attempt.ts';
import type { Calibration } from '../../data/run/calibrations.ts';
import { decimal, integer, listed, NONE, percent, plural, range } from '../format.ts';
import { keyed, ratio, sum } from '../stats/basics.ts';
import { wilson } from '../stats/interval.ts';
import { tableOf, withRows, type Columns, type Note, type Table } from '../tables/table.ts';
import { textTable, wrapped } from '../tables/terminal.ts';
import { calibrationOf, errorsIn, type ExamResult, type Marks } from './marks.ts';

export const DRAWN_LIMITS =
  'The truth is known by construction, on drawn clips and sites. This is not agreement with people on live sites.';

const ALTERED_LIMITS =
  'The copies are of passed episodes, and are altered grossly. So they cannot show false failures, nor whether the ' +
  'judge notices a near miss. A swapped video can show the same thing by chance, so open a miss before you trust it.';

type ErrorRow = [name: string, errors: Calibration['kinds'][string]];

function errorTable(title: string, [name, wrongName]: [string, string], all: ErrorRow[], notes?: Note[]): Table {
  const rows = all.filter(([, { judged, withoutVerdict }]) => judged + withoutVerdict > 0);
  const columns: Columns<ErrorRow> = [
    [name, ([kind]) => kind],
    [wrongName, ([, { wrong, judged }]) => `${wrong}/${judged}`],
    ['Rate', ([, { wrong, judged }]) => percent(ratio(wrong, judged))],
    ['95% interval', ([, { wrong, judged }]) => (judged > 0 ? range(wilson(wrong / judged, judged)) : NONE)],
    rows.some(([, errors]) => errors.withoutVerdict > 0) && ['No verdict', ([, errors]) => errors.withoutVerdict],
  ];
  return tableOf(title, rows, columns, notes);
}

function withTotal(kinds: Record<string, Marks>): ErrorRow[] {
  const rows = Object.entries(kinds).map(([kind, marks]): ErrorRow => [`  ${kind}`, errorsIn(marks)]);
  const total = (field: keyof ErrorRow[1]): number => sum(rows.map(([, errors]) => errors[field]));
  return [['All', keyed(['wrong', 'judged', 'withoutVerdict'], total)], ...rows];
}

/** Shown by `calibrate --run`, and afterwards in the reports of that run. */
export function calibrationTable({ judge, at, report, kinds }: Calibration): Table {
  const rows = Object.entries(kinds);
  const untried = rows.flatMap(([kind, { judged, withoutVerdict }]) => (judged + withoutVerdict === 0 ? kind : []));
  return errorTable(`${judgeLabel(judge)} on altered copies of passed episodes`, ['Copy', 'Wrong'], rows, [
    'An altered copy is judged wrongly if it passes. An unchanged copy is judged wrongly if it fails.',
    untried.length > 0 &&
      `Not tried: ${listed(untried)}. An other-video copy needs a run with two videos, and a cut-back copy needs an episode that left its start page.`,
    ALTERED_LIMITS,
    report !== '' && `Judged on ${at.slice(0, 10)}. The copies are in ${report}.`,
  ]);
}

export function examTables(result: ExamResult): Table[] {
  if (result.ofRun) return [calibrationTable(calibrationOf(result, ''))];
  return withRows([
    errorTable('False passes', ['Trap', 'Passed'], withTotal(result.traps)),
    errorTable('False failures', ['Success', 'Failed'], withTotal(result.successes)),
  ]);
}

const rightOn = ({ tp, tn, n, rate, interval }: Marks): string =>
  `${tp + tn} of ${plural(n, 'episode')}: ${percent(rate)} (${range(interval)})`;

/** The result in a few sentences. An indented one belongs to the one before it. */
export function examSentences(result: ExamResult): string[] {
  const { judge, seed, size, n, kappa, withoutVerdict, pairs, others } = result;
  return [
    `${judgeLabel(judge)} is right on ${rightOn(result)}, kappa ${decimal(kappa, 2)}, with seed ${seed}.`,
    pairs && `  Where only the video differs, it is right on ${rightOn(pairs)}.`,
    pairs &&
      `  A judge without eyes gets 50% there. This one tells ${pairs.bothRight} of the ${plural(pairs.pairs, 'pair')} apart.`,
    others?.n && `  Where the pages decide, it is right on ${rightOn(others)}.`,
    withoutVerdict > 0 && `Partial: ${plural(withoutVerdict, 'episode')} without a verdict.`,
    n + withoutVerdict < size &&
      `This is a part of the ${integer(size)} episodes. A higher --limit pays only for the rest.`,
  ].filter((sentence) => typeof sentence === 'string');
}

const withLimits = (result: ExamResult): string[] => [
  ...examSentences(result),
  ...(result.ofRun ? [] : [DRAWN_LIMITS]),
];

/** A judge's tables for summary.md and summary.tex, with its result under the first. */
export function markTables([label, result]: [string, ExamResult]): Table[] {
  return examTables(result).map((table, index) => ({
    ...table,
    title: result.ofRun ? table.title : `${table.title} of ${label}`,
    notes: [...(index === 0 ? withLimits(result) : []), ...table.notes],
  }));
}

const MISSES_SHOWN = 3;

export function renderExam(result: ExamResult): string {
  const { misses } = result;
  // Each address opens the list of all misses, so a few of each kind are enough.
  const shown = misses.filter(({ kind }, index) => misses[index - MISSES_SHOWN]?.kind !== kind);
  const missLines = shown.map(({ taskId, kind, error, url }) => `  #${taskId} ${kind}, ${error}: ${url}`);
  const rest =
    misses.length > shown.length
      ? [`  The report's Next button leads to the other ${misses.length - shown.length}.`]
      : [];
  return [
    ...(misses.length > 0 ? [['Misses', ...missLines, ...rest].join('\n')] : []),
    ...examTables(result).map(textTable),
    withLimits(result).map(wrapped).join('\n'),
  ].join('\n\n');
}
