import { z } from 'zod';
import { EXAM_FILE, type RunFolder } from '../../run/runFolder.ts';
import { formatVersion, readRecord } from '../../../util/files.ts';
import { isSuccess, KINDS } from './kinds.ts';

export const EXAM_PROJECT = 'exam';
/** Gives the truth of a run's altered copies. The goal check gives that of drawn episodes. */
export const ANSWER_KEY = { name: 'answer key' };

/** The answer key. It is stored apart from the episodes, so that no episode reveals its own kind to a judge. */
const examKeySchema = z.object({
  formatVersion,
  seed: z.number().int(),
  /** Names the scripts and the version of this package that recorded them. */
  edition: z.string(),
  /** By task id. */
  kinds: z.record(z.string(), z.enum(KINDS)),
  /** The ids, ordered so that the first 2, 4, 6 and so on are each a balanced sample. Older exams have none. */
  order: z.array(z.string()).optional(),
  /** The ids of the episodes that differ only in their video, two by two. */
  pairs: z.array(z.tuple([z.string(), z.string()])).optional(),
  /** For copies of a run's episodes: where each came from. */
  origins: z.record(z.string(), z.object({ project: z.string(), id: z.string() })).optional(),
});
export type ExamKey = z.infer<typeof examKeySchema>;

/** The first of every list, then the second of every list, and so on. */
export function inTurns<T>(lists: T[][]): T[] {
  const longest = Math.max(0, ...lists.map(({ length }) => length));
  return Array.from({ length: longest }, (_, turn) => lists.flatMap((list) => list.slice(turn, turn + 1))).flat();
}

/** The ids of the episodes that are judged under `--limit`. An odd limit is rounded down, so that no episode loses its twin. */
export function partOf({ kinds, order }: ExamKey, limit = Infinity): string[] {
  const byKind = (succeeds: boolean): string[] =>
    inTurns(
      KINDS.filter((kind) => isSuccess(kind) === succeeds).map((kind) =>
        Object.keys(kinds).filter((id) => kinds[id] === kind),
      ),
    );
  const all = order ?? inTurns([byKind(true), byKind(false)]);
  return limit >= all.length ? all : all.slice(0, limit - (limit % 2));
}

/** Absent unless the folder holds an exam. */
export const readExamKey = (run: RunFolder): ExamKey | undefined => readRecord(run.path(EXAM_FILE), examKeySchema);
