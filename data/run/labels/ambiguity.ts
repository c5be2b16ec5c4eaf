import { InputError } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';
import { quoted, type TableRow } from '../../tasks/table/index.ts';
import type { ColumnRoles } from './columnRoles.ts';
import { bare, COLUMNS_FLAG, headersFor, type Columns, type Field, type TableKind } from './columns.ts';
import { answerIn, cellOf, mostly, taskIdIn } from './values.ts';

/** A field, the column that was chosen for it, and another column that could also hold it. */
type Ambiguity = [field: Field, taken: string, alternative: string | undefined];

const cellsIn = (rows: TableRow[], header?: string): string[] => rows.map((row) => cellOf(row, header));

function differ(rows: TableRow[], a: string, b: string, read: (text: string) => unknown): boolean {
  return rows.some((row) => cellOf(row, a) && cellOf(row, b) && read(cellOf(row, a)) !== read(cellOf(row, b)));
}

/** `ID` and `Task No` often only number the rows. Using them would join each label to another task's verdict. */
function taskAmbiguity(rows: TableRow[], { columns: { task_id: taken = '', agent }, unused }: ColumnRoles): Ambiguity {
  if (bare(taken) === 'taskid') return ['task_id', taken, undefined];
  const ids = cellsIn(rows, taken).map(taskIdIn);
  const countsRows = ids.every((id, index) => Number(id) === Number(ids[0]) + index);
  const isSharedByAgents = new Set(cellsIn(rows, agent)).size > 1;
  const alternative = unused.find((header) => {
    const cells = cellsIn(rows, header).filter(Boolean);
    if (!differ(rows, taken, header, taskIdIn)) return false;
    const holdsIds = mostly(cells, (text) => /^(\S+|\S+ #?\d+)$/.test(text));
    if (holdsIds && /^(id|task(n[or]|num(ber)?|name|key|ref|idx|index)?)$/.test(bare(header))) return true;
    // With several agents a task comes up more than once, which a running number cannot.
    const couldNameTasks = holdsIds ? mostly(cells, (text) => /\d/.test(text)) : bare(header).startsWith('task');
    return countsRows && isSharedByAgents && couldNameTasks && new Set(cells).size < cells.length;
  });
  return ['task_id', taken, alternative];
}

/** Of `success` and `result`, or of `label` and `human_label`, either may be the judge's. */
function answerAmbiguity(rows: TableRow[], { answers, unused }: ColumnRoles, kind: TableKind): Ambiguity {
  const taken = answers[0]?.header ?? '';
  const others = [
    ...headersFor(kind, unused),
    ...(headersFor(kind, [taken]).length > 0 ? [] : headersFor('label', unused)),
  ];
  const isPlain = (header: string): boolean => (kind === 'label' ? /^human/ : /verdict$/).test(bare(header));
  const alternative = others.find(
    (header) =>
      !isPlain(taken) &&
      (bare(taken) !== kind || isPlain(header)) &&
      mostly(cellsIn(rows, header).filter(Boolean), (text) => typeof answerIn(text) === 'boolean') &&
      differ(rows, taken, header, answerIn),
  );
  return [kind, taken, alternative];
}

/** Throws an error that asks the user to choose, if two columns could hold one field and their values differ. */
export function refuseAmbiguity(
  file: string,
  rows: TableRow[],
  roles: ColumnRoles,
  kind: TableKind,
  named: Columns,
): void {
  const isNamed = (header: string): boolean => Object.values(named).some((each) => bare(each) === bare(header));
  for (const [field, taken, alternative] of [taskAmbiguity(rows, roles), answerAmbiguity(rows, roles, kind)]) {
    if (alternative === undefined || isNamed(taken)) continue;
    throw new InputError(
      `${displayPath(file)}: is the ${field} in the column ${quoted(taken)} or ${quoted(alternative)}? They differ.\n` +
        `Name the right one with ${COLUMNS_FLAG[kind]} ${field}=HEADER.`,
    );
  }
}
