import { InputError, isDiskFull, messageOf } from '../util/errors.ts';
import type { Attempt } from '../data/run/attempt.ts';
import { openLedger } from '../data/run/ledger.ts';
import type { PlannedProject } from '../data/run/projects.ts';
import type { Verdict } from '../data/run/records.ts';
import { projectResults } from '../data/run/results.ts';
import type { RunFolder } from '../data/run/runFolder.ts';
import { taskKey, type Task } from '../data/tasks/task.ts';
import { CapReachedError, FatalModelError } from '../models/errors.ts';
import { Meter } from '../models/meter.ts';
import type { Model } from '../models/model.ts';
import type { Judge } from './judge.ts';
import { identityOf, judgeEpisode, settledVerdict } from './judgeEpisode.ts';
import { mapConcurrently } from '../util/concurrently.ts';

/** Who judges one project. */
export interface Assignment {
  planned: PlannedProject;
  judge: Judge;
  model?: Model;
}

/** One saved episode and its judge. The episode is read when its turn comes. */
export interface Job extends Assignment {
  task: Task;
  repeat: number;
  attempt: Attempt;
  isSettled: boolean;
}

export interface JudgeRunOptions {
  /** Episodes at a time. */
  concurrency: number;
  /** The spending limit. It covers every call in the run's ledger, also those of earlier commands. */
  maxUsd?: number;
  signal: AbortSignal;
  onResult(job: Job, result: Verdict | { outcome: 'error'; reasoning: string }): void;
}

export function listJobs(run: RunFolder, assignment: Assignment): Job[] {
  const identity = identityOf(assignment.judge, assignment.model?.id);
  const jobs: Job[] = [];
  for (const { task, repeat, attempt, episode, verdicts } of projectResults([run], assignment.planned)) {
    const isSettled = settledVerdict(verdicts, identity) !== undefined;
    if (episode) jobs.push({ ...assignment, task, repeat, attempt, isSettled });
  }
  return jobs;
}

/** These errors would also happen for every later episode. */
function stopsTheRun(error: unknown): boolean {
  return (
    isDiskFull(error) ||
    error instanceof FatalModelError ||
    error instanceof CapReachedError ||
    error instanceof InputError
  );
}

/**
 * An error in one episode does not stop the others. An error that would repeat is thrown after running episodes end.
 */
export async function judgeRun(run: RunFolder, jobs: Job[], options: JudgeRunOptions): Promise<void> {
  const { concurrency, maxUsd, signal } = options;
  await mapConcurrently(jobs, concurrency, async (job) => {
    signal.throwIfAborted();
    const { planned, task, repeat, attempt, judge, model } = job;
    const scope = { project: planned.project, taskKey: taskKey(task), repeat };
    const meter = new Meter({ ledger: openLedger(run.dir), scope, maxUsd });
    try {
      await attempt.claim();
      const episode = attempt.episode();
      if (episode) options.onResult(job, await judgeEpisode({ run, attempt, episode, judge, model, meter, signal }));
    } catch (error) {
      signal.throwIfAborted();
      if (stopsTheRun(error)) throw error;
      options.onResult(job, { outcome: 'error', reasoning: messageOf(error) });
    } finally {
      attempt.release();
    }
  });
}
