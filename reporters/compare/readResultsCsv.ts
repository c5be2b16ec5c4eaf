import { z } from 'zod';
import { OUTCOMES } from '../../data/run/results.ts';
import { describeIssue, listProblems } from '../../data/tasks/columns.ts';
import { idSchema } from '../../data/tasks/dataset/rows.ts';
import { readTable, type TableRow } from '../../data/tasks/table/index.ts';
import { InputError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { groupBy } from '../stats/basics.ts';
import { UNSEEN } from '../summary/cost.ts';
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

function resultRowIn(row: TableRow): ResultRow {
  const { data, error } = rowSchema.safeParse(row.cells);
  if (error) throw new InputError(listProblems(error.issues.map((issue) => describeIssue(row, issue))));
  const {
    agent,
    task_id: id,
    repeat,
    domain,
    outcome,
    scored_by: scorer,
    steps,
    seconds,
    usd,
    instruction,
    video,
  } = data;
  const others = Object.entries(row.raw).flatMap(([column, cell]) =>
    column.startsWith(VERDICT_COLUMN) && cell !== '' ? column.slice(VERDICT_COLUMN.length) : [],
  );
  // Only who gave a verdict is needed here, and not what it was.
  const verdicts = [...(scorer ? [scorer] : []), ...others].map(
    (name) => ({ judge: { name }, reportedModels: [] }) as unknown as ShortVerdict,
  );
  return {
    project: agent,
    task: { id, instruction, domain, sites: [], video: video === undefined ? undefined : { id: video, clues: [] } },
    repeat,
    outcome,
    steps,
    seconds,
    hasCrashed: data.earlier_faults.includes('agent'),
    verdict: scorer ? verdicts[0] : undefined,
    verdicts,
    reportedModels: [],
    retrievalMethods: [],
    labels: [],
    cost: usd === undefined ? {} : { agent: { ...UNSEEN.agent!, usd: usd === 'unknown' ? null : usd } },
  };
}

/** The projects in a results.csv of any release. It holds no set-up, and that of version 0.1.0 names no videos. */
export function readResultsCsv(file: string): ProjectRows[] {
  const table = readTable(file, COLUMNS);
  if (!table[0] || COLUMNS.some((column) => !(column in table[0]!.cells)))
    throw new InputError(`${displayPath(file)} is not a run's results.csv, which has rows of ${COLUMNS.join(', ')}.`);
  return [...groupBy(table.map(resultRowIn), ({ project }) => project)].map(([project, rows]) => {
    const byTask = [...groupBy(rows, ({ task }) => task.id).values()];
    const repeats = rows.reduce((most, { repeat }) => Math.max(most, repeat + 1), 1);
    const odd = byTask.find(
      (own) => own.length !== repeats || new Set(own.map(({ repeat }) => repeat)).size !== repeats,
    );
    if (odd) {
      throw new InputError(
        `${displayPath(file)} does not have exactly one row for each repeat of task ${odd[0]!.task.id} of "${project}". ` +
          'Copy it from the run folder again.',
      );
    }
    const tasks = byTask.map(([first]) => first!.task);
    const dataset = {
      benchmark: 'ego2web' as const,
      name: displayPath(file),
      isSample: false,
      hash: '',
      size: tasks.length,
    };
    return { plan: { project, dataset, setup: { agent: project, details: {} }, repeats, tasks }, rows };
  });
}
