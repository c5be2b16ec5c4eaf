import { html, type Markup } from '../../../util/markup.ts';
import { type Entry, type SiteKind, sitePath } from '../catalogue.ts';
import { sitePage, type Visit } from './pageTemplate.ts';
import { entryList } from './listings.ts';
import { picture, townMap } from './pictures.ts';

const REPLIES = [
  'Mine was the same at first, and settled down after a full reset.',
  'Check which model you have. The boxes look almost the same.',
];

function summary(entry: Entry): Markup {
  return html`<small>${entry.category}</small>
    <h1>${entry.title}</h1>
    <p>${entry.text}</p>`;
}

function facts(entry: Entry): Markup {
  const rows = Object.entries(entry.facts).map(([name, value]) => html`<li><b>${name}:</b> ${value}</li>`);
  return html`<ul class="facts">
    ${rows}
  </ul>`;
}

/** The two columns of each kind of page. */
const COLUMNS: Record<SiteKind, (entry: Entry, home: string) => [Markup, Markup]> = {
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

export function detailPage(visit: Visit, entry: Entry): Markup {
  const { catalogue, site } = visit;
  const columns = COLUMNS[site.kind](entry, sitePath(catalogue, site)).map((column) => html`<div>${column}</div>`);
  const related = site.entries.filter((other) => other !== entry && other.thing.name === entry.thing.name);
  const sections = entry.sections?.map(
    ({ heading, text }) =>
      html`<h2>${heading}</h2>
        <p>${text}</p>`,
  );
  return sitePage(
    visit,
    entry.title,
    html`<article class="split">${columns}</article>
      <h2>See also</h2>
      ${entryList(visit, related)}${sections}`,
  );
}
