import { InputError } from '../../../util/errors.ts';
import { columnKey, quoted, type TableRow } from '../../tasks/table/index.ts';
import { SCORE_NAMES } from './label.ts';
import { answerIn, cellOf, numberIn, taskIdIn } from './values.ts';

export type TableKind = 'label' | 'verdict';

/** The usual headers of each field, best match first. Case, spaces and punctuation are ignored. */
const HEADERS = {
  task_id: ['task_id', 'task_no', 'task_number', 'id', 'task', 'task_nr', 'task_name', 'task_key', 'task_index'],
  agent: ['agent', 'agent_name', 'agent_id', 'project', 'model_name', 'model', 'system'],
  label: ['label', 'human_label', 'human', 'trajectory_success', 'success', 'successful', 'passed', 'result'],
  verdict: ['verdict', 'judge_verdict', 'published_verdict', 'predicted_label', 'prediction', 'outcome'],
  annotator: ['annotator', 'annotator_name', 'annotator_id', 'rater', 'labeller', 'labeler', 'reviewer', 'person'],
  repeat: ['repeat'],
  judge: ['judge', 'judge_name'],
  domain: ['domain'],
  video: ['video', 'video_id', 'vid'],
  note: ['note', 'notes', 'comment', 'comments'],
  website: ['website_score', 'website'],
  preference: ['preference_score', 'preference'],
  intent: ['intent_score', 'intent'],
};
type Field = keyof typeof HEADERS;
const FIELDS = Object.keys(HEADERS).filter((name): name is Field => name in HEADERS);

/** Where each field is in one table, by that table's own spelling of the header. */
export type Columns = Partial<Record<Field, string>>;

const COLUMNS_FLAG = { label: '--columns', verdict: '--verdict-columns' };

const bare = (header: string): string => columnKey(header).replaceAll('_', '');

/** Reads `agent=model,label=ok`. */
export function parseColumnsFlag(flag = ''): Columns {
  const pairs = flag.split(/,(?=[^,=]*=)/).filter((pair) => pair.trim());
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, name = '', header] = /^([^=]*)=\s*(.*\S)/.exec(pair) ?? [];
      const field = FIELDS.find((each) => bare(each) === bare(name));
      if (field && header) return [field, header];
      throw new InputError(
        `--columns has ${quoted(pair)}, but takes field=header for the fields ${FIELDS.join(', ')}.`,
      );
    }),
  );
}

/** The headers that could hold a field, best match first. */
function headersFor(field: Field, headers: string[]): string[] {
  return HEADERS[field].flatMap((name) => headers.filter((header) => bare(header) === bare(name)));
}

/** These headers identify the header row when the table has a title above it. */
export function expectedHeaders(named: Columns): string[] {
  return [...Object.values(named).map(columnKey), ...HEADERS.task_id, 'taskid', 'agent', 'label', 'verdict'];
}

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

const ANSWER_SUFFIX = /(?<=.)[\s_-]+(human[\s_-]*)?(label|verdict|success)$/i;
const ONE_OF_SEVERAL_PEOPLE = /^(annotator|rater|label+er|reviewer|human|label)[\s_-]*\d+$/i;

/** Whether more than half of a column's filled cells fit. A few typing mistakes must not hide it. */
function mostly(rows: TableRow[], header: string | undefined, read: (text: string) => unknown): boolean {
  const cells = rows.map((row) => cellOf(row, header)).filter(Boolean);
  return cells.filter((text) => read(text) !== undefined).length * 2 > cells.length;
}

/** If a header that the user named is absent, the usual headers are tried, and a note says so. */
function findColumns(rows: TableRow[], headers: string[], named: Columns): Columns {
  const find = (name?: string): string | undefined => headers.find((header) => name && bare(header) === bare(name));
  const taken = Object.values(named).map(find);
  const columns: Columns = {};
  for (const field of FIELDS) {
    columns[field] = find(named[field]) ?? headersFor(field, headers).find((header) => !taken.includes(header));
  }
  // `website` and `intent` hold an address and an instruction in many tables.
  for (const name of SCORE_NAMES) if (!mostly(rows, columns[name], numberIn)) delete columns[name];
  return columns;
}

