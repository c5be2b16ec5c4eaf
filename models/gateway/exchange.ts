import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { redact } from '../../util/secrets.ts';
import { jsonIn } from '../ask.ts';
import { diagnose } from '../calls/diagnose.ts';
import { FailedReply, throwIfError } from '../calls/finish.ts';
import { askProvider, HttpFailure } from '../calls/http.ts';
import type { Connection } from '../connection.ts';
import { CutOffError, ModelError } from '../errors.ts';
import type { CallOptions } from '../model.ts';
import { wholeBody, type Body } from './body.ts';
import { CHAT, type Protocol } from './protocols.ts';
import { errorOf, eventsIn } from './streams.ts';

export const KEY_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key'];
/** These describe one connection. `location` would lead the client, with its key, away from the provider. */
const NOT_PASSED_ON =
  /^(host|connection|keep-alive|expect|upgrade|te|trailer|proxy-.*|transfer-encoding|accept-encoding|content-length|location)$/;
/** A 403 or 404 that names one of these is about the request, and not about the key or the model. */
const STORED_OBJECT = /cache|\bfiles?\b|previous.response|\bitem\b|conversation/i;

export interface ClientRequest {
  method: string;
  /** At the provider. */
  url: URL;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  /** With its encoded files cut short. */
  body: Body;
  /** The header in which the client sent its key. An upload's later parts have none. */
  keyHeader?: string;
}

/** The provider found fault with the client's own request, which is for the client to handle. */
export class RejectedRequest extends ModelError {}

/** One request of a client's, with its tries at the provider and the reply that the client gets. */
export class Exchange {
  /** The provider's latest whole reply. */
  last?: { status: number; headers: Headers; bytes: Buffer | string };
  readonly #request: ClientRequest;
  readonly #response: ServerResponse;
  readonly #connection: Connection;
  readonly #protocol?: Protocol;
  /** Chat Completions counts a stream's tokens only on request. The client then gets no chunk that it did not ask for. */
  readonly #asksForUsage: boolean;

  constructor(request: ClientRequest, response: ServerResponse, connection: Connection, protocol?: Protocol) {
    [this.#request, this.#response, this.#connection, this.#protocol] = [request, response, connection, protocol];
    const { stream, stream_options: options } = request.body;
    this.#asksForUsage = protocol === CHAT && stream === true && !(options as Body | undefined)?.include_usage;
  }

  /** One try. A stream goes to the client as it comes. `read` gets the JSON of the whole reply. */
  async try<T>({ signal, onBilled }: CallOptions, read: (reply: never) => T): Promise<T> {
    const { method, url, bytes, body } = this.#request;
    const stream_options = { ...(body.stream_options as Body), include_usage: true };
    const sent = this.#asksForUsage
      ? JSON.stringify({ ...wholeBody(bytes), stream_options })
      : (bytes as Uint8Array<ArrayBuffer>);
    const init = { method, headers: this.#headers(), body: bytes.length > 0 ? sent : undefined, signal };
    this.last = undefined;
    try {
      return read(
        (await askProvider(url, init, (reply, heard) => this.#receive(reply, heard), { asGiven: true })) as never,
      );
    } catch (thrown) {
      const isRefusal = thrown instanceof HttpFailure && !(thrown instanceof FailedReply);
      // An error may quote the real key.
      if (isRefusal) this.last = { status: thrown.status, headers: thrown.headers, bytes: redact(thrown.body) };
      if (isRefusal && [403, 404].includes(thrown.status) && (!this.#protocol || STORED_OBJECT.test(thrown.body))) {
        throw new RejectedRequest(`The provider answered ${method} ${url.pathname} with HTTP ${thrown.status}.`);
      }
      const { retries, error } = diagnose(thrown, this.#connection);
      if (retries === 0 && isRefusal && thrown.status < 500 && error.constructor === ModelError)
        throw new RejectedRequest(error.message);
      if (retries === 0 || !this.#response.headersSent) throw thrown;
      // The client has part of this reply, so it cannot be given another.
      const billed = thrown instanceof FailedReply && thrown.billed;
      if (billed) onBilled?.(billed);
      throw new (billed ? ModelError : CutOffError)(`A streamed reply broke off. ${error.message}`);
    }
  }

  /** Gemini answers the start of an upload with the address for its content. */
  changeUploadUrl(change: (url: string) => string): void {
    const url = this.last?.headers.get('x-goog-upload-url');
    if (!url) return;
    this.last!.headers = new Headers(this.last!.headers);
    this.last!.headers.set('x-goog-upload-url', change(url));
  }

  /** Ends the client's reply with the provider's latest. Gives false if there is none. */
  relay(): boolean {
    if (!this.last) return false;
    if (!this.#response.headersSent) this.#writeHead(this.last.status, this.last.headers);
    this.#response.end(this.last.bytes);
    return true;
  }

  #headers(): Record<string, string> {
    const { headers, keyHeader } = this.#request;
    const given = Object.entries(headers).filter(([name]) => !NOT_PASSED_ON.test(name) && !KEY_HEADERS.includes(name));
    const key = `${keyHeader === 'authorization' ? 'Bearer ' : ''}${this.#connection.key}`;
    // We read each reply, so it must not be compressed.
    return {
      ...(Object.fromEntries(given) as object),
      ...(keyHeader && { [keyHeader]: key }),
      'accept-encoding': 'identity',
    };
  }

  #writeHead(status: number, headers: Headers): void {
    const kept = [...headers].filter(([name]) => !NOT_PASSED_ON.test(name));
    this.#response.writeHead(status, Object.fromEntries(kept));
  }

  /** A stream is read to its end even if the client leaves, since its last event has the tokens. */
  async #receive(reply: Response, heard: () => void): Promise<unknown> {
    const { status, headers, body } = reply;
    if (!body || !headers.get('content-type')?.startsWith('text/event-stream')) {
      const bytes = Buffer.from(await reply.arrayBuffer());
      this.last = { status, headers, bytes };
      const json = jsonIn(bytes.toString()) ?? {};
      // Without `alt=sse`, Gemini streams one list.
      return Array.isArray(json) ? (this.#protocol?.join(json as never[]) ?? json) : json;
    }
    const all: unknown[] = [];
    for await (const events of eventsIn(body)) {
      heard();
      for (const { text, data } of events) {
        if (!this.#response.headersSent) {
          throwIfError(errorOf(data));
          this.#writeHead(status, headers);
        }
        if (data) all.push(data);
        const isOurs =
          this.#asksForUsage && (data as { choices?: unknown[] })?.choices?.length === 0 && (data as Body).usage;
        if (!isOurs) this.#response.write(errorOf(data) ? redact(text) : text);
      }
    }
    this.last = { status, headers, bytes: '' };
    const error = all.map(errorOf).find(Boolean);
    return { ...this.#protocol?.join(all as never[]), ...(error ? { error } : {}) };
  }
}
