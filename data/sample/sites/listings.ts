import { html, type Markup } from '../../../util/markup.ts';
import { type Entry, entryPath, sitePath } from '../catalogue.ts';
import { sitePage, TAGLINES, type Visit } from './pageTemplate.ts';
import { picture, townMap } from './pictures.ts';

/** Cards or rows, as the site's style has it. */
export function entryList({ catalogue, site }: Visit, entries: Entry[]): Markup {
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

function listing(visit: Visit, entries: Entry[]): Markup {
  const list = entryList(visit, entries);
  return visit.site.kind === 'maps' ? html`<div class="split">${list}${townMap(entries)}</div>` : list;
}

export function homePage(visit: Visit): Markup {
  const { catalogue, site } = visit;
  const categories = [...new Set(site.entries.map(({ category }) => category))].sort();
  const links = categories.map(
    (category) => html`<a href="${sitePath(catalogue, site)}search?q=${encodeURIComponent(category)}">${category}</a>`,
  );
  return sitePage(
    visit,
    'Home',
    html`<section class="hero">
        <h1>${TAGLINES[site.kind]}</h1>
        <nav>${links}</nav>
      </section>
      <h2>Popular this week</h2>
      ${listing(visit, site.entries.slice(0, 10))}`,
  );
}

export function resultsPage(visit: Visit, query: string, entries: Entry[]): Markup {
  const heading = `${entries.length || 'No'} ${entries.length === 1 ? 'result' : 'results'} for “${query}”`;
  return sitePage(
    visit,
    `Search: ${query}`,
    html`<h2>${heading}</h2>
      ${listing(visit, entries)}`,
    query,
  );
}
