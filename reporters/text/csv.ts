import { stringify } from 'csv-stringify/sync';
import { judgeLabel } from '../../data/run/attempt.ts';
import { failureTypeOf, successOf, votesOf, type Row } from '../rows.ts';
import { humanLabel } from '../stats/agreement.ts';

const bit = (success: boolean | undefined): number | undefined => (success === undefined ? undefined : Number(success));

const COLUMNS: Record<string, (row: Row) => string | number | undefined> = {
  agent: ({ project }) => project,
  task_id: ({ task }) => task.id,
  repeat: ({ repeat }) => repeat,
  domain: ({ task }) => task.domain,
  sites: ({ task }) => task.sites.join(', '),
  outcome: ({ outcome }) => outcome,
  verdict: ({ verdict }) => bit(successOf(verdict)),
  scored_by: ({ verdict }) => verdict && judgeLabel(verdict.judge),
  failure_type: failureTypeOf,
  label: (row) => bit(humanLabel(votesOf(row))),
  label_notes: ({ labels }) => labels.flatMap(({ note }) => note || []).join('\n'),
  unverified: ({ task }) => Number(task.unverified ?? false),
  steps: ({ steps }) => steps,
  seconds: ({ seconds }) => seconds,
  ending: ({ ending }) => ending,
  instruction: ({ task }) => task.instruction,
  answer: ({ answer }) => answer,
  error: ({ error }) => error,
};

/** A spreadsheet may take a cell for a formula even after white space, and an apostrophe stops it. */
const inert = (text: string): string => (/^\s*[=+\-@＝＋－＠]/.test(text) ? `'${text}` : text);

export function renderCsv(rows: Row[]): string {
  const records = rows.map((row) => Object.values(COLUMNS).map((cell) => cell(row)));
  return stringify([Object.keys(COLUMNS), ...records], { cast: { string: inert }, quoted_match: /[;\t\r]/ });
}
