import { html, type Markup } from '../../../util/markup.ts';
import { type SiteEntry, entryPath, type SiteKind, sitePath } from '../catalogue.ts';
import { sitePage, TAGLINES, type SiteView } from './pageTemplate.ts';
import { picture, townMap } from './pictures.ts';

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
