import { z } from 'zod';
import type { Remember } from '../../util/cache.ts';
import { accountOf, type Connection } from '../connection.ts';
import { FatalModelError } from '../errors.ts';
import type { ModelReply, ModelRequest } from '../model.ts';
import { diagnose } from './diagnose.ts';
import { errorBodyIn, failureIn, HttpFailure, providerFetch } from './http.ts';

/** A request as an SDK file gets it. `cacheControl` says that we may tell OpenAI what to cache. */
export type SentRequest = ModelRequest & { cacheControl?: boolean };

/** The optional parts of a request, and the words that name each in a provider's error. */
const EXTRAS = {
  tier: /tier|flex/i,
  effort: /effort|thinking|reasoning/i,
  videoResolution: /resolution/i,
  cacheControl: /prompt_cache/i,
};
type Extra = keyof typeof EXTRAS;

const REJECTIONS = [400, 403, 404, 422, 501];
/** An error message that may be about any of them. */
const VAGUE =
  /invalid argument|unknown (name|field|param)|unrecogni[sz]ed|unsupported|not supported|extra (input|field)/i;

/** Whether each extra is known to be rejected. */
const rejected = new Map<string, Promise<boolean>>();

/** The extras that may have caused this failure. */
function suspectsIn(error: unknown, sent: Extra[], connection: Connection): Extra[] {
  const body = errorBodyIn(error, REJECTIONS) ?? '';
  const named = sent.filter((extra) => EXTRAS[extra].test(body));
  if (named.length > 0) return named;
  return VAGUE.test(body) && !(diagnose(error, connection).error instanceof FatalModelError) ? sent : [];
}

/** Workers share what a model has rejected today, since Playwright replaces one after each failure. */
async function isRejected(key: string, remember?: Remember): Promise<boolean> {
  const known = rejected.get(key) ?? remember?.(key, z.boolean(), async () => false).catch(() => false);
  if (known) rejected.set(key, known);
  return known ?? false;
}

async function noteRejected(key: string, warning: string, remember?: Remember): Promise<void> {
  const earlier = isRejected(key, remember);
  rejected.set(key, Promise.resolve(true));
  if (await earlier) return;
  console.warn(warning);
  // The reply is paid for, and must not be lost to a failure to store this.
  await remember?.(key, z.literal(true), async () => true as const).catch(() => {});
}

/** Sends the request, and again without whatever extra the provider rejects. Only a success proves which it was. */
export async function withoutRejectedExtras(
  connection: Connection,
  request: SentRequest,
  remember: Remember | undefined,
  send: (request: SentRequest) => Promise<ModelReply>,
): Promise<ModelReply> {
  const day = new Date().toISOString().slice(0, 10);
  const keyOf = (extra: Extra): string =>
    ['rejected', accountOf(connection), connection.id, extra, request[extra], day].join(' ');
  const wanted = (Object.keys(EXTRAS) as Extra[]).filter((extra) => request[extra]);
  const dropped: Extra[] = [];
  for (const extra of wanted) if (await isRejected(keyOf(extra), remember)) dropped.push(extra);
  for (;;) {
    try {
      const reply = await send({ ...request, ...Object.fromEntries(dropped.map((extra) => [extra, undefined])) });
      for (const extra of dropped) {
        const what = extra === 'cacheControl' ? 'cache options' : `${extra} "${request[extra]}"`;
        const warning = `${connection.id} rejected the ${what}, so today's calls go without.`;
        await noteRejected(keyOf(extra), warning, remember);
      }
      const ignored = dropped.filter((extra) => extra === 'effort' || extra === 'videoResolution');
      return ignored.length > 0 ? { ...reply, ignored } : reply;
    } catch (error) {
      const sent = wanted.filter((extra) => !dropped.includes(extra));
      const suspects = suspectsIn(error, sent, connection);
      if (suspects.length === 0) throw error;
      dropped.push(...suspects);
    }
  }
}

/** Google aims to answer a flex call within 15 minutes, and OpenAI advises the same timeout. */
export const FLEX_TIMEOUT_SECONDS = 900;
const MOST_TURNED_AWAY = 3;
const TICK_MS = 30_000;
/** A rate limit of the account says so, and would meet a call at the usual tier too. Any other 429 sheds load. */
const OWN_LIMIT = /exceeded your current quota|quota exceeded|rate.limit/i;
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
        const { status, body } = failure;
        if (status >= 500 || status === 408 || NO_CAPACITY.test(body) || (status === 429 && !OWN_LIMIT.test(body)))
          this.#turnedAway++;
      } else if (failure?.kind === 'late') this.#turnedAway = MOST_TURNED_AWAY;
      else if (failure?.kind === 'dropped') this.#turnedAway++;
      throw error;
    } finally {
      clearInterval(ticker);
    }
  }
}
