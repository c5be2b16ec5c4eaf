import type { Usage } from '../../../models/model.ts';

export const PURPOSES = ['agent', 'video cache', 'captions', 'judge'] as const;

/** One request as the loopback provider counted it. */
export interface Request extends Usage {
  purpose: (typeof PURPOSES)[number];
  api: keyof typeof PRICES;
  effort?: string;
  tier?: string;
  storedSeconds?: number;
}

/** Dollars per million tokens of the three default models in December 2026, fixed so that the ratios are too. */
export const PRICES = {
  gemini: { input: 0.75, cacheWrite: 0.75, cachedInput: 0.075, output: 3.75 },
  openai: { input: 2, cacheWrite: 2.5, cachedInput: 0.1, output: 10 },
  anthropic: { input: 2, cacheWrite: 2.5, cachedInput: 0.1, output: 10 },
};
const STORAGE_PER_HOUR = 0.5;

/** Guesses, in tokens a call. The ratio follows one public measurement on Gemini 3.7 Flash: 370 against 160. */
export const THINKING = { usual: 350, low: 150 };

/** Written apart from the product's own pricing, so that each checks the other. */
export function dollarsByKind(requests: Request[]) {
  const dollars = { input: 0, 'cache writes': 0, 'cache reads': 0, output: 0, storage: 0 };
  for (const {
    api,
    tier,
    storedSeconds = 0,
    inputTokens,
    cachedInputTokens,
    cacheWriteTokens,
    outputTokens,
  } of requests) {
    const [price, scale] = [PRICES[api], (tier === 'flex' ? 0.5 : 1) / 1e6];
    dollars.input += (inputTokens - cachedInputTokens - cacheWriteTokens) * price.input * scale;
    dollars['cache writes'] += cacheWriteTokens * price.cacheWrite * scale;
    dollars['cache reads'] += cachedInputTokens * price.cachedInput * scale;
    dollars.output += outputTokens * price.output * scale;
    dollars.storage += ((inputTokens * storedSeconds) / 3600) * STORAGE_PER_HOUR * scale;
  }
  return dollars;
}

export const dollarsOf = (requests: Request[]) => Object.values(dollarsByKind(requests)).reduce((a, b) => a + b);

export const withoutFlex = (requests: Request[]) => requests.map((request) => ({ ...request, tier: undefined }));

/** As if low effort saved no thinking at all. */
export const withUsualThinking = (requests: Request[]) =>
  requests.map((request) => ({
    ...request,
    outputTokens: request.outputTokens + (request.effort === 'low' ? THINKING.usual - THINKING.low : 0),
  }));
