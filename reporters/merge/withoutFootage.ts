// Ego4D's terms may govern the dataset's videos. A copy of a run that leaves them out can be shared, and so can every
// report that is made from the copy alone.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { JudgeIdentity } from '../../data/run/records.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { InputError } from '../../util/errors.ts';
import { displayPath, FORMAT_VERSION, formatVersion, readRecord, writeRecord } from '../../util/files.ts';
import { mergeInto } from './mergeRuns.ts';

/** Only what is named here is copied, so a new kind of file stays behind until it is known to be safe. */
const COPIED = [
  /^(plans|labels|calibrations)\/[^/]+\.json$/,
  /^usage\/[^/]+\.jsonl$/,
  // Calls only point at their pictures. An agent's log stays behind, since a program may print a frame in any form.
  /^attempts\/[^/]+\/[^/]+\/(restarts\/\d+\/)?(verdicts\/[^/]+\.json|transcript\/[^/]+\.jsonl|step-\d+\.(jpg|png))$/,
  /^attempts\/[^/]+\/[^/]+\/(restarts\/\d+\/)?((episode|software|assertions|error|restart)\.json|(steps|looks)\.jsonl)$/,
];

/** An error can quote a model request, with its frames in base64. A JSON escape is captured, so that it stays whole. */
const ESCAPE_OR_BASE64 = /(\\u.{4}|\\.)|[\w+/-]{1000}[\w+/=-]*/g;

/** Lists what was copied. It tells an earlier copy, which may be replaced, from a folder that holds anything else. */
const FILE_LIST = 'copied-files.json';
const fileListSchema = z.object({ formatVersion, files: z.array(z.string()) });

export const isWithoutFootage = (run: RunFolder): boolean => fs.existsSync(run.path(FILE_LIST));

const STAGING = '.copying';
const REPORTS = /^(summary\.(json|md|tex)$|results\.csv$|report\.html$|(report|allure-report|allure-results)\/)/;

const nameIn = (dir: string, file: string): string => path.relative(dir, file).split(path.sep).join('/');

function filesIn(dir: string): string[] {
  const entries = fs.existsSync(dir) ? fs.readdirSync(dir, { recursive: true, withFileTypes: true }) : [];
  return entries
    .filter((entry) => !entry.isDirectory())
    .map(({ parentPath, name }) => nameIn(dir, path.join(parentPath, name)));
}

function refuseFolderInUse(runs: RunFolder[], out: RunFolder): void {
  if (!fs.existsSync(out.dir)) return;
  const refusal = (problem: string): InputError =>
    new InputError(`${displayPath(out.dir)} ${problem}. With --no-footage, give --out a new or empty folder.`);
  if (runs.some(({ dir }) => fs.realpathSync(dir) === fs.realpathSync(out.dir))) throw refusal('is the run itself');
  const earlier = readRecord(out.path(FILE_LIST), fileListSchema);
  const copied = new Set(earlier && [FILE_LIST, ...earlier.files]);
  const isReplaceable = (name: string): boolean =>
    name.startsWith(`${STAGING}/`) ||
    path.basename(name) === '.DS_Store' ||
    copied.has(name) ||
    (earlier !== undefined && REPORTS.test(name));
  const other = filesIn(out.dir).find((name) => !isReplaceable(name));
  if (other) throw refusal(`already holds other files, such as ${other}, so it may hold footage`);
}

function contentWithoutFootage(file: string, name: string): Buffer | undefined {
  if (!COPIED.some((pattern) => pattern.test(name))) return undefined;
  // A plan stays as it is, because a task's content names its folder.
  if (name.startsWith('plans/') || !/\.jsonl?$/.test(name)) return fs.readFileSync(file);
  const text = fs.readFileSync(file, 'utf8');
  return Buffer.from(text.replace(ESCAPE_OR_BASE64, (_, escape?: string) => escape ?? '[encoded data left out]'));
}

/** Makes `out` a run folder with the records and the pages' screenshots of `runs`, and nothing of any video. */
export function copyWithoutFootage(runs: RunFolder[], out: RunFolder, judge?: JudgeIdentity): void {
  refuseFolderInUse(runs, out);
  // An earlier copy is removed only once the new one is whole.
  const staging = new RunFolder(out.path(STAGING));
  const remove = (dir: string): void => fs.rmSync(dir, { recursive: true, force: true });
  remove(staging.dir);
  try {
    mergeInto(runs, staging, { judge, read: (from, to) => contentWithoutFootage(from, nameIn(staging.dir, to)) });
    writeRecord(staging.path(FILE_LIST), { formatVersion: FORMAT_VERSION, files: filesIn(staging.dir).sort() });
    for (const name of fs.readdirSync(out.dir)) if (name !== STAGING) remove(out.path(name));
    for (const name of fs.readdirSync(staging.dir)) fs.renameSync(staging.path(name), out.path(name));
  } finally {
    remove(staging.dir);
  }
}
