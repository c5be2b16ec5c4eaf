import { z } from 'zod';
import { accountOf, type Connection } from '../connection.ts';
import { diagnose } from './diagnose.ts';
import { FatalModelError } from '../errors.ts';
import { failureIn, HttpFailure } from './http.ts';
import type { ModelReply, ModelRequest } from '../model.ts';
import type { Remember } from '../sdk/geminiFiles.ts';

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

const REJECTIONS = new Set([400, 403, 404, 422, 501]);
/** An error message that may be about any of them. */
const VAGUE =
  /invalid argument|unknown (name|field|param)|unrecogni[sz]ed|unsupported|not supported|extra (input|field)/i;

/** Whether each extra is known to be rejected, by account, model and day. */
const rejected = new Map<string, Promise<boolean>>();

/** The extras that may have caused this failure. */
function suspectsIn(error: unknown, sent: Extra[], connection: Connection): Extra[] {
  const failure = failureIn(error);
  if (!(failure instanceof HttpFailure) || !REJECTIONS.has(failure.status)) return [];
  const named = sent.filter((extra) => EXTRAS[extra].test(failure.body));
  if (named.length > 0) return named;
  return VAGUE.test(failure.body) && !(diagnose(error, connection).error instanceof FatalModelError) ? sent : [];
}

/** What one model has rejected today. It is shared between workers, since Playwright replaces one after each failure. */
class Rejections {
  readonly #connection: Connection;
  readonly #remember: Remember;

  constructor(connection: Connection, remember: Remember = (_key, _schema, compute) => compute()) {
    this.#connection = connection;
    this.#remember = remember;
  }

  has(extra: Extra, request: SentRequest): Promise<boolean> {
    const key = this.#keyOf(extra, request);
    const known = rejected.get(key) ?? this.#remember(key, z.boolean(), async () => false).catch(() => false);
    rejected.set(key, known);
    return known;
  }

  async add(extra: Extra, request: SentRequest): Promise<void> {
    const key = this.#keyOf(extra, request);
    const earlier = this.has(extra, request);
    rejected.set(key, Promise.resolve(true));
    if (await earlier) return;
    const what = extra === 'cacheControl' ? 'cache options' : `${extra} "${request[extra]}"`;
    console.warn(`${this.#connection.id} rejected the ${what}, so today's calls go without.`);
    // The reply is paid for, and must not be lost to a failure to store this.
    await this.#remember(key, z.literal(true), async () => true as const).catch(() => {});
  }

  #keyOf(extra: Extra, request: SentRequest): string {
    const day = new Date().toISOString().slice(0, 10);
    return ['rejected', accountOf(this.#connection), this.#connection.id, extra, request[extra], day].join(' ');
  }
}

/** Sends the request, and again without whatever extra the provider rejects. Only a success proves which it was. */
export async function withoutRejectedExtras(
  connection: Connection,
  request: SentRequest,
  remember: Remember | undefined,
  send: (request: SentRequest) => Promise<ModelReply>,
): Promise<ModelReply> {
  const rejections = new Rejections(connection, remember);
  const wanted = (Object.keys(EXTRAS) as Extra[]).filter((extra) => request[extra]);
  const dropped: Extra[] = [];
  for (const extra of wanted) if (await rejections.has(extra, request)) dropped.push(extra);
  for (;;) {
    try {
      const reply = await send({ ...request, ...Object.fromEntries(dropped.map((extra) => [extra, undefined])) });
      for (const extra of dropped) await rejections.add(extra, request);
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
