import path from 'node:path';
import { z } from 'zod';
import { describeIssue, listProblems, optionalColumns, otherColumns } from '../columns.ts';
import { InputError } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';
import { quoted, readTable, type TableRow } from '../table/index.ts';
import { levelOfFolder, levelOfPublished, LEVELS, publishedNumber, type Level } from './findFiles.ts';
import { nestedValue, textLines } from '../table/json.ts';

const word = z.union([z.string(), z.number()], 'must be text or a number').transform(String).optional();
const text = z.string('must be text').optional();

const rowSchema = z.object({
  task_id: word,
  user_id: word,
  persona: word,
  task_variant: word,
  level: word,
  intent: text,
  query: text,
  original_query: text,
  website: text,
  preference: z.unknown().optional(),
  preferences: z.unknown().optional(),
  unverified: z.union([z.boolean(), z.stringbool()], 'must be true or false').optional(),
  ...optionalColumns,
});
type Cells = z.infer<typeof rowSchema>;

/** One wording of a task. Wordings with the same `family` are called twins: the same task at different levels. */
export interface Query extends Pick<Cells, 'goal' | 'excluded' | 'unverified'> {
  file: string;
  place: string;
  id: string;
  user: string;
  family: string;
  level: Level;
  instruction: string;
  startUrl?: string;
  website?: string;
  preferences: string[];
  extra: Record<string, unknown>;
  /** One of the hub's ground-truth rows, which is the level-0 task only where no other row is. */
  isGroundTruth: boolean;
}

const BOLD = /\*\*(.+?)\*\*/gs;
const PUBLISHED_ID = /^(.+)_([A-Z])([123])?$/;

function identify(cells: Cells, place: string): { user: string; family: string; digit?: string } {
  const [, named, letter, digit] = PUBLISHED_ID.exec(cells.task_id ?? '') ?? [];
  const user = named ?? cells.persona ?? cells.user_id;
  const variant = letter ?? cells.task_variant ?? cells.task_id;
  if (user === undefined || variant === undefined) {
    throw new InputError(`${place}: it names no user. Give it a task_id such as "Sam_Lee_A1", or a user_id too.`);
  }
  if (/[/\\\p{Cc}]|^\./u.test(user)) throw new InputError(`${place}: the user ${quoted(user)} cannot name a file.`);
  return { user, family: `${user}_${variant}`, digit };
}

/** A `level` column and a `level_N` file name use the paper's numbers; folders and ids use the published ones. */
function levelOf(cells: Cells, digit: string | undefined, { file, place }: Pick<Query, 'file' | 'place'>): Level {
  const stated = cells.level ?? /level[ _-]?(\d)[^/\\]*([/\\][^/\\]+)?$/i.exec(file)?.[1];
  const found = cells.level === undefined ? (levelOfFolder(path.dirname(file)) ?? levelOfPublished(digit)) : undefined;
  const level = found ?? LEVELS.find((each) => String(each) === stated);
  if (level !== undefined) return level;
  throw new InputError(`${place}: its level is unknown. Give it a "level" of 0, 1 or 2, where 0 is the explicit one.`);
}

/** The published files have no ground truth but their wording: `Query: At kohls.com, find **size 32** chinos`. */
function readWording(wording: string): Pick<Query, 'instruction' | 'website' | 'preferences'> {
  const marked = wording.trim().replace(/^query\s*:\s*/i, '');
  const instruction = marked.replace(BOLD, '$1');
  return {
    instruction,
    website: /^at ([^,]{1,80}),/i.exec(instruction)?.[1]?.trim(),
    preferences: [...marked.matchAll(BOLD)].map(([, span = '']) => span.trim()),
  };
}

function toQueries(row: TableRow, file: string): Query[] {
  const { place } = row;
  const { data: cells, error } = rowSchema.safeParse(row.cells);
  if (error) throw new InputError(listProblems(error.issues.map((issue) => describeIssue(row, issue))));
  const { intent = cells.query, original_query: explicit, goal, excluded, unverified } = cells;
  if (!intent && !explicit) throw new InputError(`${place}: it has no "intent". Add the query, or remove the row.`);
  const { user, family, digit } = identify(cells, place);
  const stated = textLines(nestedValue(cells.preferences ?? cells.preference));
  const extra = otherColumns(row, Object.keys(rowSchema.shape));
  const query = (wording: string, level: Level, isGroundTruth: boolean): Query => {
    const { instruction, website, preferences } = readWording(wording);
    const truth = { website: cells.website ?? website, preferences: stated.length > 0 ? stated : preferences };
    const identity = { file, place, id: `${family}${publishedNumber(level)}`, user, family, level, isGroundTruth };
    return { ...identity, ...truth, instruction, startUrl: cells.start_url, goal, excluded, unverified, extra };
  };
  return [
    ...(intent ? [query(intent, levelOf(cells, digit, { file, place }), false)] : []),
    ...(explicit ? [query(explicit, 0, true)] : []),
  ];
}

const QUERY_COLUMNS = ['intent', 'query', 'original_query'];

/** A file outside the level folders is ignored if it holds no query. It may be the hub's metadata, for example. */
export function readQueries(file: string): Query[] {
  const rows = readTable(file, QUERY_COLUMNS);
  const holdsQueries = rows.some(({ cells }) => QUERY_COLUMNS.some((column) => column in cells));
  const isTaskFile = levelOfFolder(path.dirname(file)) !== undefined;
  if (isTaskFile && rows.length === 0) throw new InputError(`${displayPath(file)} is empty. Restore or remove it.`);
  return holdsQueries || isTaskFile ? rows.flatMap((row) => toQueries(row, file)) : [];
}
