import { InputError } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';
import { quoted, readTable, type TableRow } from '../../tasks/table/index.ts';
import { assumptions, columnRolesOf, expectedHeaders, parseColumnsFlag } from './columns.ts';
import type { AnswerColumn, ColumnRoles, Columns, TableKind } from './columns.ts';
import { personKey, SCORE_NAMES, type Opinion, type Scores } from './label.ts';
import { answerIn, cellOf, numberIn, taskIdIn } from './values.ts';

export const COLUMNS_HELP = 'name the columns where they differ, such as agent=model,task_id=case,label=ok';

/** The agent of a table that names none. */
export const UNNAMED_AGENT = '(unnamed)';

/** One person's label, or one judge's verdict, on one attempt. */
export interface LabelRow extends Opinion {
  agent: string;
  taskId: string;
  repeat?: number;
  annotator?: string;
  judge?: string;
  domain?: string;
  video?: string;
  /** Opens a message about this row: `labels.csv, line 4`. */
  place: string;
}

interface LabelTable {
  rows: LabelRow[];
  /** What was left out or assumed, a sentence each, for the user to see. */
  notes: string[];
}

/** Counts a cell or row under a remark, such as `left out for having no answer`. */
type Remark = (text: string) => void;

function refuse(row: TableRow, header: string | undefined, wanted: string): never {
  const value = cellOf(row, header);
  throw new InputError(`${row.place}: ${quoted(header)} is ${value ? quoted(value) : 'empty'}. Write ${wanted}.`);
}

function scoresIn(row: TableRow, columns: Columns): Scores | undefined {
  const given = SCORE_NAMES.filter((name) => answerIn(cellOf(row, columns[name])) !== 'undecided').map((name) => {
    const score = numberIn(cellOf(row, columns[name]));
    return [name, score !== undefined && score <= 1 ? score : refuse(row, columns[name], 'a score from 0 to 1')];
  });
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

function successIn(row: TableRow, { header, agent }: AnswerColumn, remark: Remark): boolean | 'undecided' {
  const text = cellOf(row, header);
  // Online-Mind2Web writes 2 for "not executable". In any other table a 2 might be a grade, so it is refused.
  if (numberIn(text) === 2 && agent && /human.?label$/i.test(header)) {
    remark('marked 2 (not executable), counted as failure');
    return false;
  }
  return answerIn(text) ?? refuse(row, header, '1 or 0, yes or no, success or failure, or leave it empty');
}

/** If the table has no success column, Persona2Web's rule applies: success means that every score is 1. */
function successOf(scores: Scores = {}): boolean | 'undecided' {
  if (Object.values(scores).some((score) => score < 1)) return false;
  return SCORE_NAMES.every((name) => name in scores) || 'undecided';
}

function subjectOf(row: TableRow, columns: Columns): Omit<LabelRow, 'success'> {
  const optional = (header?: string): string | undefined => cellOf(row, header) || undefined;
  const repeat = optional(columns.repeat);
  if (repeat && !/^\d+(\.0+)?$/.test(repeat)) refuse(row, columns.repeat, 'a whole number, from 0');
  return {
    place: row.place,
    agent: columns.agent ? (optional(columns.agent) ?? refuse(row, columns.agent, "the agent's name")) : UNNAMED_AGENT,
    taskId: taskIdIn(optional(columns.task_id) ?? refuse(row, columns.task_id, "the task's id")),
    repeat: repeat ? Number(repeat) : undefined,
    annotator: optional(columns.annotator),
    judge: optional(columns.judge),
    domain: optional(columns.domain),
    video: optional(columns.video),
    note: optional(columns.note),
  };
}

function answersIn(row: TableRow, { columns, answers }: ColumnRoles, remark: Remark): LabelRow[] {
  const scores = scoresIn(row, columns);
  const given = answers.map((column) => ({ ...column, success: successIn(row, column, remark) }));
  return (given.length > 0 ? given : [{ header: '', success: successOf(scores) }]).flatMap(
    ({ header: _header, success, ...whose }) => {
      if (success !== 'undecided') return { ...subjectOf(row, columns), ...whose, success, scores };
      remark('left out for being empty or undecided');
      return [];
    },
  );
}

/** Keeps one vote for each person and attempt. Rows that name no person count as different people. */
function withoutRepeats(rows: LabelRow[], kind: TableKind, remark: Remark): LabelRow[] {
  const earlier = new Map<string, { first: LabelRow; count: number }>();
  return rows.flatMap((row) => {
    const voter = kind === 'label' ? row.annotator && personKey(row.annotator) : (row.judge ?? 'the judge');
    const key = JSON.stringify([row.agent, row.taskId, row.repeat, voter]);
    const { first, count } = earlier.get(key) ?? { first: row, count: 0 };
    earlier.set(key, { first, count: count + 1 });
    if (count === 0) return row;
    if (!voter) {
      remark('for an attempt already labelled, with no annotator, counted as from another person');
      return { ...row, annotator: `unnamed ${count + 1}` };
    }
    if (first.success !== row.success) {
      throw new InputError(
        `${row.place} contradicts ${first.place} on task ${quoted(row.taskId)} of ${quoted(row.agent)}. ` +
          `Remove one, or tell them apart in a column named ${kind === 'label' ? 'annotator' : 'judge'} or repeat.`,
      );
    }
    remark('left out for repeating an earlier row');
    return [];
  });
}

/** Reads labels or verdicts from CSV, JSON or JSON Lines. `columns` is the text of the `--columns` flag. */
export function readLabelTable(file: string, { kind, columns }: { kind: TableKind; columns?: string }): LabelTable {
  const named = parseColumnsFlag(columns);
  const table = readTable(file, expectedHeaders(named));
  if (table.length === 0) throw new InputError(`${displayPath(file)} has no rows. Is it the right file?`);
  const roles = columnRolesOf(displayPath(file), table, kind, named);
  const counts = new Map<string, number>();
  const remark: Remark = (text) => counts.set(text, (counts.get(text) ?? 0) + 1);
  const answers = table.flatMap((row) => answersIn(row, roles, remark));
  const rows = withoutRepeats(answers, kind, remark);
  const remarks = [...counts].map(([text, count]) => `${count} ${kind}${count === 1 ? '' : 's'} ${text}`);
  const notes = [...assumptions(roles, named), ...remarks];
  return { rows, notes: notes.map((note) => `${displayPath(file)}: ${note}.`) };
}
