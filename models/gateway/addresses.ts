import { awakeNow } from '../../util/awakeClock.ts';
import { LATE, within } from '../../util/timeouts.ts';

/** Where an agent's own client finds each provider. The key is good for one task, and at no other address. */
export type Gateway = Record<'openai' | 'anthropic' | 'gemini', { baseURL: string; apiKey: string }>;

/** The variables that the official SDKs read. No real key is left for a client to prefer. */
export function variablesOf({ openai, anthropic, gemini }: Gateway): Record<string, string | undefined> {
  return {
    OPENAI_BASE_URL: openai.baseURL,
    OPENAI_API_KEY: openai.apiKey,
    ANTHROPIC_BASE_URL: anthropic.baseURL,
    ANTHROPIC_API_KEY: anthropic.apiKey,
    ANTHROPIC_AUTH_TOKEN: undefined,
    GOOGLE_GEMINI_BASE_URL: gemini.baseURL,
    GEMINI_API_KEY: gemini.apiKey,
    GOOGLE_API_KEY: process.env.GOOGLE_API_KEY && gemini.apiKey,
  };
}

const activity = new WeakMap<Gateway, { calls: number; lastAt: number }>();

export async function noteActivity(gateway: Gateway, call: Promise<void>): Promise<void> {
  const state = activity.get(gateway) ?? { calls: 0, lastAt: 0 };
  activity.set(gateway, state);
  state.calls++;
  await call.finally(() => Object.assign(state, { calls: state.calls - 1, lastAt: awakeNow() }));
}

/** Like `within`, but the wait starts again after each call through the gateway. A program in a call has not hung. */
export async function withinSilence<T>(ms: number, work: Promise<T>, gateway?: Gateway): Promise<T | typeof LATE> {
  for (let left = ms; left > 0;) {
    const result = await within(left, work);
    if (result !== LATE) return result;
    const { calls = 0, lastAt = 0 } = (gateway && activity.get(gateway)) ?? {};
    left = calls > 0 ? ms : lastAt + ms - awakeNow();
  }
  return LATE;
}
