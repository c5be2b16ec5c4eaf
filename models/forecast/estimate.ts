import { NO_USAGE, type ModelOptions } from '../model.ts';
import { billedCost, costOf, type Prices } from '../prices.ts';
import { attemptCalls, captionCalls, judgeCalls, scenarios } from './workload.ts';
import type { AgentWork, Calls, CaptionWork, JudgeWork, Range, Scenario } from './workload.ts';

export type { Range };

/** The steps of a task on live sites. */
export const USUAL_STEPS: Range = [8, 20];

/** Work that is yet to be paid for. */
export interface Job {
  agent?: AgentWork;
  captions?: CaptionWork;
  judge?: JudgeWork;
  /** In each episode. Default: `USUAL_STEPS`. */
  steps?: Range;
  /** For the judge's and the captions' calls. */
  tier?: ModelOptions['tier'];
  prices?: Prices;
  /** The day whose prices count. Default: today. */
  at?: Date;
}

/** What one model is asked to do for one purpose. */
export interface CostLine {
  purpose: string;
  model: string;
  /** Absent for an agent or a judge that we do not ship, whose calls cannot be foreseen. */
  requests?: Range;
  /** Also absent where the price is unknown. */
  usd?: Range;
}

/** The totals leave out what is absent from the lines. */
export interface Estimate {
  requests: Range;
  usd: Range;
  lines: CostLine[];
}

const total = (values: number[]): number => values.reduce((sum, value) => sum + value, 0);

export const sumOfRanges = (ranges: (Range | undefined)[]): Range => [
  total(ranges.map((range) => range?.[0] ?? 0)),
  total(ranges.map((range) => range?.[1] ?? 0)),
];

export function estimateOf(lines: CostLine[]): Estimate {
  return {
    requests: sumOfRanges(lines.map((line) => line.requests)),
    usd: sumOfRanges(lines.map(({ usd }) => usd)),
    lines,
  };
}

interface Part {
  purpose: string;
  model: string;
  callsIn: (scenario: Scenario) => Calls[] | undefined;
  times?: number;
  /** The calls stop once they have cost this much. */
  capUsd?: number;
}

function lineOf({ purpose, model, callsIn, times = 1, capUsd = Infinity }: Part, job: Job): CostLine {
  const { prices, at } = job;
  const tier = purpose !== 'agent' && /^(gemini|openai)\//.test(model) ? job.tier : undefined;
  const [low, high] = scenarios(job.steps ?? USUAL_STEPS).map((scenario) => {
    const [calls, spent] = [callsIn(scenario), { requests: 0, usd: 0 }];
    for (const { count, ...billed } of calls ?? []) {
      if (spent.usd >= capUsd) break;
      spent.requests += count;
      spent.usd += count * (billedCost(model, { ...billed, tier }, prices, at) ?? 0);
    }
    return calls && spent;
  });
  if (!low || !high) return { purpose, model };
  // Under a cap, more expensive calls mean fewer calls, so the two ends can change places.
  const rangeOf = (a: number, b: number): Range => [times * Math.min(a, b), times * Math.max(a, b)];
  const usd = costOf(model, NO_USAGE, { prices }) === null ? undefined : rangeOf(low.usd, high.usd);
  return { purpose, model, requests: rangeOf(low.requests, high.requests), usd };
}

/** What a job will cost, from the assumed size of its requests. It reads no file and calls no model. */
export function estimateCost(job: Job): Estimate {
  const { agent, captions, judge } = job;
  const parts: Part[] = [];
  if (agent?.attempts) {
    const { model, attempts: times, maxTaskUsd: capUsd } = agent;
    parts.push({ purpose: 'agent', model, times, capUsd, callsIn: (each) => attemptCalls(agent, each) });
  }
  if (captions?.videoSeconds.length) {
    parts.push({ purpose: 'video', model: captions.model, callsIn: (each) => captionCalls(captions, each) });
  }
  if (judge?.episodes) parts.push({ purpose: 'judge', model: judge.model, callsIn: (each) => judgeCalls(judge, each) });
  return estimateOf(parts.map((part) => lineOf(part, job)));
}

/** The sum of `count` more values like `seen`: about a 95% prediction interval, which narrows as more are seen. */
export function projectSum(seen: number[], count: number): Range {
  const mean = total(seen) / seen.length;
  const spread = Math.sqrt(total(seen.map((value) => (value - mean) ** 2)) / Math.max(1, seen.length - 1));
  // Close to Student's t, from three values on.
  const t = 1.96 + 2.4 / (seen.length - 1) + 4.6 / (seen.length - 1) ** 2;
  const margin = t * spread * Math.sqrt(count + count ** 2 / seen.length);
  return [Math.max(count * mean - margin, (count * Math.min(...seen)) / 2), count * mean + margin];
}
