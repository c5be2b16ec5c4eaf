import { type Content, html, type Markup } from '../../../util/markup.ts';
import { entryPath, sitePath } from '../catalogue.ts';
import { sitePage, type SiteView } from './pageTemplate.ts';
import { picture } from './pictures.ts';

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
