import { z } from 'zod';
import { isScored, OUTCOMES } from '../../data/run/results.ts';
import { describeIssue, listProblems } from '../../data/tasks/columns.ts';
import { idSchema } from '../../data/tasks/dataset/rows.ts';
import { readTable, type TableRow } from '../../data/tasks/table/index.ts';
import { InputError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { groupBy } from '../stats/basics.ts';
import { NO_USAGE } from '../summary/cost.ts';
import type { ProjectRows, ResultRow, ShortVerdict } from '../summary/resultRow.ts';
import { unescapeFormula, VERDICT_COLUMN } from '../text/csv.ts';

const COLUMNS = ['agent', 'task_id', 'outcome', 'instruction'];

const text = z.string('must be text').transform(unescapeFormula);
/** A spreadsheet may have saved it with a decimal comma. */
const figure = z.preprocess(
  (cell) => String(cell).replace(',', '.'),
  z.coerce.number('must be a number').nonnegative(),
);

const rowSchema = z.object({
  agent: text.default(''),
  task_id: idSchema.transform(unescapeFormula),
  repeat: figure.default(0),
  domain: text.default(''),
  outcome: z.enum(OUTCOMES, `must be one of ${OUTCOMES.join(', ')}`),
  scored_by: text.optional(),
  steps: figure.optional(),
  seconds: figure.optional(),
  usd: z.union([z.literal('unknown'), figure], 'must be a number, or "unknown"').optional(),
  instruction: text.default(''),
  video: text.optional(),
  earlier_faults: text.default(''),
});

/** The file names a judge only by its label. */
function verdictOf(label: string, outcome: ShortVerdict['outcome']): ShortVerdict {
  return { judge: { name: label }, outcome, episodeOutcome: outcome, reportedModels: [] };
}

function resultRowIn(row: TableRow): ResultRow {
  const { data, error } = rowSchema.safeParse(row.cells);
  if (error) throw new InputError(listProblems(error.issues.map((issue) => describeIssue(row, issue))));
  const { task_id: id, scored_by: scorer, repeat, domain, outcome, steps, seconds, usd, instruction, video } = data;
  const decided = outcome === 'passed' ? outcome : isScored(data) ? 'failed' : 'unjudged';
  const verdict = scorer ? verdictOf(scorer, decided) : undefined;
  const others = Object.entries(row.raw)
    .filter(([column, cell]) => column.startsWith(VERDICT_COLUMN) && cell !== '')
    .map(([column, cell]) => verdictOf(column.slice(VERDICT_COLUMN.length), Number(cell) ? 'passed' : 'failed'));
  return {
    project: data.agent,
    task: { id, instruction, domain, sites: [], video: video === undefined ? undefined : { id: video, clues: [] } },
    repeat,
    outcome,
    steps,
    seconds,
    hasCrashed: data.earlier_faults.includes('agent'),
    verdict,
    verdicts: verdict ? [verdict, ...others] : others,
    reportedModels: [],
    retrievalMethods: [],
    labels: [],
    cost: usd === undefined ? {} : { agent: { ...NO_USAGE, usd: usd === 'unknown' ? null : usd } },
  };
}

/** The projects in a results.csv of any release. It holds no set-up, and that of version 0.1.0 names no videos. */
export function readResultsCsv(file: string): ProjectRows[] {
  const name = displayPath(file);
  const table = readTable(file, COLUMNS);
  if (!table[0] || COLUMNS.some((column) => !(column in table[0]!.cells)))
    throw new InputError(`${name} is not a run's results.csv, which has rows of ${COLUMNS.join(', ')}.`);
  return [...groupBy(table.map(resultRowIn), ({ project }) => project)].map(([project, rows]) => {
    const byTask = [...groupBy(rows, ({ task }) => task.id).values()];
    const repeats = rows.reduce((most, { repeat }) => Math.max(most, repeat + 1), 1);
    const odd = byTask.find((own) => own.length !== repeats || new Set(own.map((row) => row.repeat)).size !== repeats);
    if (odd) {
      throw new InputError(
        `${name} does not have exactly one row for each repeat of task ${odd[0]!.task.id} of "${project}". ` +
          'Copy it from the run folder again.',
      );
    }
    const tasks = byTask.map(([first]) => first!.task);
    const dataset = { benchmark: 'ego2web' as const, name, isSample: false, hash: '', size: tasks.length };
    return { plan: { project, dataset, setup: { agent: project, details: {} }, repeats, tasks }, rows };
  });
}
