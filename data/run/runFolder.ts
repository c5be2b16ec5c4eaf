import fs from 'node:fs';
import path from 'node:path';
import { rememberIn, type Remember } from '../../util/cache.ts';
import { InputError } from '../../util/errors.ts';
import { displayPath, FORMAT_VERSION, listFolder, readRecord, writeRecord } from '../../util/files.ts';
import { fileNameFor, hashOf } from '../../util/names.ts';
import { taskKey, type Task } from '../tasks/task.ts';
import { Attempt } from './attempt.ts';
import { planSchema, type Plan, type Setup } from './records.ts';

export const RUNS_DIR = 'runs';
/** Marks a folder as a judge's exam, which is no run of the user's. */
export const EXAM_FILE = 'exam.json';

export type NewPlan = Omit<Plan, 'formatVersion' | 'createdAt'> & { createdAt?: string };

/** The one source of truth for a run. Its format is in docs/run-folder.md. */
export class RunFolder {
  readonly dir: string;
  /** Model replies that several episodes share, such as a task's key points. */
  readonly remember: Remember;

  constructor(dir: string) {
    this.dir = path.resolve(dir);
    this.remember = rememberIn(this.path('cache'));
  }

  /** Opens a folder that must already hold a run. */
  static open(dir: string): RunFolder {
    const run = new RunFolder(dir);
    if (listFolder(run.path('plans')).length > 0) return run;
    const problem = fs.existsSync(dir) ? 'is not a run folder: it has no plans/' : 'does not exist';
    throw new InputError(`${displayPath(dir)} ${problem}. Name a folder made by a run or by \`ego2web import\`.`);
  }

  /** The run under `runs/` that was last started or resumed. */
  static latest(): RunFolder {
    const [latest] = listFolder(RUNS_DIR)
      .filter((dir) => fs.existsSync(path.join(dir, 'plans')) && !fs.existsSync(path.join(dir, EXAM_FILE)))
      .map((dir) => ({ dir, changed: fs.statSync(path.join(dir, 'plans')).mtimeMs }))
      .sort((a, b) => b.changed - a.changed);
    if (!latest) throw new InputError(`There is no run in ${RUNS_DIR}/ yet. Run \`npx playwright test\` first.`);
    return new RunFolder(latest.dir);
  }

  path(...segments: string[]): string {
    return path.join(this.dir, ...segments);
  }

  /** Oldest first. */
  plans(): Plan[] {
    return listFolder(this.path('plans'))
      .flatMap((file) => readRecord(file, planSchema) ?? [])
      .sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  }

  /** Plans are named by content, so shards copied into one folder overwrite nothing that differs. */
  savePlan({ createdAt = new Date().toISOString(), ...given }: NewPlan): void {
    const plan = { ...given, formatVersion: FORMAT_VERSION };
    const file = this.path('plans', `${fileNameFor(plan.project)}-${hashOf(plan)}.json`);
    writeRecord(file, { createdAt, ...plan });
  }

  /** For a project that has started no task. Each plan is rewritten in place, so that no reader finds two set-ups. */
  replaceSetup(project: string, setup: Setup): void {
    for (const file of listFolder(this.path('plans'))) {
      const plan = readRecord(file, planSchema);
      if (plan?.project === project) writeRecord(file, { ...plan, setup });
    }
  }

  attempt(project: string, task: Task, repeat = 0): Attempt {
    const name = repeat === 0 ? taskKey(task) : `${taskKey(task)}-r${repeat}`;
    return new Attempt(this.path('attempts', fileNameFor(project), name));
  }

  /** Holds the clip and frames of a task's clue span, for judges and people. */
  evidenceDir(task: Task): string {
    return this.path('evidence', taskKey(task));
  }
}
