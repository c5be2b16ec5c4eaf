import type { UsageTotal } from '../../data/run/ledger.ts';
import type { Cost } from '../summary/cost.ts';
import { clock, decimal, dollars, integer, listed, NONE, plural } from '../format.ts';
import { ranked, type Summary } from '../summary/summary.ts';
import { tableOf, type Column, type Table } from './table.ts';

export const isFree = ({ calls, cutOffCalls }: UsageTotal): boolean => calls + cutOffCalls === 0;

const USAGE: Column<{ usage: UsageTotal }>[] = [
  ['Calls', ({ usage }) => integer(usage.calls)],
  ['Tokens in', ({ usage }) => integer(usage.inputTokens)],
  ['Cached', ({ usage }) => integer(usage.cachedInputTokens)],
  ['Tokens out', ({ usage }) => integer(usage.outputTokens)],
  ['Cost', ({ usage }) => dollars(usage.usd)],
];

function costNotes({ unpricedCalls, cutOffCalls, knownUsd }: UsageTotal): string[] {
  return [
    unpricedCalls > 0 &&
      `No price is known for ${plural(unpricedCalls, 'call')}; the rest cost ${dollars(knownUsd)}. EGO2WEB_PRICES sets prices for later calls.`,
    cutOffCalls > 0 &&
      `Not counted: ${plural(cutOffCalls, 'call')} cut off before an answer, which the provider may still bill.`,
  ].filter((note) => note !== false);
}

const parts = ({ split }: Cost): [purpose: string, usage: UsageTotal][] => Object.entries(split);

export function attemptCostTable(cost: Cost): Table {
  const lines = [...parts(cost).map(([name, usage]) => ({ name, usage })), { name: 'Total', usage: cost }];
  return tableOf('Tokens and cost', lines, [['', ({ name }) => name], ...USAGE], costNotes(cost));
}

export function costTables(summary: Summary): Table[] {
  if (isFree(summary.cost)) return [];
  const agents = ranked(summary).filter(([, { cost }]) => !isFree(cost));
  const lines = agents.flatMap(([name, { cost, total, missing }]) => [
    { name, usage: cost as UsageTotal, started: total - missing },
    ...parts(cost).map(([purpose, usage]) => ({ name: `  ${purpose}`, usage, started: total - missing })),
  ]);
  const isAllOneAgent = agents.length === 1 && lines[0]?.usage.calls === summary.cost.calls;
  if (!isAllOneAgent) lines.push({ name: 'Total', usage: summary.cost, started: 0 });
  const perTask: Column<(typeof lines)[number]> = [
    'Per task',
    ({ usage: { usd }, started }) => (started === 0 ? NONE : dollars(usd === null ? null : usd / started)),
  ];
  const unmetered = ranked(summary).flatMap(([name, { cost }]) => (cost.split.agent ? [] : name));
  const notes = costNotes(summary.cost);
  if (unmetered.length > 0) notes.push(`No call by the agent itself is on record for ${listed(unmetered)}.`);
  return [tableOf('Tokens and cost', lines, [['Agent', ({ name }) => name], ...USAGE, perTask], notes)];
}

export function effortTable(summary: Summary): Table {
  const note = isFree(summary.cost) ? ['No model call is on record, so there is no cost to show.'] : [];
  return tableOf(
    'Steps and time for each episode',
    ranked(summary),
    [
      ['Agent', ([name]) => name],
      ['Mean steps', ([, { meanSteps }]) => decimal(meanSteps, 1)],
      ['Mean time', ([, { meanSeconds }]) => (meanSeconds === null ? NONE : clock(meanSeconds))],
      ['Ended by a limit', ([, { endedByLimit }]) => endedByLimit],
    ],
    note,
  );
}
