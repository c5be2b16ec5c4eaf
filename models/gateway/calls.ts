import type { ServerResponse } from 'node:http';
import { messageOf } from '../../util/errors.ts';
import { withRetries } from '../calls/retry.ts';
import type { Connection } from '../connection.ts';
import { CapReachedError, ContextFullError, FatalModelError, ModelError, UnreadableReplyError } from '../errors.ts';
import type { Meter } from '../meter.ts';
import { NO_USAGE, type Billed, type CallOptions, type ModelReply, type ModelRequest } from '../model.ts';
import { Exchange, RejectedRequest, type ClientRequest } from './exchange.ts';
import { billOfCache, hasOtherFees, isFree, makesCache, protocolOf } from './protocols.ts';
import { requestOf, wholeBody } from './body.ts';

/** Hears how each of an agent's calls ends. */
export interface CallListener {
  /** Keeps the agent's clock from running out during a call. */
  during<T>(call: () => Promise<T>): Promise<T>;
  /** The provider did its part. `problem` is what kept the reply from being of use, such as a filter or a bad request. */
  answered(problem?: Error): void;
  /** `isFinal` if the provider has had all its tries, so that the episode cannot go on fairly. */
  failed(error: unknown, isFinal?: boolean): void;
}

export interface Accounts {
  meter: Meter;
  listener: CallListener;
  /** Puts a call that is under way in the transcript. `failedTries` grows until the reply comes. */
  keep(model: string, request: () => ModelRequest, reply: Promise<ModelReply>, failedTries: string[]): void;
  onWait: NonNullable<ModelRequest['onWait']>;
  onReply(model: string, reply: ModelReply): void;
  /** The address at the gateway that stands for the provider's address of an upload. */
  uploadUrlFor: (url: string) => string;
  signal: AbortSignal;
}

/** An error of our own, in a shape that all three SDKs read, and that none of them tries again. */
export function refuse(response: ServerResponse, status: number, message: string): void {
  if (response.headersSent) return void response.destroy();
  const error = { type: 'ego2web_gateway', code: status, message };
  response.writeHead(status, { 'content-type': 'application/json', 'x-should-retry': 'false' });
  response.end(JSON.stringify({ type: 'error', error }));
}

const isClientsOwn = (error: unknown): error is Error =>
  [RejectedRequest, ContextFullError, UnreadableReplyError].some((type) => error instanceof type);

/** Sends a request through the retries and, unless it is free, the meter. A model's call also goes to the transcript. */
async function send(
  request: ClientRequest,
  exchange: Exchange,
  connection: Connection,
  accounts: Accounts,
  options: CallOptions & { failedTries: string[] },
): Promise<void> {
  const { method, url, body } = request;
  const path = url.pathname;
  const { meter, listener } = accounts;
  const { failedTries, ...given } = options;
  const tries =
    <T>(read: (reply: never) => T) =>
    (call: CallOptions): Promise<T> =>
      withRetries(connection, call, (thisTry) => exchange.try({ ...thisTry, onBilled: call.onBilled }, read));
  if (isFree(method, path)) {
    // As for our own agents, an upload does not use up the agent's time.
    const started = Date.now();
    await tries(() => {})({ ...given, onWait: path.endsWith('/files') ? undefined : accounts.onWait });
    if (path.endsWith('/files')) accounts.onWait(Date.now() - started, true);
    return;
  }
  const protocol = protocolOf(method, path, body);
  const isPriced = protocol ? !hasOtherFees(body) : makesCache(method, path);
  if (!isPriced && meter.isCapped('agent')) {
    const what = protocol ? "This call's hosted tools or tier" : `${method} ${path}`;
    throw new RejectedRequest(
      `${what} cannot be priced, so the gateway refuses it under a money cap. Do without it, or remove the cap.`,
    );
  }
  if (!protocol) {
    const bill = (reply: unknown): Billed => (isPriced ? billOfCache(reply) : { usage: NO_USAGE });
    await meter.count(connection.id, 'agent', { messages: [], ...given }, tries(bill));
    return;
  }
  const read = (json: never): ModelReply & Billed => ({
    ...protocol.read(json, connection.name),
    hasOtherFees: !isPriced,
  });
  const replying = meter.count(connection.id, 'agent', { ...requestOf(body), ...given }, tries(read));
  accounts.keep(connection.id, () => requestOf(wholeBody(request.bytes)), replying, failedTries);
  const reply = await replying;
  accounts.onReply(connection.id, reply);
  const problem = reply.unreadable && `It gave up after an unusable reply (${reply.unreadable}).`;
  listener.answered(problem ? new UnreadableReplyError(problem, '', reply.unreadable) : undefined);
}

/** Forwards one request and answers the client, whatever happens. */
export async function forward(
  request: ClientRequest,
  response: ServerResponse,
  connection: Connection,
  accounts: Accounts,
): Promise<void> {
  const { method, url, body } = request;
  const exchange = new Exchange(request, response, connection, protocolOf(method, url.pathname, body));
  const [failedTries, left] = [[] as string[], new AbortController()];
  // A try that is under way will be billed, so it is finished. But nothing is tried again for a client that has left.
  const stopIfLeft = (): void => {
    if (response.closed && failedTries.length > 0) left.abort();
  };
  response.once('close', stopIfLeft);
  const onFailedTry = (problem: string): void => {
    failedTries.push(problem);
    stopIfLeft();
  };
  const signal = AbortSignal.any([accounts.signal, left.signal]);
  try {
    await accounts.listener.during(() =>
      send(request, exchange, connection, accounts, { signal, onFailedTry, failedTries }),
    );
    exchange.changeUploadUrl(accounts.uploadUrlFor);
    exchange.relay();
  } catch (error) {
    if (isClientsOwn(error)) accounts.listener.answered(error);
    else if (!signal.aborted)
      accounts.listener.failed(error, !response.headersSent || error instanceof FatalModelError);
    else if (failedTries.length > 0)
      accounts.listener.failed(new ModelError(`The agent stopped waiting for its provider. ${failedTries.at(-1)}`));
    const status = error instanceof CapReachedError ? 402 : isClientsOwn(error) ? 400 : 424;
    if (!exchange.relay()) refuse(response, status, messageOf(error));
  }
}
