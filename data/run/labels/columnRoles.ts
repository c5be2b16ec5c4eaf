import { InputError } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';
import { columnKey, quoted, type TableRow } from '../../tasks/table/index.ts';
import { bare, COLUMNS_FLAG, findColumns, headersFor, type Columns, type TableKind } from './columns.ts';
import { SCORE_NAMES } from './label.ts';
import { answerIn, cellOf, mostly, numberIn } from './values.ts';

/** A column of successes and failures. Its header may name the agent or the person that they belong to. */
export interface AnswerColumn {
  header: string;
  agent?: string;
  annotator?: string;
}

export interface ColumnRoles {
  columns: Columns;
  /** Empty for a table that has only graded scores. */
  answers: AnswerColumn[];
  unused: string[];
}

/** Each column's cells that are not empty, by header. */
type CellsByColumn = Map<string, string[]>;

const ANSWER_SUFFIX = /(?<=.)[\s_-]+(human[\s_-]*)?(label|verdict|success)$/i;
const ONE_OF_SEVERAL_PEOPLE = /^(annotator|rater|label+er|reviewer|human|label)[\s_-]*\d+$/i;

function cellsOf(rows: TableRow[]): CellsByColumn {
  const spellings = new Set(rows.flatMap((row) => Object.keys(row.raw)));
  const headers = new Map([...spellings].map((header) => [columnKey(header), header.trim()]));
  return new Map(
    [...headers.values()].map((header) => [header, rows.map((row) => cellOf(row, header)).filter(Boolean)]),
  );
}

/** `website` and `intent` hold an address and an instruction in many tables. */
function withoutTextScores(columns: Columns, cells: CellsByColumn): Columns {
  const isScore = (text: string): boolean => numberIn(text) !== undefined;
  const text = SCORE_NAMES.filter((name) => !mostly(cells.get(columns[name] ?? ''), isScore));
  return { ...columns, ...Object.fromEntries(text.map((name) => [name, undefined])) };
}

function columnPerAgent(headers: string[]): AnswerColumn[] {
  const marked = headers.filter((header) => ANSWER_SUFFIX.test(header));
  return (marked.length > 0 ? marked : headers).map((header) => ({ header, agent: header.replace(ANSWER_SUFFIX, '') }));
}

function answerColumns(cells: CellsByColumn, columns: Columns, kind: TableKind): AnswerColumn[] {
  // A judge's table may head its verdicts "label" or "success". A verdict is never taken for a human label.
  const single = kind === 'label' ? columns.label : (columns.verdict ?? columns.label);
  if (single) return [{ header: single }];
  const candidates = [...cells.keys()]
    .filter((header) => header && !Object.values(columns).includes(header))
    .filter((header) => kind === 'verdict' || !/verdict$/i.test(header))
    .filter((header) => mostly(cells.get(header), (text) => answerIn(text) !== undefined));
  const people = candidates.filter((header) => kind === 'label' && ONE_OF_SEVERAL_PEOPLE.test(header));
  if (people.length > 0) return people.map((header) => ({ header, annotator: header }));
  return columns.agent ? [] : columnPerAgent(candidates);
}

/** Works out what each column of a label or verdict table holds. */
export function columnRolesOf(file: string, rows: TableRow[], kind: TableKind, named: Columns): ColumnRoles {
  const cells = cellsOf(rows);
  const columns = withoutTextScores(findColumns([...cells.keys()], named), cells);
  const answers = answerColumns(cells, columns, kind);
  const isGraded = SCORE_NAMES.every((name) => columns[name]);
  const missing = !columns.task_id ? 'task_id' : answers.length === 0 && !isGraded ? kind : undefined;
  const used = [...Object.values(columns), ...answers.map(({ header }) => header)];
  if (!missing) return { columns, answers, unused: [...cells.keys()].filter((header) => !used.includes(header)) };
  throw new InputError(
    `${displayPath(file)} has no ${missing} column. Its columns are ${[...cells.keys()].map(quoted).join(', ')}.\n` +
      `Name the right one with ${COLUMNS_FLAG[kind]} ${missing}=HEADER.`,
  );
}

/** Lists what was assumed about the columns, so that the user can check it. */
export function assumptions({ columns, answers, unused }: ColumnRoles, named: Columns): string[] {
  const agents = answers.flatMap(({ agent }) => agent ?? []);
  const isUsed = (wanted: string): boolean =>
    Object.values(columns).some((header) => header && columnKey(header) === columnKey(wanted));
  const guessed = (['task_id', 'agent'] as const).filter((field) => {
    const header = columns[field];
    const couldBeAnother = (field === 'agent' ? headersFor(field, unused) : unused).length > 0;
    return header && !named[field] && bare(header) !== bare(field) && couldBeAnother;
  });
  return [
    ...guessed.map((field) => `the ${field} is read from the column ${quoted(columns[field])}`),
    ...Object.values(named).flatMap((wanted) => (isUsed(wanted) ? [] : `no column is called ${quoted(wanted)}`)),
    ...(agents.length === 0 && !columns.agent
      ? ['no column names the agent, so all rows count as the same agent']
      : []),
    ...(agents.length > 0 ? [`read as one column per agent: ${agents.map(quoted).join(', ')}`] : []),
    ...(agents.length > 0 && unused.length > 0 ? [`not taken for agents: ${unused.map(quoted).join(', ')}`] : []),
  ];
}
