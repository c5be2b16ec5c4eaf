import type { Content, GoogleGenAI, Tool } from '@google/genai';
import { accountOf, type Connection } from '../connection.ts';
import { errorBodyIn } from '../calls/http.ts';
import { NO_USAGE, type CallOptions } from '../model.ts';
import { isFileGone } from './geminiFiles.ts';

/** Short, because a killed process cannot delete its cache, and storage is billed by the lifetime. */
const LIFETIME_SECONDS = 600;
/** A cache this close to its end could expire while a request is on its way. */
const EXPIRY_MARGIN_MS = 15_000;
const DELETION_TIMEOUT_MS = 5000;
/** An agent whose prompt starts differently at each step would pay for caches that it never reads again. */
const MOST_PREFIXES = 3;
/** Outages, and caches that went missing before their time. */
const MOST_MISHAPS = 2;
const CACHE_GONE = /cache.*(not found|expired|not exist)/is;

/** What every request of an episode starts with. */
interface Prefix {
  contents: Content[];
  systemInstruction?: string;
  tools?: Tool[];
}

const rejectionIn = (error: unknown): string | undefined => errorBodyIn(error, [400, 403, 404]);

/** One prefix, kept at Google for as long as calls need it. Where that fails, they are sent whole. */
class ExplicitCache {
  readonly #client: GoogleGenAI;
  readonly #model: string;
  readonly #prefix: Prefix;
  readonly #made: string[] = [];
  #current: Promise<{ name: string; expiresAt: number } | undefined> = Promise.resolve(undefined);
  readonly #lost = new Set<string>();
  #mishaps = 0;

  constructor(client: GoogleGenAI, model: string, prefix: Prefix) {
    this.#client = client;
    this.#model = model;
    this.#prefix = prefix;
  }

  /** `send` gets the cache's name, or nothing if it must send the prefix itself. */
  async use<T>(options: CallOptions, send: (name?: string) => Promise<T>): Promise<T> {
    for (;;) {
      const name = await this.#name(options);
      options.signal?.throwIfAborted();
      if (!name) return send();
      try {
        const reply = await send(name);
        this.#mishaps = 0;
        return reply;
      } catch (error) {
        const rejection = rejectionIn(error);
        if (rejection === undefined) throw error;
        if (!CACHE_GONE.test(rejection)) {
          const reply = await send();
          this.#mishaps = MOST_MISHAPS;
          return reply;
        }
        if (!this.#lost.has(name)) this.#mishaps++;
        this.#lost.add(name);
      }
    }
  }

  async delete(): Promise<void> {
    await this.#current;
    const config = { abortSignal: AbortSignal.timeout(DELETION_TIMEOUT_MS) };
    const left = this.#made.filter((name) => !this.#lost.has(name));
    await Promise.allSettled(left.map((name) => this.#client.caches.delete({ name, config })));
  }

  /** Calls queue here, so that parallel ones make one cache between them. */
  async #name(options: CallOptions): Promise<string | undefined> {
    const next = this.#current.then((cache) => {
      if (this.#mishaps >= MOST_MISHAPS) return undefined;
      const isUsable = cache && !this.#lost.has(cache.name) && cache.expiresAt > Date.now() + EXPIRY_MARGIN_MS;
      return isUsable ? cache : this.#create(options);
    });
    this.#current = next.catch(() => undefined);
    return (await next)?.name;
  }

  async #create({ signal, onWait, onBilled }: CallOptions): Promise<{ name: string; expiresAt: number } | undefined> {
    const started = Date.now();
    const config = { ...this.#prefix, displayName: 'ego2web', ttl: `${LIFETIME_SECONDS}s`, abortSignal: signal };
    const cache = await this.#client.caches.create({ model: this.#model, config }).catch((error: unknown) => {
      if (isFileGone(error)) throw error;
      // A rejection, such as of a video below the least size, would only come again.
      this.#mishaps = rejectionIn(error) === undefined ? this.#mishaps + 1 : MOST_MISHAPS;
      return undefined;
    });
    onWait?.(Date.now() - started, true);
    if (!cache?.name) {
      if (cache) this.#mishaps = MOST_MISHAPS;
      return undefined;
    }
    this.#made.push(cache.name);
    const tokens = cache.usageMetadata?.totalTokenCount ?? 0;
    const usage = { ...NO_USAGE, inputTokens: tokens, cacheWriteTokens: tokens };
    // The whole lifetime is counted now, so that the ledger holds it after a kill too.
    onBilled?.({ usage, storedTokenHours: (tokens * LIFETIME_SECONDS) / 3600 });
    return { name: cache.name, expiresAt: started + LIFETIME_SECONDS * 1000 };
  }
}

const caches = new Map<string, ExplicitCache>();

export function cacheFor(client: GoogleGenAI, connection: Connection, prefix: Prefix): ExplicitCache | undefined {
  const key = JSON.stringify([accountOf(connection), connection.name, prefix]);
  if (!caches.has(key) && caches.size < MOST_PREFIXES)
    caches.set(key, new ExplicitCache(client, connection.name, prefix));
  return caches.get(key);
}

/** Deletes this process's caches. It never fails: one that is left expires by itself. */
export async function deleteCaches(): Promise<void> {
  const all = [...caches.values()];
  caches.clear();
  await Promise.all(all.map((cache) => cache.delete()));
}
