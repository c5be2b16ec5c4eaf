import { readCount } from '../connection.ts';
import { FatalModelError } from '../errors.ts';
import { codeOf } from '../../util/errors.ts';
import { proxiedFetch, ProxyError } from '../../util/proxy.ts';

/** Also the longest that Node's own `fetch` waits for a reply. */
const DEFAULT_TIMEOUT_SECONDS = 300;
const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|CONNECT_TIMEOUT|CERT|SSL|bad port/;

/** The provider answered with an error. The body may echo a key, so this error never leaves the retry loop. */
export class HttpFailure extends Error {
  readonly status: number;
  readonly body: string;
  readonly headers: Headers;

  constructor(status: number, body: string, headers = new Headers()) {
    super(`HTTP ${status}`);
    this.status = status;
    this.body = body;
    this.headers = headers;
  }
}

/** The provider did not answer. The message stays plain, since SDKs replace errors that speak of timeouts. */
export class NoAnswer extends Error {
  readonly kind: 'unreachable' | 'dropped' | 'late';
  readonly detail: string;
  readonly mayBeBilled: boolean;

  constructor(kind: NoAnswer['kind'], detail: string, request: { url: string; method?: string }) {
    super('No answer');
    this.kind = kind;
    this.detail = detail;
    this.mayBeBilled = kind !== 'unreachable' && request.method === 'POST' && !request.url.includes('/upload/');
  }
}

/** An error, then its cause, and so on. */
export function causesOf(error: unknown): Error[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}

function whyUnanswered(error: unknown): [NoAnswer['kind'], string] {
  if (error instanceof ProxyError) return ['unreachable', error.message];
  const root = causesOf(error).at(-1);
  const detail = String(codeOf(root) ?? root?.message);
  if (/(HEADERS|BODY)_TIMEOUT/.test(detail)) return ['late', `${DEFAULT_TIMEOUT_SECONDS} s`];
  return [NEVER_CONNECTED.test(detail) ? 'unreachable' : 'dropped', detail];
}

/** Reads a successful reply. Each call of `heard` starts the deadline again, so that a stream may take its time. */
type ReadReply<T> = (response: Response, heard: () => void) => Promise<T>;

const readWhole: ReadReply<Response> = async (response) => new Response((await response.text()) || null, response);

/** The `fetch` under all three SDKs. */
export const providerFetch = (
  input: string | URL | Request,
  init?: RequestInit,
  defaultSeconds?: number,
): Promise<Response> => askProvider(input, init ?? {}, readWhole, { defaultSeconds });

/** Gives every request to a provider one deadline and one form of failure, with its headers kept. */
export async function askProvider<T>(
  input: string | URL | Request,
  init: RequestInit,
  read: ReadReply<T>,
  { defaultSeconds = DEFAULT_TIMEOUT_SECONDS, asGiven = false },
): Promise<T> {
  const seconds = readCount('EGO2WEB_MODEL_TIMEOUT', 1) ?? defaultSeconds;
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), seconds * 1000);
  const signal = AbortSignal.any([deadline.signal, ...(init.signal ? [init.signal] : [])]);
  try {
    const response = await proxiedFetch(
      input,
      { ...init, signal },
      { waitsLong: seconds > DEFAULT_TIMEOUT_SECONDS, asGiven },
    );
    if (!response.ok) throw new HttpFailure(response.status, await response.text(), response.headers);
    return await read(response, () => timer.refresh());
  } catch (error) {
    if (error instanceof HttpFailure || init.signal?.aborted) throw error;
    if (error instanceof ProxyError && error.isLasting) throw new FatalModelError(error.message);
    const request = { url: input instanceof Request ? input.url : String(input), method: init.method };
    if (deadline.signal.aborted) throw new NoAnswer('late', `${seconds} s`, request);
    throw new NoAnswer(...whyUnanswered(error), request);
  } finally {
    clearTimeout(timer);
  }
}

/** The failure from `providerFetch` that an SDK wrapped in an error of its own. */
export function failureIn(error: unknown): HttpFailure | NoAnswer | undefined {
  return causesOf(error).find((cause) => cause instanceof HttpFailure || cause instanceof NoAnswer);
}

/** The body of the provider's error, if it answered with one of these statuses. The default is any status. */
export function errorBodyIn(error: unknown, statuses?: number[]): string | undefined {
  const failure = failureIn(error);
  return failure instanceof HttpFailure && (statuses?.includes(failure.status) ?? true) ? failure.body : undefined;
}

/** Leaves deadlines and retries to us. An SDK's debug log is off because it prints what providers echo. */
export const SDK_OPTIONS = { fetch: providerFetch, maxRetries: 0, timeout: 2 ** 31 - 1, logLevel: 'off' } as const;
