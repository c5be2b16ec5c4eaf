import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../../util/errors.ts';
import { within } from '../../util/timeouts.ts';
import { connectionFor, isSetUp } from '../connection.ts';
import { FatalModelError } from '../errors.ts';
import type { Usage } from '../model.ts';
import { noteActivity, type Gateway } from './addresses.ts';
import { forward, refuse, type Accounts } from './calls.ts';
import { KEY_HEADERS } from './exchange.ts';
import { shortBody } from './body.ts';
import { modelOf } from './protocols.ts';

const ROUTE = /^\/(openai\/v1|anthropic|gemini)(\/.*)$/;
/** An agent may answer before the last event of its stream, which has the tokens, has come. */
const LAST_CALLS_MS = 2000;

interface GatewayOptions extends Omit<Accounts, 'onReply' | 'uploadUrlFor'> {
  /** The project's model. If it is a local one, OpenAI's protocol leads to that server. */
  model?: string;
}

export interface OpenGateway {
  addresses: Gateway;
  /** Whether an agent's own report is of calls that came through here, so that it must not be counted again. */
  hasCounted(model: string, usage: Partial<Usage>): boolean;
  close(): Promise<void>;
}

/** A framework may name a model with or without its provider and its date. */
const bareName = (id: string): string => id.replace(/^.*[/:]/s, '').replace(/-(\d{4}-?\d\d-?\d\d|latest)$/, '');

const isSameModel = (a: string, b: string): boolean => bareName(a) === bareName(b);

/** Serves one task on loopback. `signal` ends its calls, after a moment for those that are under way. */
export async function openGateway({ model, signal, ...options }: GatewayOptions): Promise<OpenGateway> {
  const apiKey = `ego2web-${randomBytes(24).toString('hex')}`;
  const isLocal = model?.startsWith('local/') || (!isSetUp('openai/any') && isSetUp('local/'));
  const closed = new AbortController();
  const underWay = new Map<Promise<void>, string>();
  /** The addresses of uploads that have begun. Each is a secret of its own, so clients send no key with them. */
  const uploads = new Set<string>();
  /** The tokens that were counted here, and that the agent has not yet reported too. */
  const unreported: { names: string[]; input: number; output: number }[] = [];
  let isClosing = false;

  const accounts: Accounts = {
    ...options,
    signal: closed.signal,
    onReply(id, { reportedModel, usage }) {
      let tally = unreported.find(({ names }) => names[0] === id);
      if (!tally) unreported.push((tally = { names: [id, reportedModel], input: 0, output: 0 }));
      tally.input += usage.inputTokens;
      tally.output += usage.outputTokens;
    },
    uploadUrlFor(url) {
      const { pathname, search } = new URL(url, origin);
      uploads.add(`/gemini${pathname}${search}`);
      return `${origin}/gemini${pathname}${search}`;
    },
  };

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', headers } = request;
    const url = new URL(request.url!, origin);
    const isUpload = uploads.has(url.pathname + url.search);
    const inQuery = url.searchParams.get('key') === apiKey ? 'x-goog-api-key' : undefined;
    const keyHeader = KEY_HEADERS.find((name) => String(headers[name]).replace(/^Bearer /i, '') === apiKey) ?? inQuery;
    if (!keyHeader && !isUpload)
      return refuse(response, 401, "The gateway takes only this task's key, which `gateway()` gave.");
    const [, name, path] = ROUTE.exec(url.pathname) ?? [];
    if (!path) return refuse(response, 404, 'The gateway serves nothing here. Use a `baseURL` that `gateway()` gave.');
    const bytes = Buffer.concat(await request.toArray());
    if (signal.aborted || isClosing)
      return refuse(response, 402, `The task has ended. ${signal.aborted ? messageOf(signal.reason) : ''}`);
    const body = isUpload ? {} : shortBody(bytes);
    const provider = name === 'openai/v1' ? (isLocal ? 'local' : 'openai') : name;
    const connection = connectionFor(`${provider}/${modelOf(path, body) || 'unknown'}`);
    if (inQuery) url.searchParams.delete('key');
    const base = isUpload ? new URL(connection.url).origin : connection.url.replace(/\/+$/, '');
    const sent = { method, url: new URL(base + path + url.search), headers, bytes, body, keyHeader };
    const call = forward(sent, response, connection, accounts);
    underWay.set(call, connection.id);
    await noteActivity(addresses, call).finally(() => underWay.delete(call));
  }

  // A client closes its own idle connections, so that none is closed under a request.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    serve(request, response).catch((error: unknown) => {
      // Such as a missing key, which stops the run.
      if (error instanceof FatalModelError) options.listener.failed(error, true);
      refuse(response, 424, messageOf(error));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const at = (path: string): Gateway['openai'] => ({ baseURL: origin + path, apiKey });
  const addresses = { openai: at('/openai/v1'), anthropic: at('/anthropic'), gemini: at('/gemini') };
  return {
    addresses,
    hasCounted(reported, { inputTokens = 0, outputTokens = 0 }) {
      const tally = unreported.find(({ names }) => names.some((each) => isSameModel(each, reported)));
      if (!tally || inputTokens > tally.input || outputTokens > tally.output) {
        // A client can have all of a stream a moment before we have counted it.
        return [...underWay.values()].some((id) => isSameModel(id, reported));
      }
      tally.input -= inputTokens;
      tally.output -= outputTokens;
      return true;
    },
    async close() {
      isClosing = true;
      await within(LAST_CALLS_MS, Promise.allSettled(underWay.keys()));
      closed.abort(new Error('The task has ended.'));
      await Promise.allSettled(underWay.keys());
      server.close().closeAllConnections();
    },
  };
}
