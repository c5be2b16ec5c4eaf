import { failureIn, HttpFailure, providerFetch } from './http.ts';
import type { ModelRequest } from '../model.ts';

/** Google aims to answer a flex call within 15 minutes, and OpenAI advises the same timeout. */
export const FLEX_TIMEOUT_SECONDS = 900;
const MOST_TURNED_AWAY = 3;
const TICK_MS = 30_000;
const NO_CAPACITY = /resource.unavailable|capacity|flex/i;

export const fetchFor = (tier: ModelRequest['tier']): typeof providerFetch =>
  tier === 'flex' ? (input, init) => providerFetch(input, init, FLEX_TIMEOUT_SECONDS) : providerFetch;

/** The tries of one call. They go at the flex tier until that has proved to have no room, and then at the usual one. */
export class FlexTries {
  #turnedAway = 0;

  async send<R extends ModelRequest, T>(request: R, send: (request: R) => Promise<T>): Promise<T> {
    if (!request.tier || this.#turnedAway >= MOST_TURNED_AWAY) return send({ ...request, tier: undefined });
    // The wait is reported while it goes on. Otherwise the test's own timeout could end it.
    const ticker = setInterval(() => request.onWait?.(TICK_MS, true), TICK_MS);
    try {
      return await send(request);
    } catch (error) {
      const failure = failureIn(error);
      if (failure instanceof HttpFailure) {
        if (failure.status >= 500 || failure.status === 408 || NO_CAPACITY.test(failure.body)) this.#turnedAway++;
      } else if (failure?.kind === 'late') this.#turnedAway = MOST_TURNED_AWAY;
      else if (failure?.kind === 'dropped') this.#turnedAway++;
      throw error;
    } finally {
      clearInterval(ticker);
    }
  }
}
