import { z } from 'zod';
import { EXAM_FILE, type RunFolder } from '../../run/runFolder.ts';
import { formatVersion, readRecord } from '../../../util/files.ts';
import { KINDS } from './kinds.ts';

export const EXAM_PROJECT = 'exam';

/** The answer key. It is stored apart from the episodes, so that no episode reveals its own kind to a judge. */
const examKeySchema = z.object({
  formatVersion,
  seed: z.number().int(),
  /** Names the scripts and the version of this package that recorded them. */
  edition: z.string(),
  /** By task id. */
  kinds: z.record(z.string(), z.enum(KINDS)),
});
export type ExamKey = z.infer<typeof examKeySchema>;

/** Absent unless the folder holds a finished exam. */
export const readExamKey = (run: RunFolder): ExamKey | undefined => readRecord(run.path(EXAM_FILE), examKeySchema);
