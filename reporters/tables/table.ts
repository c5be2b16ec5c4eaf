import { NONE, percent, range } from '../format.ts';
import type { Score } from '../stats/score.ts';

/** Plain text, which the terminal, Markdown and HTML each escape and lay out in their own way. */
export interface Table {
  title: string;
  header: string[];
  /** A first cell that starts with spaces belongs to the row above it. A row of one cell is a heading. */
  rows: string[][];
  notes: string[];
}

/** A column's title, and how to get its cell from an item. */
export type Column<T> = [title: string, cell: (item: T) => string | number];

/** A column or a note may be `false`, to leave it out. */
export type Columns<T> = (Column<T> | false)[];
export type Note = string | false;

export function tableOf<T>(title: string, items: T[], columns: Columns<T>, notes: Note[] = []): Table {
  const shown = columns.filter((column) => column !== false);
  const rows = items.map((item) => shown.map(([, cell]) => String(cell(item))));
  return { title, header: shown.map(([name]) => name), rows, notes: notes.filter((note) => note !== false) };
}

/** A table that has no rows does not apply to the run. */
export const withRows = (tables: Table[]): Table[] => tables.filter(({ rows }) => rows.length > 0);

export const SUCCESS_COLUMNS: Column<Pick<Score, 'successRate' | 'interval'>>[] = [
  ['Success', ({ successRate }) => percent(successRate)],
  ['95% interval', ({ interval }) => range(interval)],
];

const FIGURE = new RegExp(`^([-+<$]*\\d[\\d\\s.,:%/()–+-]*|${NONE}|unknown|withheld|)$`);

/** For each column, whether it holds figures, which are set flush right. */
export function figureColumns({ header, rows }: Table): boolean[] {
  return header.map((_, column) => column > 0 && rows.every((row) => FIGURE.test(row[column] ?? '')));
}
