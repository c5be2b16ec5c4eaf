import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import * as shipped from '../../agents/shipped.ts';
import { builtInAgent } from '../../agents/builtin/agent.ts';
import { projectSum } from '../../fixtures/runner/forecast/outlook.ts';
import { ego2webJudgeWith, keyPointsJudge } from '../../judge/ego2web.ts';
import { JUDGE_NAMES } from '../../judge/named.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { estimateCost, type Workload } from '../../models/forecast/estimate.ts';
import { capWarning, describeEstimate } from '../../reporters/text/estimate.ts';
import { rangeOf } from '../../util/estimate.ts';
import { useEnv } from './support.ts';

const { gemini, openai, anthropic } = DEFAULT_MODELS;

/** The official dataset: 500 tasks on 310 videos of three minutes. */
function official(model: string, perception: string): Workload {
  return {
    steps: [8, 20],
    videoSeconds: 180,
    agent: { name: 'built-in', model, attempts: 500, perception, keyframes: 16 },
    captions: perception === 'captions' ? { model, acceptsVideo: model === gemini, videos: 310 } : undefined,
    judge: { name: 'ego2web', model, episodes: 500 },
  };
}

beforeEach(() => {
  useEnv({});
  vi.useFakeTimers({ now: new Date('2026-12-25'), toFake: ['Date'] });
});
afterEach(() => void vi.useRealTimers());

test('counts the requests of a 15-step task, and prices a simple workload as worked out by hand', () => {
  // 16 for the agent; key points, 16 screenshots and a verdict for the judge.
  const requests = rangeOf(estimateCost({ ...official(gemini, 'video'), steps: [15, 15] }), 'requests');
  expect(requests[1]).toBe(500 * (16 + 18));
  const [agent, judge] = estimateCost({
    agent: { name: 'built-in', model: 'local/x', attempts: 10, perception: 'keyframes', keyframes: 2 },
    judge: { name: 'outcome-only', model: 'local/x', episodes: 10 },
    steps: [3, 3],
    prices: { 'local/*': { input: 100, cachedInput: 10, output: 1000 } },
  });
  expect([agent!.requests, judge!.requests]).toEqual([
    [40, 40],
    [10, 10],
  ]);
  // The prompt and the frames are paid in full once, and read from the cache three times.
  expect(agent!.usd![0]).toBeCloseTo(10 * ((4 * 1700 + 1660) * 100e-6 + 3 * 1660 * 10e-6 + 4 * 160 * 1000e-6));
  expect(judge!.usd![0]).toBeCloseTo(10 * (2500 * 100e-6 + 400 * 1000e-6));
});

test('every shipped agent and judge that calls a model is in the table', () => {
  const { agent, judge, steps } = official(gemini, 'video');
  const agents = [builtInAgent(), ...Object.values(shipped)].filter(({ usesModel }) => usesModel !== false);
  const made = [ego2webJudgeWith({ screenshots: 3, frames: 2 }), keyPointsJudge(['Done.'])];
  const judges = [...JUDGE_NAMES.filter((name) => name !== 'goal'), ...made.map(({ name }) => name)];
  const isUnpriced = (work: Partial<Workload>) => !estimateCost({ steps, ...work })[0]!.usd;
  expect(agents.filter(({ name }) => isUnpriced({ agent: { ...agent!, name } }))).toEqual([]);
  expect(judges.filter((name) => isUnpriced({ judge: { ...judge!, name } }))).toEqual([]);
});

test('what is unknown never reads as free, and what is free does', () => {
  const local = official('local/', 'keyframes');
  expect(describeEstimate(estimateCost(local))).toMatch(/^an unknown cost, in [\d,]+ to [\d,]+ requests$/);
  const prices = { 'local/*': { input: 0, output: 0 } };
  expect(describeEstimate(estimateCost({ ...local, prices }))).toMatch(/^\$0, in /);
  const { agent, judge } = official(gemini, 'video');
  expect(describeEstimate(estimateCost({ ...local, judge }))).toMatch(/^\$[\d.]+ to .* plus the cost of local\/$/);
  const own = { ...local, agent: { ...agent!, name: 'mine' }, judge: { ...judge!, name: 'strict' } };
  expect(describeEstimate(estimateCost({ ...own, judge }))).toMatch(/^\$[\d.]+ to .* plus your agent's calls$/);
  expect(describeEstimate(estimateCost(own))).toBe("unknown for your agent's calls and your judge's calls");
});

test("flex halves only the judge's and the captions' cost, where a provider has it; a task's cap bounds the agent", () => {
  const costs = (workload: Workload) => estimateCost(workload).map(({ usd }) => usd![1]);
  const [agent, captions, judge] = costs(official(openai, 'captions'));
  expect(costs({ ...official(openai, 'captions'), tier: 'flex' })).toEqual([agent, captions! / 2, judge! / 2]);
  expect(costs({ ...official(anthropic, 'captions'), tier: 'flex' })).toEqual(costs(official(anthropic, 'captions')));
  const { agent: usual, steps, videoSeconds } = official(gemini, 'video');
  const agentCost = (change: object) => costs({ steps, videoSeconds, agent: { ...usual!, ...change } })[0]!;
  expect(agentCost({ maxTaskUsd: 0.05 })).toBe(500 * 0.05);
  for (const dearer of [{ effort: 'high' }, { videoResolution: 'high' }] as const) {
    expect(agentCost(dearer)).toBeGreaterThan(agentCost({}));
  }
});

test('warns of a cap that is below the estimate', () => {
  const warning = (maxUsd: number, spent = 0) =>
    capWarning(rangeOf(estimateCost(official(gemini, 'video')), 'usd'), { tasks: 500, maxUsd, spent });
  expect(warning(20)).toMatch(/will stop the run after about \d+ to \d+ of these 500 tasks\. EGO2WEB_MAX_USD=1\d\d /);
  expect(warning(100)).toContain('may stop the run');
  expect(warning(300, 290)).toContain('with $290.00 spent, will stop');
  expect(warning(150)).toBeUndefined();
  // Google's price doubles on this day, and the warning follows it.
  vi.setSystemTime(new Date('2027-01-01'));
  expect(warning(150)).toContain('may stop the run');
  expect(warning(300)).toBeUndefined();
});

test('a projection from a few skewed costs holds the true sum about nine times in ten', () => {
  const steps = fc.sample(fc.noBias(fc.integer({ min: 2, max: 40 })), { seed: 1, numRuns: 40_000 });
  for (const seen of [3, 10, 30]) {
    const runs = Array.from({ length: 200 }, (_, run) => steps.slice(run * 200, run * 200 + 200).map((n) => n ** 1.3));
    const held = runs.filter((costs) => {
      const [low, high] = projectSum(costs.slice(0, seen), 200 - seen);
      const rest = costs.slice(seen).reduce((sum, cost) => sum + cost);
      return low <= rest && rest <= high;
    });
    expect(held.length / 200).toBeGreaterThan(0.85);
    expect(held.length / 200).toBeLessThan(0.995);
  }
});
