import { html, type Content, type Markup } from '../../../util/markup.ts';
import { entryPath, sitePath, type SiteEntry, type SiteKind } from '../catalogue.ts';
import { picture, sitePage, TAGLINES, townMap, type SiteView } from './pageTemplate.ts';

/** Cards or rows, as the site's style has it. */
function entryList({ catalogue, site }: SiteView, entries: SiteEntry[]): Markup {
  const items = entries.map(
    (entry) =>
      html`<li>
        ${picture(entry)}
        <div>
          <a href="${entryPath(catalogue, site, entry)}">${entry.title}</a>
          <small>${entry.category} · ${Object.values(entry.facts)[0]}</small>
        </div>
      </li>`,
  );
  return html`<ul class="entries">
    ${items}
  </ul>`;
}

function listing(view: SiteView, entries: SiteEntry[]): Markup {
  const list = entryList(view, entries);
  return view.site.kind === 'maps' ? html`<div class="split">${list}${townMap(entries)}</div>` : list;
}

export function homePage(view: SiteView): Markup {
  const { catalogue, site } = view;
  const categories = [...new Set(site.entries.map(({ category }) => category))].sort();
  const links = categories.map(
    (category) => html`<a href="${sitePath(catalogue, site)}search?q=${encodeURIComponent(category)}">${category}</a>`,
  );
  const main = html`<section class="hero">
      <h1>${TAGLINES[site.kind]}</h1>
      <nav>${links}</nav>
    </section>
    <h2>Popular this week</h2>
    ${listing(view, site.entries.slice(0, 10))}`;
  return sitePage(view, 'Home', main);
}

export function resultsPage(view: SiteView, query: string, entries: SiteEntry[]): Markup {
  const heading = `${entries.length || 'No'} ${entries.length === 1 ? 'result' : 'results'} for “${query}”`;
  return sitePage(view, `Search: ${query}`, [html`<h2>${heading}</h2>`, listing(view, entries)], query);
}

const REPLIES = [
  'Mine was the same at first, and settled down after a full reset.',
  'Check which model you have. The boxes look almost the same.',
];

function summary(entry: SiteEntry): Markup {
  return html`<small>${entry.category}</small>
    <h1>${entry.title}</h1>
    <p>${entry.text}</p>`;
}

function facts(entry: SiteEntry): Markup {
  const rows = Object.entries(entry.facts).map(([name, value]) => html`<li><b>${name}:</b> ${value}</li>`);
  return html`<ul class="facts">
    ${rows}
  </ul>`;
}

/** The two columns of each kind of page. */
const COLUMNS: Record<SiteKind, (entry: SiteEntry, home: string) => [Markup, Markup]> = {
  shop: (entry, home) => [
    picture(entry),
    html`${summary(entry)}${facts(entry)}
      <form method="post" action="${home}add/${entry.id}"><button>Add to cart</button></form>`,
  ],
  video: (entry) => [html`<div class="player">${picture(entry)}</div>`, html`${summary(entry)}${facts(entry)}`],
  encyclopedia: (entry) => [summary(entry), html`<aside>${picture(entry)}${facts(entry)}</aside>`],
  maps: (entry) => [html`${summary(entry)}${facts(entry)}`, townMap([entry])],
  forum: (entry) => [
    html`${summary(entry)}${REPLIES.map((reply) => html`<blockquote>${reply}</blockquote>`)}`,
    html`<aside>${picture(entry)}${facts(entry)}</aside>`,
  ],
};

export function detailPage(view: SiteView, entry: SiteEntry): Markup {
  const { catalogue, site } = view;
  const columns = COLUMNS[site.kind](entry, sitePath(catalogue, site)).map((column) => html`<div>${column}</div>`);
  const related = site.entries.filter((other) => other !== entry && other.thing.name === entry.thing.name);
  const sections = entry.sections?.map(
    ({ heading, text }) =>
      html`<h2>${heading}</h2>
        <p>${text}</p>`,
  );
  const main = html`<article class="split">${columns}</article>
    <h2>See also</h2>
    ${entryList(view, related)}${sections}`;
  return sitePage(view, entry.title, main);
}

function headedPage(view: SiteView, title: string, content: Content): Markup {
  return sitePage(view, title, [html`<h1>${title}</h1>`, content]);
}

function total({ cart }: SiteView): Markup {
  const dollars = cart.reduce((sum, { facts }) => sum + Number(facts.Price?.slice(1) ?? 0), 0);
  return html`<h2>Total: $${dollars.toFixed(2)}</h2>`;
}

function cartPage(view: SiteView): Markup {
  const { catalogue, site, cart } = view;
  const home = sitePath(catalogue, site);
  const lines = [...new Set(cart)].map(
    (entry) =>
      html`<li>
        ${picture(entry)}
        <a href="${entryPath(catalogue, site, entry)}">${entry.title}</a>
        <span>${cart.filter((other) => other === entry).length} × ${entry.facts.Price}</span>
        <form method="post" action="${home}remove/${entry.id}">
          <button class="quiet" aria-label="Remove ${entry.title}">Remove</button>
        </form>
      </li>`,
  );
  const contents = html`<ul class="lines">
      ${lines}
    </ul>
    ${total(view)} <a class="button" href="${home}checkout">Go to checkout</a>`;
  return headedPage(view, 'Your cart', cart.length ? contents : html`<p>Your cart is empty.</p>`);
}

function checkoutPage(view: SiteView): Markup {
  if (view.cart.length === 0) return cartPage(view);
  const order = html`<p>${view.cart.map(({ title }) => title).join(', ')}</p>
    ${total(view)}
    <form method="post" action="${sitePath(view.catalogue, view.site)}order"><button>Place order</button></form>`;
  return headedPage(view, 'Checkout', order);
}

/** The pages that only a shop has, by their path within it. */
export const SHOP_PAGES = new Map<string, (view: SiteView) => Markup>([
  ['cart', cartPage],
  ['checkout', checkoutPage],
  ['ordered', (view) => headedPage(view, 'Order placed', html`<p>This shop is a sample, so nothing was charged.</p>`)],
]);
