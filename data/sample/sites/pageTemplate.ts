import { type Content, html, type Markup } from '../../../util/markup.ts';
import { type Catalogue, type SiteEntry, type SampleSite, type SiteKind, sitePath } from '../catalogue.ts';
import { logo } from './pictures.ts';
import { STYLE } from './style.ts';

/** One browser's view of one site. */
export interface SiteView {
  catalogue: Catalogue;
  site: SampleSite;
  /** What it has in this site's cart. */
  cart: SiteEntry[];
}

export const TAGLINES: Record<SiteKind, string> = {
  shop: 'Groceries from small makers',
  video: 'Videos on games and films',
  encyclopedia: 'The encyclopedia of small things',
  maps: 'Maps and places around town',
  forum: 'Where owners compare notes',
};

function page(title: string, body: Content): Markup {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width" />
        <link rel="icon" href="data:," />
        <title>${title}</title>
        ${STYLE}
      </head>
      <body>
        ${body}
        <footer>Part of the playwright-ego2web sample. Every name here is invented.</footer>
      </body>
    </html>`;
}

export function sitePage({ catalogue, site, cart }: SiteView, title: string, main: Content, query = ''): Markup {
  const home = sitePath(catalogue, site);
  return page(
    `${title} | ${site.name}`,
    html`<div class="${site.kind}" style="--brand: ${site.colour}">
      <header>
        <a class="brand" href="${home}">${logo(site.kind)}${site.name}</a>
        <form role="search" action="${home}search">
          <input
            type="search"
            name="q"
            value="${query}"
            aria-label="Search ${site.name}"
            placeholder="Search ${site.name}"
          />
          <button>Search</button>
        </form>
        ${site.kind === 'shop' && html`<a href="${home}cart">Cart (${cart.length})</a>`}
        <a href="/${catalogue.mount}/">All sites</a>
      </header>
      <main>${main}</main>
    </div>`,
  );
}

function portal(title: string, content: Content): Markup {
  return page(title, html`<main class="portal">${[html`<h1>${title}</h1>`, content]}</main>`);
}

export function portalPage(catalogue: Catalogue): Markup {
  const tiles = catalogue.sites.map(
    (site) =>
      html`<a href="${sitePath(catalogue, site)}" style="--brand: ${site.colour}">
        ${logo(site.kind)}<strong>${site.name}</strong> <span>${TAGLINES[site.kind]}</span>
      </a>`,
  );
  return portal('The sample web', [html`<p>Where would you like to go?</p>`, html`<nav>${tiles}</nav>`]);
}

export function notFoundPage(mounts: string[]): Markup {
  const links = mounts.map((mount) => html`<p><a href="/${mount}/">Start page of ${mount}</a></p>`);
  return portal('Page not found', links);
}
