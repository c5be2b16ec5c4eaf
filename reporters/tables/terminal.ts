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
export function wrapped(text: string): string {
  const indent = /^ */.exec(text)?.[0] ?? '';
  const items = printable(text)
    .trim()
    .split(/(?<= ·) /);
  const [first = '', ...pieces] = items.flatMap((item) =>
    stringWidth(indent + item) > WIDTH ? item.split(/ +/) : item,
  );
  const lines: string[] = [];
  let line = indent + first;
  for (const piece of pieces) {
    if (stringWidth(`${line} ${piece}`) <= WIDTH) {
      line += ` ${piece}`;
    } else {
      lines.push(line);
      line = indent + piece;
    }
  }
  return [...lines, line].join('\n');
}

/** Narrows the columns of text until the table fits. Figures are never cut. */
function columnWidths(header: string[], rows: string[][], isFigure: boolean[]): number[] {
  const widest = (column: number): number =>
    rows.reduce((most, row) => Math.max(most, stringWidth(row[column] ?? '')), 0);
  const widths = header.map((title, column) => Math.max(stringWidth(title), widest(column)));
  const floors = header.map((_, column) => (isFigure[column] ? widest(column) : NARROWEST_TEXT));
  for (let excess = sum(widths) + GAP.length * (widths.length - 1) - WIDTH; excess > 0; excess--) {
    const slack = widths.map((width, column) => width - (floors[column] ?? 0));
    const roomiest = slack.indexOf(Math.max(...slack));
    if ((slack[roomiest] ?? 0) <= 0) break;
    widths[roomiest] = (widths[roomiest] ?? 0) - 1;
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
  const grid = rows.length > 0 ? [line(header), rule, ...rows.map(line)] : [];
  return paragraphs([[wrapped(table.title)], grid, table.notes.map(wrapped)]);
}

export const textTables = (tables: Table[]): string => tables.map(textTable).join('\n\n\n');
