import path from 'node:path';
import { html, type Content, type Markup } from '../../util/markup.ts';
import type { Outcome, TaskResult } from '../../data/run/results.ts';
import type { Fact } from '../summary/facts.ts';
import { figureColumns, withRows, type Table } from '../tables/table.ts';

export function pill(outcome: Outcome, text: string = outcome): Markup {
  return html`<span class="pill ${outcome}">${text}</span>`;
}

/** A file's address in a report. It is relative to the run folder, so it also works in a merged folder. */
export function addressOf({ run }: Pick<TaskResult, 'run'>, file: string): string {
  return path.relative(run.dir, file).split(path.sep).map(encodeURIComponent).join('/');
}

/** The address of the task list with these menus set. */
export function tasksAddress(filter: Record<string, string | undefined>): string {
  const choices = Object.entries(filter).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]));
  return `?${new URLSearchParams(choices)}#tasks`;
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

export const problem = (text: string): Markup => html`<div class="problem">${prose(text)}</div>`;

export function facts(entries: Fact[]): Content {
  const items = entries
    .filter(([, value]) => value)
    .map(
      ([name, value]) =>
        html`<dt>${name}</dt>
          <dd>${value}</dd>`,
    );
  return items.length > 0 && html`<dl class="facts">${items}</dl>`;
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

export const headedRow = (title: string, cells: Content, kind = ''): Markup =>
  html`<tr class="${kind}">
    <th>${title}</th>
    ${cells}
  </tr>`;

/** A table that scrolls sideways on a narrow screen. */
export function scrollingTable(attribute: Markup, head: Markup[], rows: Markup[]): Markup {
  return html`<div class="scroll">
    <table ${attribute}>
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
}

/** A table with more columns is not laid out as a grid on a phone. */
const NARROW_COLUMNS = 3;

function tableCard(table: Table, linkOf?: (name: string) => string): Markup {
  const classes = figureColumns(table).map((isFigure) => (isFigure ? 'figure' : ''));
  const head = table.header.map((title, column) => html`<th class="${classes[column]}">${title}</th>`);
  const rows = table.rows.map((row) => {
    const cells = classes.map((kind, column) => {
      const text = row[column] ?? '';
      const content = column === 0 && linkOf ? html`<a href="${linkOf(text)}">${text}</a>` : text;
      return html`<td class="${kind}" data-label="${table.header[column]}">${content}</td>`;
    });
    return html`<tr class="${indentOf(row[0])}">
      ${cells}
    </tr>`;
  });
  const grid = scrollingTable(html`class="${classes.length > NARROW_COLUMNS && 'wide'}"`, head, rows);
  return card(table.title, [grid, noteList(table.notes)]);
}

/** A card for each table that has rows. `linkOf` makes each row's first cell a link. */
export const tableCards = (tables: Table[], linkOf?: (name: string) => string): Markup[] =>
  withRows(tables).map((table) => tableCard(table, linkOf));
