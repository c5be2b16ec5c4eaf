// What the task lists of both benchmarks share. Each message completes the sentence "<column> <value> ...".
import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { InputError } from '../../util/errors.ts';
import { columnKey, quoted, type TableRow } from './table/index.ts';
import { nestedValue } from './table/json.ts';
import { goalSchema } from './task.ts';

const PROBLEMS_SHOWN = 10;
export const MAX_TEXT = 10_000;

export const textSchema = z.string('must be text').max(MAX_TEXT, `is longer than the limit of ${MAX_TEXT} characters`);

/** How people, data frames and spreadsheets in several languages write "no" or "nothing". */
const NO = new RegExp(
  '^(0*|no?|f|false|off|none|nil|null|nan?|undefined|nope|not?(excluded|applicable)|included?|keep|ok|' +
    'falsch|faux|falso|onwaar|fałsz|ложь|nein|non|não|nee|nej|nie|нет|否|无|いいえ|なし|아니오)$',
);
const YES = /^(true|yes|1(\.0+)?)$/i;
const TICK = /^[✓✔✅☑]/u;

/** An `excluded` cell: the reason to leave a task out, or undefined to run it. */
const excludedSchema = z
  .union([z.string(), z.number(), z.boolean()], 'must be a reason, or empty')
  .transform(String)
  .refine(
    (cell) => /\p{L}|^([-–—]*|0+([.,]0+)?)$/u.test(cell) || YES.test(cell) || TICK.test(cell),
    'could mean yes or no. Write the reason, or leave it empty',
  )
  .transform((cell) => {
    if (YES.test(cell)) return 'no reason given';
    return !TICK.test(cell) && NO.test(cell.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')) ? undefined : cell;
  });

export const optionalColumns = {
  start_url: textSchema.regex(/^(https?:\/\/\S+|\/\S*)$/i, 'must be an http(s) address').optional(),
  goal: z.preprocess(nestedValue, goalSchema).optional(),
  excluded: excludedSchema.optional(),
};

/** The columns that are not `known`. One that seems meant to exclude tasks is refused, since they would run and be paid for. */
export function otherColumns({ place, raw }: TableRow, known: string[]): Record<string, unknown> {
  const others = Object.entries(raw).filter(([column]) => !known.includes(columnKey(column)));
  const [misspelt] =
    others.find(
      ([column]) =>
        distance(columnKey(column).replace(/^is_/, ''), 'excluded') <= 1 || columnKey(column) === 'exclusion',
    ) ?? [];
  if (misspelt && !Object.keys(raw).some((column) => columnKey(column) === 'excluded'))
    throw new InputError(
      `${place}: the column ${quoted(misspelt)} leaves no task out. Did you mean "excluded"? Rename it.`,
    );
  return Object.fromEntries(others);
}

export function describeIssue({ place, cells }: TableRow, { path: [key], message }: z.core.$ZodIssue): string {
  const column = String(key);
  if (cells[column] === undefined) return `${place}: ${column} is missing. Fill it in, or remove the row.`;
  const problem = column === 'goal' ? `is not a page, cart or answer goal (${message})` : message;
  return `${place}: ${column} ${quoted(cells[column])} ${problem}.`;
}

/** Shows the first few of many problems, so that the user can fix them together. */
export function listProblems(problems: string[]): string {
  const hidden = problems.length - PROBLEMS_SHOWN;
  return [...problems.slice(0, PROBLEMS_SHOWN), ...(hidden > 0 ? [`... and ${hidden} more.`] : [])].join('\n');
}
