import fs from 'node:fs';
import path from 'node:path';
import { formatSpan } from '../tasks/dataset/clues.ts';
import { TASK_FILE, UNVERIFIED_FILE } from '../tasks/dataset/fileNames.ts';
import { detectSites, siteTag } from '../tasks/dataset/sites.ts';
import { writeJsonAsGiven } from '../../util/files.ts';
import { columnKey, readTable, type TableRow } from '../tasks/table/index.ts';
import type { Draft, TaskColumns } from './records.ts';
import { namesSite } from './words.ts';

/** The columns that a review writes. Any other column was added by a person. */
const REVIEW_COLUMNS = new Set(
  'id vid instruction domain visual_clues sites drafted_by verified_by verified_at ratings'.split(' '),
);

export function publishedRows(dir: string): TableRow[] {
  const file = path.join(dir, TASK_FILE);
  return fs.existsSync(file) ? readTable(file) : [];
}

const isFromReview = ({ cells }: TableRow, draft: Draft): boolean =>
  draft.reviewTimes.includes(String(cells.verified_at));

function rowFor(draft: Draft, rows: TableRow[]): TableRow | undefined {
  return rows.find(
    (row) =>
      String(row.cells.id) === String(draft.id) && (String(row.cells.vid) === draft.vid || isFromReview(row, draft)),
  );
}

/** The draft's row with any edits that a person made to it, unless a later review or an undo has outdated it. */
export function currentRow(draft: Draft, rows: TableRow[]): TableRow | undefined {
  const row = rowFor(draft, rows);
  if (!row || !isFromReview(row, draft)) return row;
  return row.cells.verified_at === draft.review?.at ? row : undefined;
}

/** The official columns, then where the task came from. The cues and the target are left out, as they are answers. */
function reviewColumns(draft: Draft): TaskColumns {
  const { review, lastRow } = draft;
  const { instruction, domain, clues } = review ?? draft;
  const drafted = namesSite(instruction, draft.site) ? [siteTag(draft.site)] : [];
  const keptSites = lastRow?.instruction === instruction ? lastRow.sites : undefined;
  return {
    id: draft.id,
    vid: lastRow?.vid ?? draft.vid,
    instruction,
    domain,
    visual_clues: clues.map(formatSpan),
    sites: keptSites ?? [...new Set([...drafted, ...detectSites(instruction)])],
    drafted_by: draft.models,
    ...(review && { verified_by: review.reviewer, verified_at: review.at, ratings: review.ratings }),
  };
}

/** After an undo, the earlier review gets back the row that it had. Columns that a person added always stay. */
function newRow(draft: Draft): TaskColumns {
  const columns = (row: TaskColumns, isOfReview: boolean): [string, unknown][] =>
    Object.entries(row).filter(([name]) => REVIEW_COLUMNS.has(columnKey(name)) === isOfReview);
  const reviewed = draft.review?.row ?? reviewColumns(draft);
  return Object.fromEntries([...columns(reviewed, true), ...columns(draft.lastRow ?? {}, false)]);
}

/** Writes every file in full before it replaces any, so that a full disk changes none of them. */
function replaceFiles(dir: string, files: [name: string, rows: TaskColumns[]][]): void {
  const staged = (name: string): string => path.join(dir, `.${name}.tmp`);
  try {
    for (const [name, rows] of files) writeJsonAsGiven(staged(name), rows);
    for (const [name] of files) fs.renameSync(staged(name), path.join(dir, name));
  } finally {
    for (const [name] of files) fs.rmSync(staged(name), { force: true });
  }
}

/** Writes the task files. Rows that a person added or edited stay as they are, except that of the draft `reviewedId`. */
export function publish(dir: string, drafts: Draft[], reviewedId?: number): void {
  const rows = publishedRows(dir);
  const ofDrafts = new Set(drafts.map((draft) => rowFor(draft, rows)));
  const tasks = rows.filter((row) => !ofDrafts.has(row)).map(({ raw }) => raw);
  const waiting: Draft[] = [];
  for (const draft of drafts) {
    const kept = draft.id === reviewedId ? undefined : currentRow(draft, rows);
    if (kept || draft.review?.decision === 'accepted') tasks.push(kept?.raw ?? newRow(draft));
    else if (!draft.review && !draft.rejection) waiting.push(draft);
  }
  const files: [string, TaskColumns[]][] = [
    [UNVERIFIED_FILE, waiting.map(newRow)],
    [TASK_FILE, tasks],
  ];
  // The file that loses a task is replaced first, so that a crash cannot leave the task in both.
  replaceFiles(dir, waiting.some((draft) => rowFor(draft, rows)) ? files.toReversed() : files);
}
