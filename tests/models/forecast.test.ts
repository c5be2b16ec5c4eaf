import fc from 'fast-check';
import { beforeEach, expect, test, vi } from 'vitest';
import { capWarning, cheaperSetups, priceChange, quotaWarnings } from '../../fixtures/runner/forecast/advice.ts';
import { DEFAULT_MODELS } from '../../models/defaults.ts';
import { estimateCost, projectSum, type Job } from '../../models/forecast/estimate.ts';
import { describeEstimate } from '../../reporters/text/estimate.ts';
import { useEnv } from './support.ts';

const { gemini, openai, anthropic } = DEFAULT_MODELS;
const DECEMBER = new Date('2026-12-25');

/** The official dataset: 500 tasks on 310 videos of three minutes. */
function official(model: string, perception: string): Job {
  const acceptsVideo = model === gemini;
  const captions = { model, acceptsVideo, videoSeconds: Array<number>(310).fill(180) };
  return {
    at: DECEMBER,
    agent: { name: 'built-in', model, attempts: 500, perception, keyframes: 16, videoSeconds: 180 },
    captions: perception === 'captions' ? captions : undefined,
    judge: { name: 'ego2web', model, episodes: 500, clueSeconds: 20, acceptsVideo },
  };
}

beforeEach(() => useEnv({}));

test('counts the requests of a 15-step task, and prices a simple job as worked out by hand', () => {
  // 16 for the agent and one for its cache; key points, 16 screenshots and a verdict for the judge.
  expect(estimateCost({ ...official(gemini, 'video'), steps: [15, 15] }).requests[1]).toBe(500 * (17 + 18));
  const judge = { name: 'outcome-only', model: 'local/x', episodes: 10 };
  const { usd, requests } = estimateCost({ judge, steps: [0, 0], prices: { 'local/*': { input: 100, output: 1000 } } });
  expect(requests).toEqual([10, 10]);
  expect(usd[0]).toBeCloseTo(10 * (2180 * 100e-6 + 400 * 1000e-6));
});

test('what is unknown never reads as free, and what is free does', () => {
  const local = official('local/', 'keyframes');
  expect(describeEstimate(estimateCost(local))).toMatch(/^an unknown cost, in [\d,]+ to [\d,]+ requests$/);
  const prices = { 'local/*': { input: 0, output: 0 } };
  expect(describeEstimate(estimateCost({ ...local, prices }))).toMatch(/^\$0, in /);
  const { agent, judge } = official(gemini, 'video');
  expect(describeEstimate(estimateCost({ ...local, judge }))).toMatch(/^\$[\d.]+ to .* plus the cost of local\/$/);
  const own = { agent: { ...agent!, name: 'mine' }, judge: { ...judge!, name: 'strict' } };
  expect(describeEstimate(estimateCost({ ...own, judge }))).toMatch(/^\$[\d.]+ to .* plus your agent's calls$/);
  expect(describeEstimate(estimateCost(own))).toBe("unknown for your agent's calls and your judge's calls");
});

test("flex halves only the judge's and the captions' cost, where a provider has it; a task's cap bounds the agent", () => {
  const costs = (job: Job) => estimateCost(job).lines.map(({ usd }) => usd![1]);
  const [agent, captions, judge] = costs(official(openai, 'captions'));
  expect(costs({ ...official(openai, 'captions'), tier: 'flex' })).toEqual([agent, captions! / 2, judge! / 2]);
  expect(costs({ ...official(anthropic, 'captions'), tier: 'flex' })).toEqual(costs(official(anthropic, 'captions')));
  const { agent: usual } = official(gemini, 'video');
  expect(costs({ at: DECEMBER, agent: { ...usual!, maxTaskUsd: 0.05 } })[0]).toBeLessThan(500 * 0.06);
  for (const dearer of [{ effort: 'high' }, { videoResolution: 'high' }] as const) {
    expect(costs({ agent: { ...usual!, ...dearer } })[0]).toBeGreaterThan(costs({ agent: usual })[0]!);
  }
});

test('warns of the cap, the daily quota over all shards, and the change of price', () => {
  const job = official(gemini, 'video');
  const estimate = estimateCost(job);
  const warning = (maxUsd: number, spent = 0) => capWarning(estimate, { tasks: 500, maxUsd, spent }).join();
  expect(warning(20)).toMatch(/will stop the run after about \d+ to \d+ of these 500 tasks\. EGO2WEB_MAX_USD=1\d\d /);
  expect(warning(100)).toContain('may stop the run');
  // The README's cap, at the doubled price too.
  expect(
    capWarning(estimateCost({ ...job, at: new Date('2027-01-01') }), { tasks: 500, maxUsd: 300, spent: 0 }),
  ).toEqual([]);
  expect(warning(300, 290)).toContain('with $290.00 spent, will stop');
  const tenth = estimateCost({ judge: { ...job.judge!, episodes: 50 } });
  expect(quotaWarnings(tenth, 1)).toEqual([]);
  expect(quotaWarnings(tenth, 10).join()).toMatch(/from all shards.*10,000/);
  const changeSeenOn = (now: string) => {
    vi.useFakeTimers({ now: new Date(now), toFake: ['Date'] });
    const lines = priceChange([job], (at) => estimateCost({ ...job, at }));
    vi.useRealTimers();
    return lines.join();
  };
  expect(changeSeenOn('2026-12-25')).toMatch(/^Prices change on 2027-01-01\. From then it is \$\d+ to \$2\d\d\.$/);
  expect(changeSeenOn('2027-01-02')).toBe('');
});

test('offers only the set-ups that the keys allow, and to a run that has begun only what keeps its set-up', () => {
  const offered = (hasBegun: boolean, job = official(anthropic, 'captions')) =>
    cheaperSetups([job], hasBegun).map((line) => line.split(' ')[0]);
  vi.stubEnv('ANTHROPIC_API_KEY', 'key');
  expect(offered(false).join()).not.toMatch(/gemini|openai|flex/);
  vi.stubEnv('GEMINI_API_KEY', 'key');
  expect(offered(false)).toEqual(
    expect.arrayContaining([`EGO2WEB_CAPTION_MODEL=${gemini}`, `EGO2WEB_JUDGE=${gemini}`]),
  );
  expect(offered(true, official(openai, 'keyframes'))).toEqual(['EGO2WEB_TIER=flex']);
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
