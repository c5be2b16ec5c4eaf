// The tables that compare several agents: each one's rate, and each pair's difference.
import type { Comparison, Ranking } from '../compare/compareRuns.ts';
import { distinct, integer, listed, NONE, percent, plural, signedPoints } from '../format.ts';
import { originLines } from '../summary/provenance.ts';
import { SUCCESS_COLUMNS, tableOf, type Column, type Table } from '../tables/table.ts';

export const firstTryLines = (name: string, rate: number | undefined): string[] =>
  rate === undefined
    ? []
    : [`${name} has ${percent(rate)} of all its tasks on the first try, with its crashes as failures.`];

const pValueText = (pValue: number): string => (pValue < 0.0001 ? '<0.0001' : pValue.toFixed(4));

export function rankingTable({ agents, tasks, differences }: Ranking): Table {
  const title = `Success on the ${plural(tasks, 'task')} that every agent has a score for`;
  const bestFirst = agents.toSorted((a, b) => (b.successRate ?? 0) - (a.successRate ?? 0));
  const notes = [
    ...differences.map(({ setting, values }) => {
      const each = agents.map(({ label }, index) => `${values[index] ?? 'not set'} for ${label}`);
      return `They differ in ${setting}: ${each.join(', ')}.`;
    }),
    ...agents.flatMap(({ label, successRateFirstTry }) => firstTryLines(label, successRateFirstTry)),
    ...agents.flatMap(({ label, provenance }) => originLines(provenance).map((line) => `${label}: ${line}`)),
  ];
  return tableOf(title, bestFirst, [['Agent', ({ label }) => label], ...SUCCESS_COLUMNS], notes);
}

export function pairTable({ agents, pairs }: Ranking): Table {
  const labelOf = (wanted: string): string => agents.find(({ name }) => name === wanted)?.label ?? wanted;
  const pairName = ({ names }: Comparison): string => `${labelOf(names.a)} against ${labelOf(names.b)}`;
  const settledText = ({ settled }: Comparison): string => {
    if (!settled?.winner) return settled ? (settled.canSettle ? 'no' : 'never') : NONE;
    return `${settled.winner.toUpperCase()}, after ${integer(settled.after ?? 0)}`;
  };
  const withheld = distinct(pairs.flatMap((pair) => (pair.settled ? [] : pair.settledWithheld)));
  const unscored = pairs.filter(({ unpaired }) => unpaired.unscored.length > 0).map(pairName);
  const columns: Column<Comparison>[] = [
    ['A', ({ names }) => labelOf(names.a)],
    ['B', ({ names }) => labelOf(names.b)],
    ['Tasks', ({ paired }) => paired],
    ['A-B', ({ result }) => (result ? signedPoints(result.difference) : NONE)],
    ['95% interval', ({ result }) => result?.interval.map(signedPoints).join(' to ') ?? NONE],
    ['p', ({ result }) => (result ? pValueText(result.adjustedPValue) : NONE)],
    ['Settled', settledText],
  ];
  return tableOf('Each pair, on the tasks that both have a score for', pairs, columns, [
    'Settled names the better side and the tasks that it took. It holds however often you look; p holds for one look.',
    pairs.length > 1 &&
      `Both allow for ${integer(pairs.length)} comparisons (Bonferroni), so the chance of any false alarm is at most 5%. ` +
        'Each interval stands alone.',
    withheld.length > 0 && `Where Settled has a dash, ${listed(withheld)}.`,
    unscored.length > 0 && `Some tasks are unscored in ${listed(unscored, 3)}.`,
  ]);
}
