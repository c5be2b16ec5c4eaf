import fs from 'node:fs';
import type { z } from 'zod';
import { InputError } from '../../util/errors.ts';
import { appendRecord, displayPath, FORMAT_VERSION } from '../../util/files.ts';
import type { TableRow } from '../tasks/table/index.ts';
import { readDrafts, reviewLogPath, spanProblem, withDatasetLock } from './drafts.ts';
import { currentRow, publish, publishedRows } from './publish.ts';
import { reviewSchema, type Draft, type NewReview } from './records.ts';

/** A draft, and its row in the task file if it has one. */
export interface DraftAndRow {
  draft: Draft;
  row?: TableRow;
}

function readDraftAndRow(dir: string, draftId: number): DraftAndRow {
  const draft = readDrafts(dir).find(({ id }) => id === draftId);
  if (!draft) throw new InputError(`${displayPath(dir)} has no draft ${draftId}.`);
  return { draft, row: currentRow(draft, publishedRows(dir)) };
}

/** A bad span may be the reason for a rejection, so only an accepted draft needs a valid one. */
const schemaFor = ({ seconds }: Draft): z.ZodType<NewReview> =>
  reviewSchema.superRefine(({ decision, clues }, context) => {
    const problem = decision === 'accepted' && spanProblem(clues, seconds);
    if (problem) context.addIssue(`Correct the clue span: ${problem}.`);
  });

/**
 * Stores the review that `decide` gives, and rewrites the task files: both or neither. Null undoes the latest review.
 * Nobody else can change the draft between `decide` and the save. The latest review counts, and overrules screening.
 */
export function saveReview(
  dir: string,
  draftId: number,
  decide: (current: DraftAndRow) => NewReview | null,
): Promise<DraftAndRow> {
  return withDatasetLock(dir, () => {
    const current = readDraftAndRow(dir, draftId);
    const given = decide(current);
    if (!given && !current.draft.review) return current;
    const review = given && schemaFor(current.draft).parse(given);
    const log = reviewLogPath(dir);
    const sizeBefore = fs.statSync(log, { throwIfNoEntry: false })?.size ?? 0;
    const at = new Date().toISOString();
    appendRecord(log, { formatVersion: FORMAT_VERSION, draftId, at, review, replacedRow: current.row?.raw });
    try {
      publish(dir, readDrafts(dir), draftId);
    } catch (error) {
      fs.truncateSync(log, sizeBefore);
      throw error;
    }
    return readDraftAndRow(dir, draftId);
  });
}
