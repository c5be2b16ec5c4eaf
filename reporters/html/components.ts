import { html, type Content, type Markup } from '../../data/util/markup.ts';
import type { Outcome } from '../../data/run/results.ts';
import { figureColumns, type Table } from '../tables/table.ts';

export function pill(outcome: Outcome, text: string = outcome): Markup {
  return html`<span class="pill ${outcome}">${text}</span>`;
}

export function card(title: string, body: Content): Markup {
  return html`<div class="card">
    <h3>${title}</h3>
    ${body}
  </div>`;
}

/** Shows free text and keeps its line breaks. */
export function prose(text: string): Markup {
  return html`<p class="prose">${text}</p>`;
}

export function facts(entries: [name: string, value: Content][]): Markup {
  const items = entries.filter(([, value]) => value !== undefined && value !== false && value !== '');
  return html`<dl class="facts">
    ${items.map(
      ([name, value]) =>
        html`<dt>${name}</dt>
          <dd>${value}</dd>`,
    )}
  </dl>`;
}

const indentOf = (text = ''): string => (text.startsWith('  ') ? 'sub' : '');

export function noteList(notes: string[], kind = 'notes'): Content {
  return (
    notes.length > 0 &&
    html`<ul class="${kind}">
      ${notes.map((note) => html`<li class="${indentOf(note)}">${note}</li>`)}
    </ul>`
  );
}

export function tableCard(table: Table): Markup {
  const classes = figureColumns(table).map((isFigure) => (isFigure ? 'figure' : ''));
  const head = table.header.map((title, column) => html`<th class="${classes[column]}">${title}</th>`);
  const rows = table.rows.map((row) => {
    const cells = classes.map((kind, column) => html`<td class="${kind}">${row[column]}</td>`);
    return html`<tr class="${indentOf(row[0])}">
      ${cells}
    </tr>`;
  });
  const grid = html`<div class="scroll">
    <table>
      <thead>
        <tr>
          ${head}
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
    </table>
  </div>`;
  return card(table.title, [grid, noteList(table.notes)]);
}
