import { lookup } from 'node:dns/promises';
import type { BrowserContext, CDPSession } from '@playwright/test';
import ipaddr from 'ipaddr.js';
import { ifAnswered, ignore } from '../../../util/timeouts.ts';
import type { Notices } from '../session/notices.ts';
import { isPurchaseRequest, purchaseRefusal } from './purchases.ts';
import { InputError } from '../../../util/errors.ts';

const LOOKUP_MS = 10_000;
const LOOKUP_KEPT_MS = 30_000;
/** Chromium's PDF viewer loads its own parts under other schemes, which no web page can ask for. */
const GUARDED_SCHEMES = ['http', 'https', 'file', 'ftp'];

/** Gives the IP addresses of a host name, or none if it is unknown. */
type Resolve = (hostname: string) => Promise<string[]>;

/** Says why the browser may not reach an address, or gives undefined if it may. */
export type AddressRule = (address: string) => Promise<string | undefined>;

const DEFAULT_PORTS: Record<string, string> = { 'http:': '80', 'https:': '443' };
const LOCAL_NAME = /(^|\.)(localhost|local|internal|home\.arpa)$/;
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** An allowed host is `host` or `*.host` (any port), either with `:port`, a URL (its host and port) or a CIDR range. */
export function addressRule(allowedHosts: readonly string[], resolve = systemResolver()): AddressRule {
  const allowances = allowedHosts.map(parseAllowance);
  return async (address) => {
    const url = URL.parse(address);
    if (!url) return 'it is not a web address';
    if (!(url.protocol in DEFAULT_PORTS)) return 'only http and https addresses can be opened';
    const host = hostOf(url);
    const isAllowed = (name: string): boolean => allowances.some((allows) => allows(name, portOf(url)));
    if (isAllowed(host)) return undefined;
    if (LOCAL_NAME.test(host)) return 'it is a local or private address';
    if (ipaddr.isValid(host)) return isPublic(host) ? undefined : 'it is a local or private address';
    const isReachable = (await resolve(host)).every((ip) => isPublic(ip) || isAllowed(ip));
    return isReachable ? undefined : 'its name leads to a local or private address';
  };
}

function isPublic(ip: string): boolean {
  const address = ipaddr.process(ip);
  if (address.kind() === 'ipv4') return address.range() === 'unicast';
  // On an IPv6-only network every IPv4 site has such an address, which ends in its real one.
  if (address.match(NAT64)) return isPublic(address.toByteArray().slice(-4).join('.'));
  return address.range() === 'unicast' && address.match(GLOBAL_IPV6);
}

/** The URL parser has already turned spellings such as `0x7f.1` and `2130706433` into `127.0.0.1`. */
function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$|\.+$/g, '');
}

function portOf(url: URL): string | undefined {
  return url.port || DEFAULT_PORTS[url.protocol];
}

function parseAllowance(entry: string): (host: string, port?: string) => boolean {
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    return (host) =>
      ipaddr.isValid(host) && ipaddr.parse(host).kind() === range[0].kind() && ipaddr.parse(host).match(range);
  }
  const isUrl = /^https?:\/\//i.test(entry);
  const isBareIpv6 = ipaddr.IPv6.isValid(entry);
  const authority = isBareIpv6 ? `[${entry}]` : entry.replace(/^\*\./, '');
  const url = URL.parse(isUrl ? entry : `http://${authority}`);
  if (!url || (!isUrl && /[*/@]/.test(authority))) {
    throw new InputError(
      `The allowed host "${entry}" cannot be read. Write it like localhost:3000, *.corp.example or 10.1.0.0/16.`,
    );
  }
  const name = hostOf(url);
  const isAnyPort = !isUrl && !/:\d+$/.test(authority);
  return (host, port) =>
    (entry.startsWith('*.') ? host.endsWith(`.${name}`) : host === name) && (isAnyPort || port === portOf(url));
}

export interface NetworkGuard {
  rule: AddressRule;
  allowPurchases: boolean;
  notices: Notices;
  /** On a browser server that workers share, other contexts have guards of their own. */
  isOurs: (contextId: string | undefined) => boolean;
  onSent?: (url: string) => void;
}

export function addressRefusal(address: string, reason: string): string {
  const url = URL.parse(address);
  return `Refused to reach ${url?.host ? `${url.protocol}//${url.host}` : address}: ${reason}.`;
}

/** A name that cannot be resolved here is left to the browser, whose proxy may know it. */
function systemResolver(): Resolve {
  const known = new Map<string, { addresses: Promise<string[]>; until: number }>();
  const ask = async (hostname: string): Promise<string[]> =>
    (await ifAnswered(LOOKUP_MS, lookup(hostname, { all: true })))?.map(({ address }) => address) ?? [];
  return (hostname) => {
    let entry = known.get(hostname);
    if (!entry || entry.until < Date.now()) entry = { addresses: ask(hostname), until: Date.now() + LOOKUP_KEPT_MS };
    known.set(hostname, entry);
    return entry.addresses;
  };
}

/**
 * Holds each request of the whole browser until it is checked. Unlike `context.route`, this sees every hop of a
 * redirect and the requests of service workers and of tabs opened over CDP, and it leaves the HTTP cache on.
 */
export async function guardRequests(browserCdp: CDPSession, guard: NetworkGuard): Promise<void> {
  const mayPass = async (method: string, url: string, frameId: string, isDocument: boolean): Promise<boolean> => {
    const reason = await guard.rule(url);
    if (!reason && (guard.allowPurchases || !isPurchaseRequest(method, url))) return true;
    // Chromium has no target for a frame in its page's process. Its context is unknown, so we check its requests.
    const target = (await browserCdp.send('Target.getTargetInfo', { targetId: frameId }).catch(ignore))?.targetInfo;
    if (target && !guard.isOurs(target.browserContextId)) return true;
    const isTab = isDocument && target?.type === 'page';
    if (!reason) guard.notices.refuse(purchaseRefusal(`a request to ${new URL(url).pathname}`));
    else if (isTab) guard.notices.refuse(addressRefusal(url, reason));
    else guard.notices.add(addressRefusal(url, reason));
    // A new tab whose first page is refused would stay behind with nothing in it.
    if (isTab && !target.url) await browserCdp.send('Target.closeTarget', { targetId: frameId });
    return false;
  };
  browserCdp.on('Fetch.requestPaused', ({ requestId, request, frameId, resourceType }) => {
    const isDocument = resourceType === 'Document';
    // An aborted navigation leaves the agent on the page it came from, not on an error page.
    const errorReason = isDocument ? 'Aborted' : 'BlockedByClient';
    mayPass(request.method, request.url, frameId, isDocument)
      .catch(() => false)
      .then((passes) => {
        if (!passes) return browserCdp.send('Fetch.failRequest', { requestId, errorReason });
        guard.onSent?.(request.url);
        return browserCdp.send('Fetch.continueRequest', { requestId });
      })
      .catch(ignore);
  });
  await browserCdp.send('Fetch.enable', {
    patterns: GUARDED_SCHEMES.map((scheme) => ({ urlPattern: `${scheme}:*` })),
  });
}

/** Request interception does not see WebSockets. */
export async function guardWebSockets(context: BrowserContext, { rule, notices }: NetworkGuard): Promise<void> {
  await context.routeWebSocket(/./, async (socket) => {
    const reason = await rule(socket.url().replace(/^ws/, 'http'));
    if (!reason) return void socket.connectToServer();
    notices.add(addressRefusal(socket.url(), reason));
    await socket.close({ code: 1008 }).catch(ignore);
  });
}
