import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { InputError, messageOf } from '../../../util/errors.ts';
import {
  describeIssue,
  listProblems,
  MAX_TEXT,
  optionalColumns,
  otherColumns,
  textSchema as text,
} from '../columns.ts';
import { quoted, readTable, type TableRow } from '../table/index.ts';
import type { Span, Task } from '../task.ts';
import { readSpans } from './clues.ts';
import { detectSites, domainLike, domainNamed, siteTag } from './sites.ts';
import { VIDEO_FOLDER } from './fileNames.ts';

const COLUMNS = ['id', 'vid', 'instruction', 'domain', 'visual_clues'];
const MAX_TASKS = 100_000;

// Each message completes the sentence "<column> <value> ...".
const texts = z.union([text.transform((one) => [one]), z.array(text)], 'must be text, or a list of texts');
const name = z
  .union([text, z.int().transform(String)], 'must be text or a whole number')
  .refine((value) => !/\p{Cc}/u.test(value), 'must be one line of plain text');

/** Removes invisible characters from pasted text. They would make the same instruction count as another task. */
function plainText(pasted: string): string {
  return stripVTControlCharacters(pasted)
    .replace(/[\u00A0\u202F]/g, ' ')
    .replace(/[^\P{Cc}\n\t]|[\u200B\uFEFF]/gu, '');
}

const CLUE_REMEDY = 'Write a span as 01:05-01:10, or leave it empty for the whole video.';

/** An unreadable clue is not an error, because the user may not have written the dataset. */
function cluesIn(cell: unknown): { spans: Span[]; problem?: string; doubtful?: string } {
  const written = cell === undefined ? [] : texts.safeParse(cell).data;
  if (!written) return { spans: [], problem: `must be text of at most ${MAX_TEXT} characters, or a list of texts` };
  try {
    const read = written.filter((each) => !/^\s*(\[\s*\])?\s*$/.test(each)).map(readSpans);
    return { spans: read.flatMap(({ spans }) => spans), doubtful: read.find((each) => each.doubtful)?.doubtful };
  } catch (error) {
    return { spans: [], problem: messageOf(error) };
  }
}

const staysInDataset = (file: string): boolean => !/^([/\\]|[a-z]:)|(^|[/\\])\.\.([/\\]|$)/i.test(file);

// Data frames write the id 7 as 7.0.
export const idSchema = name.transform((id) => id.replace(/^(\d+)\.0+$/, '$1'));
export const instructionSchema = text.transform(plainText);
export const domainSchema = name.transform((written, context) => {
  const [known, meant] = [domainNamed(written), domainLike(written)];
  if (!known && meant)
    context.addIssue(`is close to one of the paper's domains. Did you mean "${meant}"? If not, name yours differently`);
  if (!/\p{L}/u.test(written)) context.addIssue('must be a name, such as "E-Commerce" or one of your own');
  return known ?? plainText(written).trim();
});

const rowSchema = z.object({
  id: idSchema,
  vid: name.refine(staysInDataset, `leaves the dataset folder. Put the video in ${VIDEO_FOLDER}/ and give its name`),
  history: name
    .refine(staysInDataset, 'leaves the dataset folder. Put the file in it, and give its path from there')
    .transform((file) => file.replaceAll('\\', '/'))
    .optional(),
  instruction: instructionSchema,
  domain: domainSchema,
  sites: texts.transform((all) => all.flatMap((each) => each.split(/[,;|]/).map(siteTag)).filter(Boolean)).optional(),
  ...optionalColumns,
});

function toTask(row: z.infer<typeof rowSchema>, clues: Span[], unreadClue?: string): Task {
  return {
    id: row.id,
    instruction: row.instruction,
    domain: row.domain,
    sites: row.sites ? [...new Set(row.sites)] : detectSites(row.instruction),
    video: { id: row.vid, clues },
    ...(unreadClue && { unreadClue }),
    ...(row.history && { history: row.history }),
    ...(row.start_url && { startUrl: row.start_url }),
    ...(row.goal && { goal: row.goal }),
    ...(row.excluded && { excluded: row.excluded }),
  };
}

