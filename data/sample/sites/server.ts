import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import MiniSearch from 'minisearch';
import type { Markup } from '../../../util/markup.ts';
import { CART_ROUTE } from '../cart.ts';
import { type Catalogue, type SiteEntry, type SampleSite, sitePath } from '../catalogue.ts';
import { notFoundPage, portalPage, type SiteView } from './pageTemplate.ts';
import { detailPage, homePage, resultsPage, SHOP_PAGES } from './pages.ts';

const CART_COOKIE = 'cart';
const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
};

interface SiteRequest {
  url: URL;
  isPost: boolean;
  /** The item ids in the carts of all the sample's shops. */
  cart: string[];
}

type SiteReply =
  | { page: Markup; status?: number }
  | { json: unknown }
  | { redirect: string; cart?: { mount: string; items: string[] } };

function search(site: SampleSite, query: string): SiteEntry[] {
  const index = new MiniSearch<SiteEntry>({ fields: ['title', 'category', 'text'] });
  index.addAll(site.entries);
  const hits = index.search(query, { fuzzy: 0.2, prefix: true, boost: { title: 4, category: 2, text: 0.1 } });
  // The last results share only a word such as "the" with the query.
  const close = hits.filter(({ score }) => score >= (hits[0]?.score ?? 0) / 8);
  return close.flatMap(({ id }) => site.entries.filter((entry) => entry.id === id));
}

function siteRoute(catalogue: Catalogue, site: SampleSite, { url, isPost, cart }: SiteRequest): SiteReply | undefined {
  const [action = '', id] = url.pathname.split('/').slice(3);
  const entriesWith = (wanted: string | undefined): SiteEntry[] => site.entries.filter((entry) => entry.id === wanted);
  const view: SiteView = { catalogue, site, cart: cart.flatMap(entriesWith) };
  const [entry] = entriesWith(id);
  const query = (url.searchParams.get('q') ?? '').slice(0, 200);
  if (action === '') return { page: homePage(view) };
  if (action === 'item') return entry && { page: detailPage(view, entry) };
  if (action === 'search') return { page: resultsPage(view, query, search(site, query)) };
  if (site.kind !== 'shop') return undefined;

  const shopPage = SHOP_PAGES.get(action);
  if (!isPost) return shopPage && { page: shopPage(view) };
  const change = (items: string[], next: string): SiteReply => ({
    redirect: sitePath(catalogue, site) + next,
    cart: { mount: catalogue.mount, items },
  });
  const without = (entries: SiteEntry[]): string[] => cart.filter((item) => entries.every((each) => each.id !== item));
  if (action === 'add' && entry) return change([...cart, entry.id], 'cart');
  if (action === 'remove' && entry) return change(without([entry]), 'cart');
  return action === 'order' ? change(without(view.cart), 'ordered') : undefined;
}

/** A path has the form `/mount/site/action/id`. */
function route(mounted: Map<string, Catalogue>, request: SiteRequest): SiteReply {
  const [, mount = '', siteId = ''] = request.url.pathname.split('/');
  const mounts = [...mounted.keys()];
  if (mount === '' && mounts.length === 1) return { redirect: `/${mounts[0]}/` };
  const catalogue = mounted.get(mount);
  if (!catalogue) return { page: notFoundPage(mounts), status: 404 };
  if (siteId === '') return { page: portalPage(catalogue) };
  if (siteId === CART_ROUTE) return { json: request.cart };
  const site = catalogue.sites.find(({ id }) => id === siteId);
  return (site && siteRoute(catalogue, site, request)) ?? { page: notFoundPage([mount]), status: 404 };
}

function send(response: http.ServerResponse, reply: SiteReply): void {
  if ('redirect' in reply) {
    const cookie = reply.cart && `${CART_COOKIE}=${reply.cart.items.join('.')}; Path=/${reply.cart.mount}/; HttpOnly`;
    response.writeHead(303, { location: reply.redirect, ...(cookie && { 'set-cookie': cookie }) }).end();
  } else if ('json' in reply) {
    response.writeHead(200, { ...HEADERS, 'content-type': 'application/json' }).end(JSON.stringify(reply.json));
  } else {
    response.writeHead(reply.status ?? 200, { ...HEADERS, 'content-type': 'text/html; charset=utf-8' });
    response.end(reply.page.toString());
  }
}

/**
 * Serves each catalogue under its mount, on a free loopback port; of two with one mount, the later wins.
 * A cart lives in its browser's cookie, so the server has no state and tasks that run side by side share nothing.
 */
export async function serveSites(catalogues: Catalogue[]): Promise<{ origin: string; close(): void }> {
  const mounted = new Map(catalogues.map((catalogue) => [catalogue.mount, catalogue]));
  const server = http.createServer((request, response) => {
    const url = URL.parse(`http://127.0.0.1${request.url}`);
    if (!url) return void response.writeHead(400).end();
    const cookie = new RegExp(`(?:^|; )${CART_COOKIE}=([a-z0-9.-]*)`).exec(request.headers.cookie ?? '');
    const cart = cookie?.[1]?.split('.').filter(Boolean) ?? [];
    send(response, route(mounted, { url, isPost: request.method === 'POST', cart }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return { origin: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() };
}
