import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { withLock } from '../util/lock.ts';
import { formatSpan, formatTime } from '../dataset/clues.ts';
import { videoFile } from '../dataset/layout.ts';
import { InputError } from '../util/errors.ts';
import {
  appendRecord,
  displayPath,
  FORMAT_VERSION,
  listFolder,
  readRecord,
  readRecordLines,
  writeRecord,
} from '../util/files.ts';
import type { Span } from '../task.ts';
import { highestPublishedId, publish } from './publish.ts';
import { reviewEntrySchema, reviewSchema, videoDraftsSchema } from './records.ts';
import type { Draft, NewReview, Review, VideoDrafts } from './records.ts';

export type { Draft, NewReview, Review };

/** Everything in a dataset folder that is not part of the official layout. */
export function authoringPath(dir: string, ...segments: string[]): string {
  return path.resolve(dir, 'authoring', ...segments);
}

export function readVideoDrafts(dir: string): VideoDrafts[] {
  return listFolder(authoringPath(dir, 'drafts')).flatMap((file) => readRecord(file, videoDraftsSchema) ?? []);
}

function readReviews(dir: string): Map<number, Review[]> {
  const reviews = new Map<number, Review[]>();
  for (const { draftId, at, review } of readRecordLines(authoringPath(dir, 'reviews.jsonl'), reviewEntrySchema)) {
    const earlier = reviews.get(draftId) ?? [];
    reviews.set(draftId, review ? [...earlier, { ...review, at }] : earlier.slice(0, -1));
  }
  return reviews;
}

/** Every draft in order of id, also those that screening rejected, each with its latest review. */
export function readDrafts(dir: string): Draft[] {
  if (!fs.existsSync(authoringPath(dir))) {
    throw new InputError(`${displayPath(dir)} holds no drafts. Make them with \`ego2web generate VIDEOS --out DIR\`.`);
  }
  const reviews = readReviews(dir);
  return readVideoDrafts(dir)
    .flatMap(({ drafts, vid, seconds, source, models }) => {
      const video = { vid, seconds, source, models, videoPath: videoFile(dir, vid) };
      return drafts.map((draft) => ({ ...draft, ...video, review: reviews.get(draft.id)?.at(-1) }));
    })
    .sort((a, b) => a.id - b.id);
}

/** Why spans cannot be a task's clues, if so. Times are written to the second, so an end may be rounded up. */
export function spanProblem(clues: Span[], seconds: number): string | undefined {
  if (clues.length === 0) return 'there is no clue span';
  const reversed = clues.find(({ start, end }) => end < start);
  if (reversed) return `${formatSpan(reversed)} ends before it starts`;
  const outside = clues.find(({ start, end }) => start >= seconds || end > Math.ceil(seconds));
  return outside && `${formatSpan(outside)} is not within the video, which ends at ${formatTime(seconds)}`;
}

/** Makes one change and rewrites the task files, while no other `generate` or `verify` does. */
function change<T>(dir: string, edit: () => T): Promise<T> {
  return withLock(authoringPath(dir, 'drafts'), async () => {
    const result = edit();
    publish(dir, readDrafts(dir));
    return result;
  });
}

/** Rewrites the task files from the drafts and reviews, as every change does. */
export function writeDataset(dir: string): Promise<void> {
  return change(dir, () => {});
}

/** Stores the drafts of one video that `build` makes, given the drafts so far and the first unused id. */
export function addVideoDrafts(
  dir: string,
  build: (earlier: Draft[], firstId: number) => VideoDrafts,
): Promise<VideoDrafts> {
  return change(dir, () => {
    const earlier = readDrafts(dir);
    const videoDrafts = build(earlier, Math.max(earlier.at(-1)?.id ?? -1, highestPublishedId(dir)) + 1);
    const file = authoringPath(dir, 'drafts', `${videoDrafts.vid}.json`);
    // Another process may have finished this video first, and its drafts may already have reviews.
    const existing = readRecord(file, videoDraftsSchema);
    if (!existing) writeRecord(file, videoDrafts);
    return existing ?? videoDrafts;
  });
}

function draftWithId(dir: string, draftId: number): Draft {
  const draft = readDrafts(dir).find(({ id }) => id === draftId);
  if (!draft) throw new InputError(`${displayPath(dir)} has no draft ${draftId}.`);
  return draft;
}

function log(dir: string, draftId: number, review: NewReview | null): Promise<Draft> {
  return change(dir, () => {
    const { seconds } = draftWithId(dir, draftId);
    const problem = review?.decision === 'accepted' && spanProblem(review.clues, seconds);
    if (problem) throw new InputError(`Draft ${draftId} cannot be accepted: ${problem}. Correct the span.`);
    const entry = { formatVersion: FORMAT_VERSION, draftId, at: new Date().toISOString(), review };
    appendRecord(authoringPath(dir, 'reviews.jsonl'), entry);
    return draftWithId(dir, draftId);
  });
}

/** The latest review of a draft counts, and overrules screening. Gives the draft as it now stands. */
export async function saveReview(dir: string, draftId: number, review: NewReview): Promise<Draft> {
  const { data, error } = reviewSchema.safeParse(review);
  if (error) throw new InputError(`The review of draft ${draftId} was not saved.\n${z.prettifyError(error)}`);
  return log(dir, draftId, data);
}

/** Goes back to the draft's review before the latest, or to none. */
export function undoReview(dir: string, draftId: number): Promise<Draft> {
  return log(dir, draftId, null);
}
