import { rangeOf, type CostLine, type Range } from '../../util/estimate.ts';
import { distinct, dollars, integer, listed, plural } from '../format.ts';

/** An estimate has two digits' worth of meaning. */
const rough = (value: number): number => Number(value.toPrecision(2));

const span = (texts: string[]): string => distinct(texts).join(' to ');

export const roughDollars = (usd: number): string =>
  usd >= 10 || usd === 0 ? `$${integer(rough(usd))}` : usd >= 0.01 ? `$${rough(usd).toFixed(2)}` : dollars(usd);

export const dollarRange = (range: Range): string => span(range.map(roughDollars));

export const countRange = (range: Range): string =>
  span(range.map((count) => integer(count < 100 ? count : rough(count))));

/** Such as `$40 to $150, in 8,300 to 22,000 requests`. What is left out never reads as free. */
export function describeEstimate(lines: CostLine[]): string {
  const unforeseen = distinct(lines.flatMap((line) => (line.requests ? [] : `your ${line.purpose}'s calls`)));
  if (lines.every((line) => !line.requests)) return `unknown for ${listed(unforeseen)}`;
  const unpriced = distinct(lines.flatMap((line) => (line.requests && !line.usd ? line.model : [])));
  const cost = lines.some((line) => line.usd) ? dollarRange(rangeOf(lines, 'usd')) : 'an unknown cost';
  const rest = [...unforeseen, ...(cost.startsWith('$') ? unpriced.map((model) => `the cost of ${model}`) : [])];
  const count = countRange(rangeOf(lines, 'requests'));
  return `${cost}, in ${count} request${count === '1' ? '' : 's'}${rest.length > 0 ? `, plus ${listed(rest)}` : ''}`;
}

/** Says how far a run's cap reaches, if that is short of the estimate. */
export function capWarning(usd: Range, run: { tasks: number; maxUsd: number; spent: number }): string | undefined {
  const { tasks, maxUsd, spent } = run;
  const left = Math.max(0, maxUsd - spent);
  if (usd[1] <= left) return undefined;
  const tasksAt = (cost: number): number => Math.floor(tasks * Math.min(1, left / cost || 0));
  const reach =
    usd[0] > left
      ? `will stop the run after about ${countRange([tasksAt(usd[1]), tasksAt(usd[0])])}`
      : `may stop the run after as few as ${integer(tasksAt(usd[1]))}`;
  return (
    `The cap of ${dollars(maxUsd)}${spent > 0 ? `, with ${dollars(spent)} spent,` : ''} ${reach} of these ` +
    `${plural(tasks, 'task')}. EGO2WEB_MAX_USD=${Math.ceil(spent + usd[1])} covers the estimate.`
  );
}
