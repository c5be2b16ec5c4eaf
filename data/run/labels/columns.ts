import { InputError } from '../../../util/errors.ts';
import { columnKey, quoted } from '../../tasks/table/index.ts';

export type TableKind = 'label' | 'verdict';

/** The usual headers of each field, best match first. Case, spaces and punctuation are ignored. */
const HEADERS = {
  task_id: ['task_id', 'task_no', 'task_number', 'id', 'task'],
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
export type Field = keyof typeof HEADERS;
const FIELDS = Object.keys(HEADERS).filter((name): name is Field => name in HEADERS);

/** Where each field is in one table, by that table's own spelling of the header. */
export type Columns = Partial<Record<Field, string>>;

export const COLUMNS_FLAG = { label: '--columns', verdict: '--verdict-columns' };

export const COLUMNS_HELP = 'name the columns where they differ, such as agent=model,task_id=case,label=ok';

export const bare = (header: string): string => columnKey(header).replaceAll('_', '');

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
export function headersFor(field: Field, headers: string[]): string[] {
  return HEADERS[field].flatMap((name) => headers.filter((header) => bare(header) === bare(name)));
}

/** These headers identify the header row when the table has a title above it. */
export function expectedHeaders(named: Columns): string[] {
  return [...Object.values(named).map(columnKey), ...HEADERS.task_id, 'taskid', 'agent', 'label', 'verdict'];
}

/** If a header that the user named is absent, the usual headers are tried, and a note says so. */
export function findColumns(headers: string[], named: Columns): Columns {
  const find = (name?: string): string | undefined => headers.find((header) => name && bare(header) === bare(name));
  const taken = Object.values(named).map(find);
  const usual = (field: Field): string | undefined =>
    headersFor(field, headers).find((header) => !taken.includes(header));
  return Object.fromEntries(FIELDS.map((field) => [field, find(named[field]) ?? usual(field)]));
}
