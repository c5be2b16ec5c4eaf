import { oneLine } from '../../util/names.ts';
import { paragraphs, plural, printable } from '../format.ts';
import type { ResultRow } from '../summary/resultRow.ts';
import type { Summary } from '../summary/summary.ts';
import { figureColumns, tableOf, withRows, type Column, type Table } from '../tables/table.ts';
import { detailTables, provenanceLines, scoreTable } from '../tables/summaryTables.ts';

// A job summary in GitHub Actions may hold 1 MiB, so the lists are cut short.
const ID_LIMIT = 200;
const TASK_LIMIT = 50;
const TEXT_LIMIT = 200;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

function escaped(text: string): string {
  return printable(text)
    .trim()
    .replace(/[\\`*_[\]|~$]/g, '\\$&')
    .replace(/[&<>]/g, (character) => ENTITIES[character] ?? '');
}

const isIndented = (text: string): boolean => text.startsWith('  ');

/** A leading `#`, `-` or `1.` would open a block of its own. */
function bullet(note: string): string {
  return `${isIndented(note) ? '  ' : ''}- ${escaped(note).replace(/^(\d*)([#+.)-])/, '$1\\$2')}`;
}

export function markdownTable(table: Table, level = '###'): string {
  const cell = (text: string, column: number): string =>
    (column === 0 && isIndented(text) ? '&emsp;' : '') + escaped(text);
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const rule = figureColumns(table).map((isFigure) => (isFigure ? '--:' : '---'));
  const cells = (row: string[]): string[] => table.header.map((_, column) => cell(row[column] ?? '', column));
  const grid = [cells(table.header), rule, ...table.rows.map(cells)].map(line);
  const blocks = [[`${level} ${escaped(table.title)}`], table.rows.length > 0 ? grid : [], table.notes.map(bullet)];
  return paragraphs(blocks).trimEnd();
}

export const markdownTables = (tables: Table[]): string => tables.map((table) => markdownTable(table)).join('\n\n');

/** In a comment, GitHub would link `#3` to an issue and notify `@name`. It leaves code alone. */
export const withoutMentions = (markdown: string): string =>
  markdown.replace(/(?<![\\\w])(#\d+\b|@[a-z\d-]+)/gi, '`$1`');

const TASK_COLUMNS: Column<ResultRow>[] = [
  ['Agent', ({ project }) => project],
  ['Task', ({ task }) => `#${task.id}`],
  ['Outcome', ({ outcome }) => outcome],
  ['Instruction', ({ task }) => oneLine(task.instruction, TEXT_LIMIT)],
  ['Answer or error', ({ error, answer }) => oneLine(error ?? answer ?? '', TEXT_LIMIT)],
];

function notPassedTable(rows: ResultRow[]): Table {
  const notPassed = rows.filter(({ outcome }) => outcome !== 'passed' && outcome !== 'missing');
  const rest = notPassed.length - TASK_LIMIT;
  const note = rest > 0 && `results.csv and report.html have ${plural(rest, 'other')}.`;
  return tableOf('Tasks that did not pass', notPassed.slice(0, TASK_LIMIT), TASK_COLUMNS, [note]);
}

export function renderMarkdown(summary: Summary, rows: ResultRow[]): string {
  const tables = withRows([...Object.values(detailTables(summary)).flat(), notPassedTable(rows)]);
  const blocks = [
    markdownTable(scoreTable(summary, ID_LIMIT), '##'),
    ...tables.map((table) => markdownTable(table)),
    provenanceLines(summary).map(bullet).join('\n'),
  ];
  return `${blocks.join('\n\n')}\n`;
}
