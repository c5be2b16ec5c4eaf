import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Attempt } from '../../data/run/attempt.ts';
import { plannedProject, type PlannedProject } from '../../data/run/projects.ts';
import type { Episode, JudgeIdentity, Judgement } from '../../data/run/records.ts';
import { EXAM_FILE, RunFolder, RUNS_DIR } from '../../data/run/runFolder.ts';
import { EXAM_PROJECT, readExamKey, type ExamKey } from '../../data/sample/exam/key.ts';
import type { Task } from '../../data/tasks/task.ts';
import { linkOrCopy } from '../../util/copy.ts';
import { InputError } from '../../util/errors.ts';
import { displayPath, FORMAT_VERSION, isFolder, listFolder, writeRecord } from '../../util/files.ts';
import { withLock } from '../../util/lock.ts';

/** Episodes whose right verdicts are known. They are made only when they are needed. */
export interface Exam {
  key: ExamKey;
  /** The name of its folder under `runs/exams/`. */
  name: string;
  /** The fewest and the most steps that its episodes have on average, for the price. */
  steps: [number, number];
  /** The verdicts of the plan's judge are the right answers. */
  plan: Omit<PlannedProject, 'project' | 'repeats'>;
  /** Puts the episodes and the evidence of these tasks in the folder. */
  make(run: RunFolder, tasks: Task[]): Promise<void>;
}

export const keyIn = (dir?: string): ExamKey | undefined =>
  dir !== undefined && isFolder(dir) ? readExamKey(new RunFolder(dir)) : undefined;

/** The exam's folder and key. It writes nothing. A drawn exam that `out` already holds is used, even an older edition. */
export function findFolder({ key, name }: Exam, out?: string): [RunFolder, ExamKey] {
  const run = new RunFolder(out ?? path.join(RUNS_DIR, 'exams', name));
  if (!fs.existsSync(run.dir) || (isFolder(run.dir) && listFolder(run.dir).length === 0)) return [run, key];
  const stored = keyIn(run.dir);
  const isSame = (stored?.origins ?? key.origins) ? stored?.edition === key.edition : stored?.seed === key.seed;
  if (stored && isSame) return [run, stored];
  const held = stored?.origins ? 'holds copies of other episodes' : `holds the exam of seed ${stored?.seed}`;
  const problem = stored ? held : 'is in use, and holds no exam';
  throw new InputError(`${displayPath(run.dir)} ${problem}. Give --out a new or empty folder.`);
}

/** Adds whatever the folder lacks of these episodes, so a command that was killed carries on. */
export async function prepare(exam: Exam, run: RunFolder, ids: string[]): Promise<void> {
  const tasks = exam.plan.tasks.filter(({ id }) => ids.includes(id));
  if (!readExamKey(run)) writeRecord(run.path(EXAM_FILE), exam.key);
  await withLock(run.path(EXAM_FILE), async () => {
    const planned = new Set(examProject(run)?.tasks.map(({ id }) => id));
    const lacking = tasks.filter((task) => !planned.has(task.id) || !run.attempt(EXAM_PROJECT, task).episode());
    if (lacking.length === 0) return;
    await exam.make(run, lacking);
    run.savePlan({ ...exam.plan, project: EXAM_PROJECT, repeats: 1, tasks });
  });
}

export const examProject = (run: RunFolder): PlannedProject | undefined => plannedProject(run, EXAM_PROJECT);

/** Stores a copy of an episode, whose screenshots are in `source`, with its right verdict. */
export function addCopy(run: RunFolder, source: Attempt, original: Episode, truth: [JudgeIdentity, Judgement]): void {
  const episode = { ...original, id: randomUUID(), project: EXAM_PROJECT, repeat: 0 };
  const attempt = run.attempt(EXAM_PROJECT, episode.task);
  if (attempt.episode()) return;
  for (const name of episode.steps.flatMap(({ screenshot }) => screenshot ?? [])) {
    linkOrCopy(path.join(source.dir, name), path.join(attempt.dir, name));
  }
  const [judge, judgement] = truth;
  const stamp = { formatVersion: FORMAT_VERSION, episodeId: episode.id, judgedAt: new Date().toISOString() } as const;
  attempt.saveVerdict({ ...stamp, judge, ...judgement, reportedModels: [] });
  attempt.saveEpisode(episode);
}
