import fs from 'node:fs';
import path from 'node:path';
import { EXAM_FILE, RunFolder, RUNS_DIR } from '../../data/run/runFolder.ts';
import { readExamKey, type ExamKey } from '../../data/sample/exam/key.ts';
import { drawScripts, type Script } from '../../data/sample/exam/scripts.ts';
import { InputError } from '../../util/errors.ts';
import { displayPath, FORMAT_VERSION, writeRecord } from '../../util/files.ts';
import { withLock } from '../../util/lock.ts';
import { hashOf } from '../../util/names.ts';
import { cachePath } from '../../util/paths.ts';

const DEFAULT_SEED = 1;

/** An exam's folder, which may be yet to be made. */
interface Exam {
  run: RunFolder;
  key: ExamKey;
  /** Absent once the folder holds the exam. */
  scripts?: Script[];
}

/** Raise this when the same scripts would be recorded differently. Until then, an exam carries on after an upgrade. */
const RECORDED_AS_IN = '0.2.0';

const folderName = ({ seed, edition }: ExamKey): string => `seed-${seed}-${edition}`;

function keyFor(seed: number, scripts: Script[]): ExamKey {
  const kinds = Object.fromEntries(scripts.map(({ task, kind }) => [task.id, kind]));
  return { formatVersion: FORMAT_VERSION, seed, edition: hashOf([RECORDED_AS_IN, scripts]).slice(0, 8), kinds };
}

/** Writes nothing. An exam that `out` already holds is used as it is, even one from an earlier version. */
export function findExam({ seed, out }: { seed?: number; out?: string }): Exam {
  const scripts = drawScripts(seed ?? DEFAULT_SEED);
  const key = keyFor(seed ?? DEFAULT_SEED, scripts);
  const run = new RunFolder(out ?? path.join(RUNS_DIR, 'exams', folderName(key)));
  const found = fs.statSync(run.dir, { throwIfNoEntry: false });
  if (!found || (found.isDirectory() && fs.readdirSync(run.dir).length === 0)) return { run, key, scripts };
  const stored = found.isDirectory() ? readExamKey(run) : undefined;
  if (stored && stored.seed === (seed ?? stored.seed)) return { run, key: stored };
  const problem = stored ? `holds the exam of seed ${stored.seed}` : 'is in use, and holds no exam';
  throw new InputError(`${displayPath(run.dir)} ${problem}. Give --out a new or empty folder.`);
}

/** Episodes are recorded in the cache and copied out, so that emptying the cache loses no paid verdict. */
export async function prepareExam({ run, key, scripts }: Exam): Promise<void> {
  if (!scripts) return;
  const { buildExam } = await import('./build.ts');
  const cached = new RunFolder(cachePath('exams', folderName(key)));
  await withLock(cached.dir, async () => {
    if (readExamKey(run)) return;
    await buildExam(cached, key.seed, scripts);
    // The folder appears whole or not at all.
    const copy = path.join(path.dirname(run.dir), `.${path.basename(run.dir)}.tmp`);
    fs.rmSync(copy, { recursive: true, force: true });
    fs.cpSync(cached.dir, copy, { recursive: true, mode: fs.constants.COPYFILE_FICLONE });
    writeRecord(path.join(copy, EXAM_FILE), key);
    if (fs.existsSync(run.dir)) fs.rmdirSync(run.dir);
    fs.renameSync(copy, run.dir);
  });
}
