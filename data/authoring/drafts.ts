import fs from 'node:fs';
import path from 'node:path';
import { withLock } from '../../util/lock.ts';
import { formatSpan, formatTime } from '../tasks/dataset/clues.ts';
import { videoFile } from '../tasks/dataset/fileNames.ts';
import { InputError } from '../../util/errors.ts';
import { displayPath, listFolder, readRecord, readRecordLines, writeRecord } from '../../util/files.ts';
import type { Span } from '../tasks/task.ts';
import { publish, publishedRows } from './publish.ts';
import { reviewEntrySchema, videoDraftsSchema } from './records.ts';
import type { Draft, Review, VideoDrafts } from './records.ts';

/** Everything in a dataset folder that is not part of the official layout. */
export function authoringPath(dir: string, ...segments: string[]): string {
  return path.resolve(dir, 'authoring', ...segments);
}

export function readVideoDrafts(dir: string): VideoDrafts[] {
  return listFolder(authoringPath(dir, 'drafts')).flatMap((file) => readRecord(file, videoDraftsSchema) ?? []);
}

export const reviewLogPath = (dir: string): string => authoringPath(dir, 'reviews.jsonl');

type ReviewHistory = Pick<Draft, 'reviewTimes' | 'lastRow'> & { reviews: Review[] };

function readReviews(dir: string): Map<number, ReviewHistory> {
  const histories = new Map<number, ReviewHistory>();
  for (const { draftId, at, review, replacedRow } of readRecordLines(reviewLogPath(dir), reviewEntrySchema)) {
    const history = histories.get(draftId) ?? { reviews: [], reviewTimes: [] };
    histories.set(draftId, history);
    history.lastRow = replacedRow ?? history.lastRow;
    const latest = history.reviews.pop();
    if (!review) continue;
    if (latest) history.reviews.push({ ...latest, row: replacedRow });
    history.reviews.push({ ...review, at });
    history.reviewTimes.push(at);
  }
  return histories;
}

/** Every draft in order of id, also those that screening rejected, each with its latest review. */
export function readDrafts(dir: string): Draft[] {
  if (!fs.existsSync(authoringPath(dir))) {
    throw new InputError(`${displayPath(dir)} holds no drafts. Make them with \`ego2web generate VIDEOS --out DIR\`.`);
  }
  const histories = readReviews(dir);
  return readVideoDrafts(dir)
    .flatMap(({ drafts, vid, seconds, source, models }) => {
      const video = { vid, seconds, source, models, videoPath: videoFile(dir, vid) };
      return drafts.map((draft) => {
        const { reviews = [], reviewTimes = [], lastRow } = histories.get(draft.id) ?? {};
        return { ...draft, ...video, review: reviews.at(-1), reviewTimes, lastRow };
      });
    })
    .sort((a, b) => a.id - b.id);
}

/** Says why spans cannot be a task's clues. Times are written to the second, so an end may be rounded up. */
export function spanProblem(clues: Span[], seconds: number): string | undefined {
  if (clues.length === 0) return 'there is no clue span';
  const reversed = clues.find(({ start, end }) => end < start);
  if (reversed) return `${formatSpan(reversed)} ends before it starts`;
  const outside = clues.find(({ start, end }) => start >= seconds || end > Math.ceil(seconds));
  return outside && `${formatSpan(outside)} is not within the video, which ends at ${formatTime(seconds)}`;
}

/** Runs `work` while no other `generate` or `verify` changes the folder. */
export function withDatasetLock<T>(dir: string, work: () => T): Promise<T> {
  return withLock(authoringPath(dir, 'drafts'), async () => work());
}

/** Rewrites the task files from the drafts and reviews, as every change does. */
export function writeDataset(dir: string): Promise<void> {
  return withDatasetLock(dir, () => publish(dir, readDrafts(dir)));
}

/** Stores the drafts of one video that `build` makes, given the drafts so far and the first unused id. */
export function addVideoDrafts(
  dir: string,
  build: (earlier: Draft[], firstId: number) => VideoDrafts,
): Promise<VideoDrafts> {
  return withDatasetLock(dir, () => {
    const earlier = readDrafts(dir);
    const ids = [...earlier.map(({ id }) => id), ...publishedRows(dir).map(({ cells }) => Number(cells.id))];
    const videoDrafts = build(earlier, ids.filter(Number.isSafeInteger).reduce((a, b) => Math.max(a, b), -1) + 1);
    const file = authoringPath(dir, 'drafts', `${videoDrafts.vid}.json`);
    // Another process may have finished this video first, and its drafts may already have reviews.
    const existing = readRecord(file, videoDraftsSchema);
    if (!existing) writeRecord(file, videoDrafts);
    publish(dir, readDrafts(dir));
    return existing ?? videoDrafts;
  });
}
