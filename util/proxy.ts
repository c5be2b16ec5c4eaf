import { BlockList, isIP } from 'node:net';
import { Readable } from 'node:stream';
import type * as Undici from 'undici';
import { codeOf } from './errors.ts';

export const PROXY_VARIABLE = /^(https?|no)_proxy$/i;

/** A proxy is another machine, and could not reach these. */
const THIS_MACHINE = ['localhost', '127.0.0.1', '::1', '0.0.0.0'];

/** The proxy refused a request or could not be reached. The message holds no password. */
export class ProxyError extends Error {
  override name = 'ProxyError';
  /** Asking again will not help. */
  readonly isLasting: boolean;

  constructor(message: string, isLasting: boolean) {
    super(message);
    this.isLasting = isLasting;
  }
}

/** As in curl and Python, the lower-case name wins. */
const readEitherCase = (name: string): string | undefined =>
  process.env[name.toLowerCase()]?.trim() || process.env[name]?.trim() || undefined;

const withScheme = (address: string): string => (address.includes('://') ? address : `http://${address}`);

const exemptHosts = (): string[] => [
  ...new Set([...(readEitherCase('NO_PROXY')?.match(/[^\s,]+/g) ?? []), ...THIS_MACHINE]),
];

/** An entry is `*`, a host with or without a port, a domain, or a range of addresses such as 10.0.0.0/8. */
function covers(entry: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (isIP(network) === 4 && Number(bits) <= 32) {
    const range = new BlockList();
    range.addSubnet(network, Number(bits));
    return range.check(host);
  }
  const name = entry.toLowerCase().replace(/^\*?\./, '');
  const port = url.port || (url.protocol === 'https:' ? 443 : 80);
  return name === '*' || [host, `${url.hostname}:${port}`].some((own) => own === name || own.endsWith(`.${name}`));
}

const variableFor = (url: URL): string => (url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');

/**
 * The proxy that the environment names for this address, if any. undici's `EnvHttpProxyAgent` knows no ranges of
 * addresses, and does not tell which way a request went, without which a failure cannot be named as the proxy's.
 */
export function proxyFor(url: URL): URL | undefined {
  const address = readEitherCase(variableFor(url));
  if (!address || [...exemptHosts(), '127.0.0.0/8'].some((entry) => covers(entry, url))) return undefined;
  const proxy = URL.parse(withScheme(address));
  // A path is what is left of a password with a slash in it, whose start would then be shown as the port.
  if (proxy?.href.endsWith(`${proxy.host}/`) && /^https?:$/.test(proxy.protocol) && !/%(?![\da-f]{2})/i.test(address)) {
    return proxy;
  }
  throw new ProxyError(
    `${variableFor(url)} must be an http(s) address, such as http://user:password@proxy:3128. ` +
      'In the password, write # as %23, / as %2F, ? as %3F and % as %25.',
    true,
  );
}

/** Makes the variables mean the same to the browser, Playwright and a command agent as they do to us. */
export function shareProxyVariables(): void {
  const setBothCases = (name: string, value: string): void => {
    process.env[name] = process.env[name.toLowerCase()] = value;
  };
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY']) {
    const address = readEitherCase(name);
    if (!address) continue;
    setBothCases(name, withScheme(address));
    // Most programs understand `*` only by itself.
    setBothCases('NO_PROXY', exemptHosts().includes('*') ? '*' : exemptHosts().join(','));
  }
}

function refusal(status: number, url: URL, proxy: URL): ProxyError {
  const variable = variableFor(url);
  const remedy =
    status === 407
      ? `Check the user and password in ${variable}.`
      : `Ask for that host to be allowed, or add it to NO_PROXY.`;
  return new ProxyError(
    `The proxy ${proxy.origin} in ${variable} refused to reach ${url.host} (HTTP ${status}). ${remedy}`,
    status < 500 && status !== 429,
  );
}

/** `fetch` keeps its reason in `cause`, and undici tells a proxy's status only in words. */
function proxyFault(error: unknown, url: URL, proxy: URL): ProxyError | undefined {
  if (!(error instanceof Error)) return undefined;
  const code = codeOf(error) ?? '';
  const status = /^Proxy response \((\d+)\)/.exec(error.message)?.[1];
  if (status) return refusal(Number(status), url, proxy);
  if (/proxy authentication required/i.test(error.message)) return refusal(407, url, proxy);
  const named = `proxy ${proxy.origin} in ${variableFor(url)}`;
  if (/ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UNREACH|CONNECT_TIMEOUT|PRX/.test(code)) {
    return new ProxyError(`The ${named} cannot be reached (${code}). Check its address.`, false);
  }
  if (/CERT|LEAF_SIGNATURE/.test(code)) {
    const remedy = "If the proxy signs it, name the proxy's own certificate in NODE_EXTRA_CA_CERTS, outside .env.";
    return new ProxyError(`The certificate for ${url.host}, through the ${named}, fails (${code}). ${remedy}`, true);
  }
  return proxyFault(error.cause, url, proxy);
}

const agents = new Map<string, Undici.Dispatcher>();

/** Like `fetch`, but it sends the headers and the bytes as they are given, follows no redirect, and copies no body. */
async function sendAsGiven(input: string | URL | Request, init: RequestInit): Promise<Response> {
  const { request } = await import('undici');
  const { statusCode: status, headers, body } = await request(input as URL, init as Parameters<typeof request>[1]);
  const content = [204, 205, 304].includes(status) ? null : (Readable.toWeb(body) as ReadableStream);
  return new Response(content, { status, headers: headers as Record<string, string> });
}

/** Node's `fetch`, which ignores the proxy variables, made to obey them. `waitsLong` lifts its 300 s limits. */
export async function proxiedFetch(
  input: string | URL | Request,
  init: RequestInit = {},
  { waitsLong = false, asGiven = false } = {},
): Promise<Response> {
  const send = asGiven ? sendAsGiven : fetch;
  if (!waitsLong && !readEitherCase('HTTPS_PROXY') && !readEitherCase('HTTP_PROXY')) return send(input, init);
  const { Dispatcher, getGlobalDispatcher, ProxyAgent } = await import('undici');
  let url = new URL(input instanceof Request ? input.url : input);
  let proxy = proxyFor(url);
  // A redirect is dispatched anew, and may take another route.
  const dispatch: Undici.Dispatcher['dispatch'] = (options, handler) => {
    url = new URL(String(options.origin));
    proxy = proxyFor(url);
    // Plain requests are forwarded, because most proxies open tunnels only to port 443.
    const agent = proxy && (agents.get(proxy.href) ?? new ProxyAgent({ uri: proxy.href, proxyTunnel: false }));
    if (proxy && agent) agents.set(proxy.href, agent);
    const limits = waitsLong && { headersTimeout: 0, bodyTimeout: 0 };
    return (agent ?? getGlobalDispatcher()).dispatch({ ...options, ...limits }, handler);
  };
  const route = { dispatcher: Object.assign(new Dispatcher(), { dispatch }) };
  const response = await send(input, { ...init, ...(route as object) }).catch((error: unknown) => {
    throw (proxy && !init.signal?.aborted && proxyFault(error, url, proxy)) || error;
  });
  // With no tunnel the proxy answers in the server's place, and with a page where an API would send JSON.
  const isPage = response.headers.get('content-type')?.startsWith('text/html');
  if (!proxy || url.protocol !== 'http:' || !isPage || ![403, 502, 503, 504].includes(response.status)) return response;
  await response.body?.cancel();
  throw refusal(response.status, url, proxy);
}
