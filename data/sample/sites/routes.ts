import MiniSearch from 'minisearch';
import type { Markup } from '../../../util/markup.ts';
import { CART_ROUTE } from '../cart.ts';
import { type Catalogue, type Entry, type Site, sitePath } from '../catalogue.ts';
import { detailPage } from './details.ts';
import { notFoundPage, portalPage, type Visit } from './pageTemplate.ts';
import { homePage, resultsPage } from './listings.ts';
import { cartPage, checkoutPage, orderedPage } from './shop.ts';

interface Request {
  url: URL;
  isPost: boolean;
  /** The item ids in the carts of all the sample's shops. */
  cart: string[];
}

export type Reply =
  | { page: Markup; status?: number }
  | { json: unknown }
  | { redirect: string; cart?: { mount: string; items: string[] } };

function search(site: Site, query: string): Entry[] {
  const index = new MiniSearch<Entry>({ fields: ['title', 'category', 'text'] });
  index.addAll(site.entries);
  const hits = index.search(query, { fuzzy: 0.2, prefix: true, boost: { title: 4, category: 2, text: 0.1 } });
  // The last results share only a word such as "the" with the query.
  const close = hits.filter(({ score }) => score >= (hits[0]?.score ?? 0) / 8);
  return close.flatMap(({ id }) => site.entries.filter((entry) => entry.id === id));
}

function shopRoute(visit: Visit, action: string, entry: Entry | undefined, request: Request): Reply | undefined {
  const { cart } = request;
  const change = (items: string[], next: string): Reply => ({
    redirect: sitePath(visit.catalogue, visit.site) + next,
    cart: { mount: visit.catalogue.mount, items },
  });
  if (!request.isPost) {
    const page = new Map([
      ['cart', cartPage],
      ['checkout', checkoutPage],
      ['ordered', orderedPage],
    ]).get(action);
    return page && { page: page(visit) };
  }
  if (action === 'add' && entry) return change([...cart, entry.id], 'cart');
  if (action === 'remove' && entry)
    return change(
      cart.filter((id) => id !== entry.id),
      'cart',
    );
  if (action === 'order')
    return change(
      cart.filter((id) => visit.cart.every((own) => own.id !== id)),
      'ordered',
    );
  return undefined;
}

function siteRoute(catalogue: Catalogue, site: Site, [action = '', id]: string[], request: Request): Reply | undefined {
  const entriesWith = (wanted: string | undefined): Entry[] => site.entries.filter((entry) => entry.id === wanted);
  const visit: Visit = { catalogue, site, cart: request.cart.flatMap(entriesWith) };
  const [entry] = entriesWith(id);
  if (action === '') return { page: homePage(visit) };
  if (action === 'item') return entry && { page: detailPage(visit, entry) };
  if (action === 'search') {
    const query = (request.url.searchParams.get('q') ?? '').slice(0, 200);
    return { page: resultsPage(visit, query, search(site, query)) };
  }
  return site.kind === 'shop' ? shopRoute(visit, action, entry, request) : undefined;
}

function sampleRoute(catalogue: Catalogue, [siteId = '', ...rest]: string[], request: Request): Reply | undefined {
  if (siteId === '') return { page: portalPage(catalogue) };
  if (siteId === CART_ROUTE) return { json: request.cart };
  const site = catalogue.sites.find(({ id }) => id === siteId);
  return site && siteRoute(catalogue, site, rest, request);
}

export function route(mounted: Map<string, Catalogue>, request: Request): Reply {
  const [mount = '', ...rest] = request.url.pathname.split('/').slice(1);
  const catalogue = mounted.get(mount);
  const [first] = mounted.keys();
  if (mount === '' && mounted.size === 1) return { redirect: `/${first}/` };
  const portals = catalogue ? [mount] : [...mounted.keys()];
  return (catalogue && sampleRoute(catalogue, rest, request)) ?? { page: notFoundPage(portals), status: 404 };
}
