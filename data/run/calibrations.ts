import { z } from 'zod';
import { formatVersion, listFolder, readRecord, writeRecord } from '../../util/files.ts';
import { judgeKey } from './attempt.ts';
import { judgeIdentitySchema } from './records.ts';
import type { RunFolder } from './runFolder.ts';

export const CALIBRATIONS_DIR = 'calibrations';

/** What `calibrate --run` last found of one judge on altered copies of this run's episodes. It changes no score. */
const calibrationSchema = z.object({
  formatVersion,
  judge: judgeIdentitySchema,
  at: z.string(),
  /** The report that shows the copies, as seen from the run folder. */
  report: z.string(),
  /** By kind of copy. */
  kinds: z.record(z.string(), z.object({ wrong: z.number(), judged: z.number(), withoutVerdict: z.number() })),
});
export type Calibration = z.infer<typeof calibrationSchema>;

export function saveCalibration(run: RunFolder, calibration: Calibration): void {
  writeRecord(run.path(CALIBRATIONS_DIR, `${judgeKey(calibration.judge)}.json`), calibration);
}

export function readCalibrations(run: RunFolder): Calibration[] {
  return listFolder(run.path(CALIBRATIONS_DIR)).flatMap((file) => readRecord(file, calibrationSchema) ?? []);
}