function checkColumns(rows: TableRow[]): void {
  const [first] = rows;
  if (!first) return;
  const missing = COLUMNS.filter((column) => !rows.some(({ cells }) => column in cells));
  if (missing.length === 0) return;
  throw new InputError(
    `${first.place}: there is no column ${missing.join(', ')}. ` +
      `A task list needs ${COLUMNS.join(', ')}; this one has ${quoted(Object.keys(first.raw).join(', '))}.`,
  );
}

export interface TaskRow {
  task: Task;
  extra: Record<string, unknown>;
  place: string;
  isEncodingGuessed: boolean;
  /** Numbers in its clue that were not read as times. */
  doubtful?: string;
}

function unreadClues(rows: TaskRow[]): string[] {
  return rows.flatMap(({ task, place }) => (task.unreadClue ? `${place}, task ${task.id}: ${task.unreadClue}.` : []));
}

/** Reads a task list whose ids must differ from one another and from those of `earlier`. */
export function readTaskRows(file: string, earlier: TaskRow[] = []): TaskRow[] {
  const rows = readTable(file, COLUMNS, MAX_TASKS);
  checkColumns(rows);
  const places = new Map(earlier.map(({ task, place }) => [task.id, place]));
  const problems: string[] = [];
  const tasks = rows.flatMap((row) => {
    const { place, cells, isEncodingGuessed } = row;
    const { data, error } = rowSchema.safeParse(cells);
    if (error) problems.push(...error.issues.map((issue) => describeIssue(row, issue)));
    if (!data) return [];
    const twin = places.get(data.id);
    if (twin) problems.push(`${place}: duplicate id ${quoted(data.id)}, also at ${twin}. Give each task its own.`);
    else places.set(data.id, place);
    const { spans, problem, doubtful } = cluesIn(cells.visual_clues);
    const unreadClue = problem && `visual_clues ${quoted(cells.visual_clues)} ${problem}`;
    const extra = otherColumns(row, [...COLUMNS, ...Object.keys(rowSchema.shape)]);
    return { task: toTask(data, spans, unreadClue), extra, place, isEncodingGuessed, doubtful };
  });
  const unread = unreadClues(tasks);
  // This many cannot be typing mistakes. The column has another format, or a spreadsheet has rewritten it.
  if (unread.length > Math.max(2, rows.length / 2)) problems.push(...unread.map((each) => `${each} ${CLUE_REMEDY}`));
  if (problems.length > 0) throw new InputError(listProblems(problems));
  return tasks;
}

/** What a user should check before paying for a run. */
export function noticesOn(rows: TaskRow[]): string[] {
  const toRun = rows.filter(({ task }) => task.excluded === undefined);
  const clues = [
    ...unreadClues(toRun).map((each) => `${each} Its clue is the whole video.`),
    ...toRun.flatMap(({ task, place, doubtful }) =>
      doubtful ? `${place}, task ${task.id}: ${quoted(doubtful)} in visual_clues is not taken as a time.` : [],
    ),
  ];
  const notices = clues.length === 0 ? [] : [...listProblems(clues).split('\n'), CLUE_REMEDY];
  // Czech or Turkish in its own Windows encoding reads as Western text with other accents. Only a person can tell.
  const words = rows.flatMap(
    ({ task, isEncodingGuessed }) => (isEncodingGuessed && task.instruction.match(/\p{L}+/gu)) || [],
  );
  const accented = [...new Set(words)].filter((word) => /\P{ASCII}/u.test(word)).join(' ');
  const encoding = `The task list is not UTF-8, so it was read as Windows-1252, which gives ${quoted(accented)}.`;
  return accented ? [...notices, `${encoding} If any letter is wrong, save it as UTF-8.`] : notices;
}
