import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { Account, Scripted, type AccountOptions, type Script } from './account.ts';
import { anthropic } from './anthropic.ts';
import { GeminiCaches, TooSmall } from './caches.ts';
import { localChat, openAiChat, type LocalServer } from './chat.ts';
import { GeminiFiles } from './files.ts';
import { gemini } from './gemini.ts';
import { openai } from './openai.ts';
import { demand, Rejection, type Api, type ApiName, type HttpError, type Reply } from './protocol.ts';
import { eventsOf } from './streams.ts';

export type { ApiName, Call, Reply, ToolCall } from './protocol.ts';
export { instanceOf } from './schemas.ts';
export type Provider = Awaited<ReturnType<typeof startProvider>>;

interface Options extends Partial<LocalServer>, AccountOptions {
  reply?: Script;
  /** Sees every request first, uploads and caches too, and may answer it with an error. */
  intercept?: (request: {
    method?: string;
    path: string;
    body: string;
    headers: http.IncomingHttpHeaders;
  }) => HttpError | undefined | void;
  /** The keys that are accepted. `env` holds the first. */
  keys?: string[];
  /** A long run sets this to false, so that the test does not hold every screenshot. */
  keepCalls?: boolean;
}
type Sent = { status?: number; headers?: object; body: unknown; events?: string[]; reply?: Reply };

function apiNameOf({ pathname }: URL): ApiName {
  if (pathname.startsWith('/local/')) return 'local';
  if (pathname.startsWith('/openai/')) return 'openai';
  return pathname.startsWith('/v1/messages') ? 'anthropic' : 'gemini';
}

function failure(name: ApiName, api: Api, { status, retryAfter, message, ...rest }: HttpError): Sent {
  const wait = retryAfter === undefined && status >= 500 ? 0 : retryAfter;
  const body = api.errorBody({ ...rest, status, retryAfter: wait, message: message ?? http.STATUS_CODES[status] });
  return { status, body, headers: wait == null || name === 'gemini' ? {} : { 'retry-after': String(wait) } };
}

/**
 * One loopback server for the Gemini, OpenAI, Anthropic and Chat Completions APIs. It rejects what each provider is
 * documented to reject and answers the rest from `reply`. It is no model: nothing that it says is a score.
 */
