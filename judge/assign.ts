import type { Attempt } from '../data/run/attempt.ts';
import type { PlannedProject } from '../data/run/projects.ts';
import { GOAL_CHECK, type JudgeIdentity, type Verdict } from '../data/run/records.ts';
import { projectResults } from '../data/run/results.ts';
import type { RunFolder } from '../data/run/runFolder.ts';
import type { Task } from '../data/tasks/task.ts';
import type { Model } from '../models/model.ts';
import { createModel, requireModelId } from '../models/providers.ts';
import { InputError } from '../util/errors.ts';
import { continueUnderJudge } from './changedPrompt.ts';
import type { Judge } from './judge.ts';
import { identityOf, settledVerdict } from './judgeEpisode.ts';
import { builtInJudge } from './named.ts';

/** Who judges one project. */
interface Assignment {
  planned: PlannedProject;
  judge: Judge;
  model?: Model;
}

/**
 * The judge in the project's plan. An imported project has no planned judge. Its judge is the one that its episodes
 * name, or else the first judge that passed or failed one of them.
 */
function ownJudge(run: RunFolder, planned: PlannedProject): JudgeIdentity | undefined {
  if (planned.setup.judge) return planned.setup.judge;
  let first: Verdict | undefined;
  for (const { attempt, verdicts } of projectResults([run], planned)) {
    const [bound] = attempt.assertedJudges();
    if (bound) return bound;
    const settled = verdicts.find(({ outcome }) => outcome !== 'unjudged');
    if (settled && (!first || settled.judgedAt < first.judgedAt)) first = settled;
  }
  return first?.judge;
}

/** Records an imported project's judge with each episode, so that its score never mixes several judges' verdicts. */
export function bindToOwnJudge(run: RunFolder, planned: PlannedProject): void {
  const judge = planned.setup.judge ? undefined : ownJudge(run, planned);
  if (!judge) return;
  for (const { attempt, episode } of projectResults([run], planned)) {
    if (episode && attempt.assertedJudges().length === 0) attempt.saveAssertedJudges([judge]);
  }
}

/** A run checks its goals while it runs. Someone who judges it afterwards therefore wants the benchmark's judge. */
function defaultJudge({ project, dataset }: PlannedProject, earlier: JudgeIdentity | undefined): Judge {
  const name = earlier && earlier.name !== GOAL_CHECK.name ? earlier.name : dataset.benchmark;
  const judge = builtInJudge(name);
  if (judge) return judge;
  throw new InputError(`"${project}" was judged by "${name}", which is not built in. Give its module with --judge.`);
}

/** Without --judge or --model, the run's own are used, so the command finishes the judging that the run began. */
export function assignJudge(
  run: RunFolder,
  planned: PlannedProject,
  chosen: { judge?: Judge; modelId?: string },
): Assignment {
  const earlier = ownJudge(run, planned);
  const judge = chosen.judge ?? defaultJudge(planned, earlier);
  if (judge.usesModel === false) return { planned, judge };
  const modelId = requireModelId(chosen.modelId ?? earlier?.model, 'Judging');
  return { planned, judge, model: createModel(modelId, { remember: run.remember }) };
}

interface PromptChange {
  notice: string;
  /** Makes the new prompt the project's own. Absent for a finished project, which keeps its score. */
  adopt?: () => void;
}

/** Gives nothing unless the assigned judge is the project's own judge and its prompt has changed. */
export function changeOfPrompt(run: RunFolder, { planned, judge, model }: Assignment): PromptChange | undefined {
  const under = (identity?: JudgeIdentity): PlannedProject => ({
    ...planned,
    setup: { ...planned.setup, judge: identity },
  });
  const current = identityOf(judge, model?.id);
  const { plan, notice } = continueUnderJudge(run, under(ownJudge(run, planned)), under(current));
  if (!notice) return undefined;
  if (plan.setup.judge !== current) return { notice };
  const adopt = (): void => {
    if (planned.setup.judge) return run.savePlan(plan);
    for (const { attempt, episode } of projectResults([run], planned))
      if (episode) attempt.saveAssertedJudges([current]);
  };
  return { notice, adopt };
}

/** One saved episode and its judge. The episode is read when its turn comes. */
export interface Job extends Assignment {
  task: Task;
  repeat: number;
  attempt: Attempt;
  isSettled: boolean;
}

export function listJobs(run: RunFolder, assignment: Assignment): Job[] {
  const identity = identityOf(assignment.judge, assignment.model?.id);
  const jobs: Job[] = [];
  for (const { task, repeat, attempt, episode, verdicts, isVoid } of projectResults([run], assignment.planned)) {
    const isSettled = settledVerdict(verdicts, identity) !== undefined;
    if (episode && !isVoid) jobs.push({ ...assignment, task, repeat, attempt, isSettled });
  }
  return jobs;
}
