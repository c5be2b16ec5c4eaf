import { stripVTControlCharacters } from 'node:util';
import { sum } from '../stats/basics.ts';
import { figureColumns, type Table } from '../table.ts';

const WIDTH = 100;
const GAP = '  ';
const NARROWEST_TEXT = 12;
const DOUBLE_WIDTH =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\uff01-\uff60]/gu;

/** One line that can neither move the cursor nor reorder what is around it. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]+/gu, ' ');
}

function widthOf(text: string): number {
  return text.replace(/\p{M}/gu, '').replace(DOUBLE_WIDTH, '..').replace(/./gu, '.').length;
}

/** Cuts the middle, since the names of models and agents tend to differ at their ends. */
function squeezed(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const characters = Array.from(text);
  const [head, tail] = [characters.slice(0, width), characters.slice(-width)];
  const joined = (): string => `${head.join('')}…${tail.join('')}`;
  while (widthOf(joined()) > width) {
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
  const [first = '', ...pieces] = items.flatMap((item) => (widthOf(indent + item) > WIDTH ? item.split(/ +/) : item));
  const lines: string[] = [];
  let line = indent + first;
  for (const piece of pieces) {
    if (widthOf(`${line} ${piece}`) <= WIDTH) {
      line += ` ${piece}`;
    } else {
      lines.push(line);
      line = indent + piece;
    }
  }
  return [...lines, line].join('\n');
}

/** Text gives way until the table fits. Figures never do. */
function columnWidths(header: string[], rows: string[][], isFigure: boolean[]): number[] {
  const widest = (column: number): number => rows.reduce((most, row) => Math.max(most, widthOf(row[column] ?? '')), 0);
  const widths = header.map((title, column) => Math.max(widthOf(title), widest(column)));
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
        const cell = squeezed(cells[column] ?? '', width);
        const padding = ' '.repeat(width - widthOf(cell));
        return isFigure[column] ? padding + cell : cell + padding;
      })
      .join(GAP)
      .trimEnd();
  const rule = '─'.repeat(sum(widths) + GAP.length * (widths.length - 1));
  const grid = rows.length > 0 ? [line(header), rule, ...rows.map(line)] : [];
  const blocks = [[wrapped(table.title)], grid, table.notes.map(wrapped)].filter((block) => block.length > 0);
  return blocks.map((block) => block.join('\n')).join('\n\n');
}

export const textTables = (tables: Table[]): string => tables.map(textTable).join('\n\n\n');