export async function startProvider(options: Options = {}) {
  const { keys = ['loopback-key-0123456789'], models = ['loopback-vl'], structuredOutput = 'enforced' } = options;
  const account = new Account(options.reply ?? (() => {}), options.keepCalls ?? true, options);
  const files = new GeminiFiles();
  const caches = new GeminiCaches();
  const rejected: string[] = [];

  function apiFor(name: ApiName, url: URL, key: string): Api {
    if (name === 'gemini')
      return gemini(
        (uri) => files.read(uri, key),
        (cache) => caches.find(cache, key),
      );
    if (name === 'openai') return url.pathname.endsWith('/chat/completions') ? openAiChat : openai;
    return name === 'local' ? localChat({ models, structuredOutput }) : anthropic;
  }

  async function route(request: http.IncomingMessage, url: URL, api: Api, key: string) {
    const [path, data] = [url.pathname, await buffer(request)];
    if (!keys.includes(key) && !url.searchParams.has('upload_id')) {
      const dead = api.errors['dead-key'];
      throw new Rejection({ ...dead, message: `${dead.message} You sent ${key}.` });
    }
    const intercepted = options.intercept?.({
      method: request.method,
      path,
      body: data.toString(),
      headers: request.headers,
    });
    if (intercepted) throw new Scripted(intercepted);
    if (path === '/upload/v1beta/files') return files.receive(url, request.headers, data, key);
    if (path.startsWith('/v1beta/files/')) return { body: files.lookUp(url, key) };
    if (path === '/local/v1/models') return { body: { object: 'list', data: models.map((id) => ({ id })) } };
    const body = JSON.parse(data.toString() || '{}');
    if (path === '/v1beta/cachedContents' && request.method === 'GET') {
      const live = caches.made.filter((cache) => cache.key === key && !cache.deleted);
      return {
        body: { cachedContents: live.map((cache) => ({ name: cache.name, displayName: cache.body.displayName })) },
      };
    }
    if (path === '/v1beta/cachedContents') {
      const { model, contents, systemInstruction, tools } = body;
      const read = () => api.read({ contents, systemInstruction, tools }, new URL(`/${model}`, url));
      const cache = caches.create(body, key, () => account.tokensIn(read()));
      account.billCache(cache.usageMetadata!.totalTokenCount!);
      return { body: cache };
    }
    if (path.startsWith('/v1beta/cachedContents/') && request.method === 'DELETE') {
      caches.find(path, key).deleted = true;
      return { body: {} };
    }
    if (path.endsWith('/v1/embeddings')) {
      const { tokens, vectors } = account.embed([body.input].flat(), 2048);
      const embeddings = vectors.map((embedding, index) => ({ object: 'embedding', index, embedding }));
      return { body: { data: embeddings, model: body.model, usage: { prompt_tokens: tokens, total_tokens: tokens } } };
    }
    if (path.endsWith(':batchEmbedContents')) {
      const texts = body.requests.map(({ content }: any) => content.parts.map(({ text }: any) => text).join(''));
      const { tokens, vectors } = account.embed(texts, 100);
      return {
        body: { embeddings: vectors.map((values) => ({ values })), usageMetadata: { promptTokenCount: tokens } },
      };
    }
    if (path.endsWith('/images/generations')) return { body: { created: 1, data: [] } };
    const known = /^\/v1beta\/models\/.+:(g|streamG)enerateContent$|\/v1\/(responses|messages|chat\/completions)$/.test(
      path,
    );
    demand(known, `Nothing is served at ${path}.`, 404);
    const sent = await account.generate(apiNameOf(url), api, body, url);
    return typeof sent === 'string' ? sent : { ...sent, events: eventsOf(path, body, sent.body) };
  }

  async function serve(request: http.IncomingMessage, response: http.ServerResponse) {
    const { headers } = request;
    const url = new URL(request.url!, `http://${headers.host}`);
    const key = String(
      headers['x-goog-api-key'] ?? headers['x-api-key'] ?? headers.authorization?.slice('Bearer '.length),
    );
    const api = apiFor(apiNameOf(url), url, key);
    const sent: Sent | 'drop' | 'hang' = await route(request, url, api, key).catch((error) => {
      if (!(error instanceof Scripted || error instanceof TooSmall) && !request.readableAborted)
        rejected.push(`${url.pathname}: ${error.message}`);
      const known = error instanceof Rejection ? error.error : { status: 400, message: String(error.stack) };
      return failure(apiNameOf(url), api, known);
    });
    if (sent === 'drop') response.destroy();
    if (typeof sent === 'string') return;
    if (sent.events) {
      const [first, ...rest] = sent.events;
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(first);
      await sent.reply?.afterFirstEvent?.(response);
      for (const event of rest) response.write(event);
      return void response.end();
    }
    response.writeHead(sent.status ?? 200, { 'content-type': 'application/json', ...sent.headers });
    response.end(JSON.stringify(sent.body));
  }

  // The client closes idle connections, so none is ever closed under a request that a busy machine delayed.
  const server = http.createServer({ keepAliveTimeout: 0 }, (request, response) => void serve(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const key = keys[0]!;
  const envFor = {
    gemini: { GEMINI_API_KEY: key, GOOGLE_GEMINI_BASE_URL: url },
    openai: { OPENAI_API_KEY: key, OPENAI_BASE_URL: `${url}/openai/v1` },
    anthropic: { ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: url },
    local: { EGO2WEB_LOCAL_KEY: key, EGO2WEB_LOCAL_URL: `${url}/local/v1` },
  };
  return {
    url,
    /** The keys and addresses of all four providers. `envFor` has each one alone. */
    env: { ...envFor.gemini, ...envFor.openai, ...envFor.anthropic, ...envFor.local },
    envFor,
    /** The accepted requests for a reply, in order of arrival. */
    calls: account.calls,
    /** Why each faulty request was refused, and what any `reply` threw. */
    rejected,
    uploads: files.uploads,
    /** Gemini's explicit caches. A prompt needs 4,096 tokens for one, so a test sets `videoTokens`. */
    caches: caches.made,
    /** What has been billed. */
    tally: () => ({ ...account.tally }),
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
