import stringWidth from 'string-width';
import { paragraphs, printable } from '../format.ts';
import { sum } from '../stats/basics.ts';
import { figureColumns, type Table } from './table.ts';

const WIDTH = 100;
const GAP = '  ';
const NARROWEST_TEXT = 12;

/** Cuts the middle, since the names of models and agents tend to differ at their ends. */
function truncateMiddle(text: string, width: number): string {
  if (stringWidth(text) <= width) return text;
  const characters = Array.from(text);
  const [head, tail] = [characters.slice(0, width), characters.slice(-width)];
  const joined = (): string => `${head.join('')}…${tail.join('')}`;
  while (stringWidth(joined()) > width) {
    if (head.length > tail.length) head.pop();
    else tail.shift();
  }
  return joined();
}

/** Wraps between the items of a list with ` · `, or else between words. */
function linesOf(text: string, width: number): string[] {
  const indent = /^ */.exec(text)?.[0] ?? '';
  const items = printable(text)
    .trim()
    .split(/(?<= ·) /);
  const [first = '', ...pieces] = items.flatMap((item) =>
    stringWidth(indent + item) > width ? item.split(/ +/) : item,
  );
  const lines: string[] = [];
  let line = indent + first;
  for (const piece of pieces) {
    if (stringWidth(`${line} ${piece}`) <= width) {
      line += ` ${piece}`;
    } else {
      lines.push(line);
      line = indent + piece;
    }
  }
  return [...lines, line];
}

export const wrapped = (text: string): string => linesOf(text, WIDTH).join('\n');

/** Narrows the columns until the table fits: first by breaking their titles, and then by cutting text. No figure is cut. */
function columnWidths(header: string[], rows: string[][], isFigure: boolean[]): number[] {
  const widest = (texts: string[]): number => texts.reduce((most, text) => Math.max(most, stringWidth(text)), 0);
  const cells = header.map((_, column) => widest(rows.map((row) => row[column] ?? '')));
  const widths = header.map((title, column) => Math.max(cells[column]!, stringWidth(title)));
  const uncut = header.map((title, column) => Math.max(cells[column]!, widest(title.split(' '))));
  const narrowest = cells.map((width, column) => (isFigure[column] ? width : NARROWEST_TEXT));
  for (const floors of [uncut, narrowest]) {
    while (sum(widths) + GAP.length * (widths.length - 1) > WIDTH) {
      const slack = widths.map((width, column) => width - floors[column]!);
      if (Math.max(...slack) <= 0) break;
      widths[slack.indexOf(Math.max(...slack))]!--;
    }
  }
  return widths;
}

export function textTable(table: Table): string {
  const isFigure = figureColumns(table);
  const [header = [], ...rows] = [table.header, ...table.rows].map((row) => row.map(printable));
  const widths = columnWidths(header, rows, isFigure);
  const line = (cells: string[]): string =>
    widths
      .map((width, column) => {
        const cell = truncateMiddle(cells[column] ?? '', width);
        const padding = ' '.repeat(width - stringWidth(cell));
        return isFigure[column] ? padding + cell : cell + padding;
      })
      .join(GAP)
      .trimEnd();
  const rule = '─'.repeat(sum(widths) + GAP.length * Math.max(0, widths.length - 1));
  // A title that is too wide takes more lines, and all titles end on the same one.
  const titles = header.map((title, column) => linesOf(title, widths[column]!));
  const height = Math.max(0, ...titles.map(({ length }) => length));
  const head = Array.from({ length: height }, (_, index) => titles.map((lines) => lines.at(index - height) ?? ''));
  const grid = rows.length > 0 ? [...head.map(line), rule, ...rows.map(line)] : [];
  return paragraphs([[wrapped(table.title)], grid, table.notes.map(wrapped)]);
}

export const textTables = (tables: Table[]): string => tables.map(textTable).join('\n\n\n');
