import { html, html as svg, type Content, type Markup } from '../../../util/markup.ts';
import { seededRandom } from '../../../util/random.ts';
import { thingArt } from '../art.ts';
import { sitePath, type Catalogue, type SampleSite, type SiteEntry, type SiteKind } from '../catalogue.ts';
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

const LOGOS: Record<SiteKind, string> = {
  shop: 'M5 8h14l1 12H4zM9 11V7a3 3 0 0 1 6 0v4',
  video: 'M3 5h18v14H3zM10 9l5 3-5 3z',
  encyclopedia: 'M12 7Q8 4 3 5v13q5-1 9 2q4-3 9-2V5q-5-1-9 2v13',
  maps: 'M12 21Q5 14 5 10a7 7 0 0 1 14 0q0 4-7 11zM10 10a2 2 0 1 0 4 0a2 2 0 1 0-4 0',
  forum: 'M4 4h16v12H11l-5 4v-4H4zM8 8h8M8 12h5',
};

function logo(kind: SiteKind): Markup {
  return svg`<svg class="logo" viewBox="0 0 24 24" aria-hidden="true"><path d="${LOGOS[kind]}"/></svg>`;
}

export function picture({ thing }: SiteEntry): Markup {
  return svg`<svg class="picture" viewBox="-100 -168 200 188" aria-hidden="true" style="--tint: ${thing.colour}">
    <ellipse rx="72" ry="9" opacity=".15"/>${thingArt(thing)}</svg>`;
}

function pin({ id, thing }: SiteEntry): Markup {
  const random = seededRandom(id);
  return svg`<g transform="translate(${40 + random() * 520} ${60 + random() * 360})">
    <path d="M0 0Q-13-16-13-24a13 13 0 0 1 26 0Q13-16 0 0" fill="${thing.colour}" stroke="#fff" stroke-width="2"/>
    <circle cy="-24" r="5" fill="#fff"/></g>`;
}

export function townMap(places: SiteEntry[]): Markup {
  return svg`<svg class="map" viewBox="0 0 600 460" aria-hidden="true"><path d="M0 0h600v460H0z" fill="#ebe7de"/>
    <path d="M76 78l132-8 10 108-134 10zM372 286l128-8 8 104-128 10z" fill="#c3dfb4"/>
    <path d="M-10 350Q160 290 270 240T610 110" stroke="#a8d0ee" stroke-width="38" fill="none"/>
    <path d="M60 0l40 460M210 0l36 460M345 0l32 460M490 0l34 460M0 72l600-36M0 204l600-42M0 300l600-38M0 424l600-36" stroke="#fff" stroke-width="9"/>
    <path d="M130 0Q250 250 600 440" stroke="#f6d98a" stroke-width="12" fill="none"/>${places.map(pin)}</svg>`;
}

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
