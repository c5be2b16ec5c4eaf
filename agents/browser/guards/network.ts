import { lookup } from 'node:dns/promises';
import type { BrowserContext, CDPSession } from '@playwright/test';
import { ifAnswered, ignore } from '../../../util/timeouts.ts';
import type { Notices } from '../session/notices.ts';
import type { AddressRule, Resolve } from './addresses.ts';
import { isPurchaseRequest, purchaseRefusal } from './purchases.ts';

const LOOKUP_MS = 10_000;
const LOOKUP_KEPT_MS = 30_000;
/** Chromium's PDF viewer loads its own parts under other schemes, which no web page can ask for. */
const GUARDED_SCHEMES = ['http', 'https', 'file', 'ftp'];

export interface NetworkGuard {
  rule: AddressRule;
  allowPurchases: boolean;
  notices: Notices;
  /** On a browser server that workers share, other contexts have guards of their own. */
  isOurs: (contextId: string | undefined) => boolean;
}

export function addressRefusal(address: string, reason: string): string {
  const url = URL.parse(address);
  return `Refused to reach ${url?.host ? `${url.protocol}//${url.host}` : address}: ${reason}.`;
}

/** A name that cannot be resolved here is left to the browser, whose proxy may know it. */
export function systemResolver(): Resolve {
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
      .then((passes) =>
        passes
          ? browserCdp.send('Fetch.continueRequest', { requestId })
          : browserCdp.send('Fetch.failRequest', { requestId, errorReason }),
      )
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
