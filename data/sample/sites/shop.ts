import { html, type Markup } from '../../../util/markup.ts';
import { entryPath, sitePath } from '../catalogue.ts';
import { sitePage, type Visit } from './pageTemplate.ts';
import { picture } from './pictures.ts';

function total({ cart }: Visit): Markup {
  const dollars = cart.reduce((sum, { facts }) => sum + Number(facts.Price?.slice(1) ?? 0), 0);
  return html`<h2>Total: $${dollars.toFixed(2)}</h2>`;
}

export function cartPage(visit: Visit): Markup {
  const { catalogue, site, cart } = visit;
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
    ${total(visit)} <a class="button" href="${home}checkout">Go to checkout</a>`;
  return sitePage(
    visit,
    'Your cart',
    html`<h1>Your cart</h1>
      ${cart.length ? contents : html`<p>Your cart is empty.</p>`}`,
  );
}

export function checkoutPage(visit: Visit): Markup {
  if (visit.cart.length === 0) return cartPage(visit);
  return sitePage(
    visit,
    'Checkout',
    html`<h1>Checkout</h1>
      <p>${visit.cart.map(({ title }) => title).join(', ')}</p>
      ${total(visit)}
      <form method="post" action="${sitePath(visit.catalogue, visit.site)}order"><button>Place order</button></form>`,
  );
}

export function orderedPage(visit: Visit): Markup {
  return sitePage(
    visit,
    'Order placed',
    html`<h1>Order placed</h1>
      <p>This shop is a sample, so nothing was charged.</p>`,
  );
}
