import type { UsageTotal } from '../../data/run/ledger.ts';
import { isUnseen, type Cost } from '../summary/cost.ts';
import { clock, decimal, dollars, integer, listed, NONE, plural } from '../format.ts';
import { ranked, type AgentSummary, type Summary } from '../summary/summary.ts';
import { tableOf, type Column, type Table } from './table.ts';

export const isFree = ({ calls, cutOffCalls, usd }: UsageTotal): boolean => calls + cutOffCalls === 0 && usd !== null;

type UsageLine = UsageTotal & { name: string };

const USAGE: Column<UsageLine>[] = [
  ['Calls', ({ calls }) => integer(calls)],
  ['Tokens in', ({ inputTokens }) => integer(inputTokens)],
  ['Cached', ({ cachedInputTokens }) => integer(cachedInputTokens)],
  ['Tokens out', ({ outputTokens }) => integer(outputTokens)],
  ['Cost', ({ usd }) => dollars(usd)],
];

export const costNotes = ({ unpricedCalls, cutOffCalls, knownUsd, usd }: UsageTotal): (string | false)[] => [
  usd === null &&
    unpricedCalls === 0 &&
    `The agent's own model calls were not seen${knownUsd > 0 ? `; the rest cost ${dollars(knownUsd)}` : ''}.`,
  unpricedCalls > 0 &&
    `No price is known for ${plural(unpricedCalls, 'call')}; the rest cost ${dollars(knownUsd)}. EGO2WEB_PRICES sets prices for later calls.`,
  cutOffCalls > 0 &&
    `Not counted: ${plural(cutOffCalls, 'call')} cut off before an answer, which the provider may still bill.`,
];

const byPurpose = ({ split }: Cost, indent = ''): UsageLine[] =>
  Object.entries(split).map(([purpose, usage]) => ({ ...usage, name: indent + purpose }));

export function attemptCostTable(cost: Cost): Table {
  const lines = [...byPurpose(cost), { ...cost, name: 'Total' }];
  return tableOf('Tokens and cost', lines, [['', ({ name }) => name], ...USAGE], costNotes(cost));
}

export function costTable(summary: Summary): Table {
  const agents = ranked(summary).filter(([, { cost }]) => !isFree(cost));
  const lines = agents.flatMap(([name, { cost, total, missing }]) =>
    [{ ...cost, name }, ...byPurpose(cost, '  ')].map((line: UsageLine) => ({ ...line, started: total - missing })),
  );
  const isAllOneAgent = agents.length === 1 && lines[0]?.calls === summary.cost.calls;
  if (!isAllOneAgent) lines.push({ ...summary.cost, name: 'Total', started: 0 });
  const perTask: Column<(typeof lines)[number]> = [
    'Per task',
    ({ usd, started }) => (started === 0 ? NONE : dollars(usd === null ? null : usd / started)),
  ];
  const unmetered = ranked(summary).flatMap(([name, { cost }]) => (cost.split.agent?.calls ? [] : name));
  const notes = costNotes(summary.cost);
  if (unmetered.length > 0) notes.push(`No call by the agent itself is on record for ${listed(unmetered)}.`);
  if (agents.some(([, { cost }]) => isUnseen(cost.split.agent))) {
    notes.push('Send such calls through the gateway, or give an agent that calls no model `usesModel: false`.');
  }
  return tableOf('Tokens and cost', lines, [['Agent', ({ name }) => name], ...USAGE, perTask], notes);
}

const EFFORT: Column<[string, AgentSummary]>[] = [
  ['Agent', ([name]) => name],
  ['Mean steps', ([, { meanSteps }]) => decimal(meanSteps, 1)],
  ['Mean time', ([, { meanSeconds }]) => (meanSeconds === null ? NONE : clock(meanSeconds))],
  ['Ended by a limit', ([, { endedByLimit }]) => endedByLimit],
];

export function effortTable(summary: Summary): Table {
  const note = isFree(summary.cost) && 'No model call is on record, so there is no cost to show.';
  const agents = ranked(summary).filter(([, { meanSteps }]) => meanSteps !== null);
  return tableOf('Steps and time for each episode', agents, EFFORT, [note]);
}
