import { stringify } from 'csv-stringify/sync';
import { SCORE_NAMES } from '../../data/run/labels/label.ts';
import { judgeLabel } from '../../data/run/attempt.ts';
import type { UsageTotal } from '../../data/run/ledger.ts';
import { isUnseen, totalCost } from '../summary/cost.ts';
import { failureTypeOf, humanLabelOf, successBy, successOf, type ResultRow } from '../summary/resultRow.ts';
import { judgesIn } from '../summary/judges.ts';
import { humanGrade } from '../stats/gradedAgreement.ts';
import type { Summary } from '../summary/summary.ts';

const bit = (success: boolean | undefined): number | undefined => (success === undefined ? undefined : Number(success));

type Cell = (row: ResultRow, summary: Summary) => string | number | undefined;

function usageColumns(prefix: string, usageOf: (row: ResultRow) => UsageTotal | undefined): Record<string, Cell> {
  const countedIn = (row: ResultRow): UsageTotal | undefined => (isUnseen(usageOf(row)) ? undefined : usageOf(row));
  return {
    [`${prefix}input_tokens`]: (row) => countedIn(row)?.inputTokens,
    [`${prefix}output_tokens`]: (row) => countedIn(row)?.outputTokens,
    [`${prefix}usd`]: (row) => usageOf(row) && (usageOf(row)?.usd ?? 'unknown'),
  };
}

/** Empty, not 0, where no call is on record: an imported run was not free. */
function totalOf({ cost }: ResultRow): UsageTotal | undefined {
  return Object.keys(cost).length > 0 ? totalCost([cost]) : undefined;
}

const gradeColumns = SCORE_NAMES.map((name): [string, Cell] => [`label_${name}`, (row) => humanGrade(row, name)]);

const COLUMNS: Record<string, Cell> = {
  agent: ({ project }) => project,
  task_id: ({ task }) => task.id,
  repeat: ({ repeat }) => repeat,
  domain: ({ task }) => task.domain,
  sites: ({ task }) => task.sites.join(', '),
  outcome: ({ outcome }) => outcome,
  verdict: ({ verdict }) => bit(successOf(verdict)),
  scored_by: ({ verdict }) => verdict && judgeLabel(verdict.judge),
  failure_type: failureTypeOf,
  website_score: ({ verdict }) => verdict?.scores?.website,
  preference_score: ({ verdict }) => verdict?.scores?.preference,
  intent_score: ({ verdict }) => verdict?.scores?.intent,
  label: (row) => bit(humanLabelOf(row)),
  label_notes: ({ labels }) => labels.flatMap(({ note }) => note || []).join('\n'),
  unverified: ({ task }) => Number(task.unverified ?? false),
  steps: ({ steps }) => steps,
  seconds: ({ seconds }) => seconds,
  ending: ({ ending }) => ending,
  ...usageColumns('', totalOf),
  ...usageColumns('agent_', ({ cost }) => cost.agent),
  ...usageColumns('video_', ({ cost }) => cost.video),
  ...usageColumns('judge_', ({ cost }) => cost.judge),
  ...usageColumns('history_', ({ cost }) => cost.history),
  instruction: ({ task }) => task.instruction,
  answer: ({ answer }) => answer,
  error: ({ error }) => error,
  saw_clue: ({ sawClue }) => bit(sawClue),
  video: ({ task }) => task.video?.id,
  subset_limit: ({ project }, { agents }) => agents[project]?.subset?.limit,
  subset_seed: ({ project }, { agents }) => agents[project]?.subset?.seed,
  ...Object.fromEntries(gradeColumns),
  tries: ({ tries }) => tries,
  earlier_faults: ({ earlierFaults }) => earlierFaults?.join(', '),
};

/** Each judge and check has a column, under this and its name. */
export const VERDICT_COLUMN = 'judged by ';

/** A spreadsheet may take a cell for a formula even after white space, and an apostrophe stops it. */
const FORMULA = /^\s*[=+\-@＝＋－＠]/;
const escapeFormula = (text: string): string => (FORMULA.test(text) ? `'${text}` : text);
export const unescapeFormula = (text: string): string =>
  text[0] === "'" && FORMULA.test(text.slice(1)) ? text.slice(1) : text;

export function renderCsv(summary: Summary, rows: ResultRow[]): string {
  const columns = { ...COLUMNS };
  for (const { label, judge } of judgesIn(rows)) columns[VERDICT_COLUMN + label] = (row) => bit(successBy(row, judge));
  const records = rows.map((row) => Object.values(columns).map((cell) => cell(row, summary)));
  return stringify([Object.keys(columns), ...records], { cast: { string: escapeFormula }, quoted_match: /[;\t\r]/ });
}
