import { dollars, integer, listed } from '../format.ts';

type Range = [number, number];

/** What `estimateCost` gives. */
interface Estimate {
  requests: Range;
  usd: Range;
  lines: { purpose: string; model: string; requests?: Range; usd?: Range }[];
}

/** An estimate has two digits' worth of meaning. */
const rough = (value: number): number => Number(value.toPrecision(2));

const span = (texts: string[]): string => [...new Set(texts)].join(' to ');

export const roughDollars = (usd: number): string =>
  usd >= 10 || usd === 0 ? `$${integer(rough(usd))}` : usd >= 0.01 ? `$${rough(usd).toFixed(2)}` : dollars(usd);

export const dollarRange = (range: Range): string => span(range.map(roughDollars));

export const countRange = (range: Range): string =>
  span(range.map((count) => integer(count < 100 ? count : rough(count))));

const PURPOSE_NAMES: Record<string, string> = { video: 'captions' };
export const purposeName = (purpose: string): string => PURPOSE_NAMES[purpose] ?? purpose;

/** Such as `$40 to $150, in 8,300 to 22,000 requests`. What is left out never reads as free. */
export function describeEstimate({ requests, usd, lines }: Estimate): string {
  const unforeseen = [...new Set(lines.flatMap((line) => (line.requests ? [] : [`your ${line.purpose}'s calls`])))];
  if (lines.every((line) => !line.requests)) return `unknown for ${listed(unforeseen)}`;
  const unpriced = [...new Set(lines.flatMap((line) => (line.requests && !line.usd ? [line.model] : [])))];
  const cost = lines.some((line) => line.usd) ? dollarRange(usd) : 'an unknown cost';
  const rest = [...unforeseen, ...(cost.startsWith('$') ? unpriced.map((model) => `the cost of ${model}`) : [])];
  const count = countRange(requests);
  return `${cost}, in ${count} request${count === '1' ? '' : 's'}${rest.length > 0 ? `, plus ${listed(rest)}` : ''}`;
}
