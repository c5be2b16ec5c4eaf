import fs from 'node:fs';
import path from 'node:path';
import { formatSpan } from '../dataset/clues.ts';
import { TASK_FILE, UNVERIFIED_FILE } from '../dataset/layout.ts';
import { detectSites, siteTag } from '../dataset/sites.ts';
import { writeJsonAsGiven } from '../util/files.ts';
import { readTable, type TableRow } from '../table/index.ts';
import type { Draft } from './records.ts';
import { namesSite } from './words.ts';

function publishedRows(dir: string): TableRow[] {
  const file = path.join(dir, TASK_FILE);
  return fs.existsSync(file) ? readTable(file) : [];
}

/** -1 where no task has a whole number for its id. */
export function highestPublishedId(dir: string): number {
  const ids = publishedRows(dir).map(({ cells }) => Number(cells.id));
  return ids.filter(Number.isSafeInteger).reduce((a, b) => Math.max(a, b), -1);
}

/** The official columns, then where the task came from. Cues and target stay out: the task file gives nothing away. */
function rowOf(draft: Draft): Record<string, unknown> {
  const { review } = draft;
  const { instruction, domain, clues } = review ?? draft;
  const drafted = namesSite(instruction, draft.site) ? [siteTag(draft.site)] : [];
  return {
    id: draft.id,
    vid: draft.vid,
    instruction,
    domain,
    visual_clues: clues.map(formatSpan),
    sites: [...new Set([...drafted, ...detectSites(instruction)])],
    drafted_by: draft.models,
    ...(review && { verified_by: review.reviewer, verified_at: review.at, ratings: review.ratings }),
  };
}

/** Writes the task files. A row that a person added, or edited since its review, stays as they left it. */
export function publish(dir: string, drafts: Draft[]): void {
  const rows = new Map(publishedRows(dir).map((row) => [String(row.cells.id), row]));
  const draftVideos = new Map(drafts.map(({ id, vid }) => [String(id), vid]));
  const added = publishedRows(dir).filter(({ cells }) => draftVideos.get(String(cells.id)) !== String(cells.vid));
  const accepted = drafts
    .filter(({ review }) => review?.decision === 'accepted')
    .map((draft) => {
      const row = rows.get(String(draft.id));
      return row && row.cells.verified_at === draft.review?.at ? row.raw : rowOf(draft);
    });
  const waiting = drafts.filter(({ review, rejection }) => !review && !rejection);
  // Emptied first, so that no crash leaves a task in both files.
  const draftFile = path.join(dir, UNVERIFIED_FILE);
  writeJsonAsGiven(draftFile, []);
  writeJsonAsGiven(path.join(dir, TASK_FILE), [...added.map(({ raw }) => raw), ...accepted]);
  writeJsonAsGiven(draftFile, waiting.map(rowOf));
}