function answerColumns(rows: TableRow[], free: string[], columns: Columns, kind: TableKind): AnswerColumn[] {
  // A judge's table may head its verdicts "label" or "success". A verdict is never taken for a human label.
  const single = kind === 'label' ? columns.label : (columns.verdict ?? columns.label);
  if (single) return [{ header: single }];
  const headers = free.filter(
    (header) => (kind === 'verdict' || !/verdict$/i.test(header)) && mostly(rows, header, answerIn),
  );
  const people = headers.filter((header) => kind === 'label' && ONE_OF_SEVERAL_PEOPLE.test(header));
  if (people.length > 0) return people.map((header) => ({ header, annotator: header }));
  if (columns.agent) return [];
  const marked = headers.filter((header) => ANSWER_SUFFIX.test(header));
  return (marked.length > 0 ? marked : headers).map((header) => ({ header, agent: header.replace(ANSWER_SUFFIX, '') }));
}

/** Headers that leave no doubt. Of `ID` and `Task`, or of `label` and `human_label`, either may be the one meant. */
const isExplicit = (header: string): boolean => /^taskid$|^human|verdict$/.test(bare(header));

/** The columns that could hold a field as well as the one that was taken for it, and that differ from that one. */
function rivalsOf(rows: TableRow[], field: Field, { columns, unused }: ColumnRoles): string[] {
  const taken = columns[field];
  if (taken === undefined || isExplicit(taken)) return [];
  const read = field === 'task_id' ? taskIdIn : answerIn;
  const differs = (other: string): boolean =>
    rows.some(
      (row) => cellOf(row, taken) && cellOf(row, other) && read(cellOf(row, taken)) !== read(cellOf(row, other)),
    );
  // With several agents a task comes up more than once. So ids that count the rows may only number them.
  const ids = rows.map((row) => Number(taskIdIn(cellOf(row, taken))));
  const hasAgents = new Set(rows.map((row) => cellOf(row, columns.agent))).size > 1;
  const numbersRows = field === 'task_id' && hasAgents && ids.every((id, index) => id === ids[0]! + index);
  // `task` often holds the instruction, and `result` the agent's answer.
  const readIfFits = field === 'task_id' ? (text: string) => /^(\S+|\S+ #?\d+)$/.exec(text)?.[0] : answerIn;
  const named = headersFor(field, unused).filter((header) => mostly(rows, header, readIfFits));
  return (numbersRows ? unused : named).filter(differs);
}

/** Works out what each column of a label or verdict table holds. If that is in doubt, it asks the user to say. */
export function columnRolesOf(name: string, rows: TableRow[], kind: TableKind, named: Columns): ColumnRoles {
  const spellings = new Set(rows.flatMap((row) => Object.keys(row.raw)));
  const headers = [...new Map([...spellings].map((header) => [columnKey(header), header.trim()])).values()];
  const columns = findColumns(rows, headers, named);
  const free = headers.filter((header) => header && !Object.values(columns).includes(header));
  const answers = answerColumns(rows, free, columns, kind);
  const roles = { columns, answers, unused: free.filter((each) => !answers.some(({ header }) => header === each)) };
  const refuse = (field: string, problem: string): never => {
    throw new InputError(`${name}${problem}\nName the right one with ${COLUMNS_FLAG[kind]} ${field}=HEADER.`);
  };
  const isGraded = SCORE_NAMES.every((score) => columns[score]);
  const missing = !columns.task_id ? 'task_id' : answers.length === 0 && !isGraded ? kind : undefined;
  if (missing) refuse(missing, ` has no ${missing} column. Its columns are ${headers.map(quoted).join(', ')}.`);
  for (const field of ['task_id', columns[kind] ? kind : 'label'] as const) {
    const taken = columns[field] ?? '';
    if (Object.values(named).some((each) => bare(each) === bare(taken))) continue;
    const rivals = rivalsOf(rows, field, roles).filter((header) => bare(taken) !== kind || isExplicit(header));
    const [role, choices] = [field === 'task_id' ? field : kind, [taken, ...rivals].map(quoted).join(' or ')];
    if (rivals.length > 0) refuse(role, `: is the ${role} in the column ${choices}? They differ.`);
  }
  return roles;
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
