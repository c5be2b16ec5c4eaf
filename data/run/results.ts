import type { Task } from '../tasks/task.ts';
import { differOnlyInPrompt, judgeKey, type Attempt } from './attempt.ts';
import type { Look } from './looks.ts';
import type { PlannedProject } from './projects.ts';
import type { AttemptError, Episode, JudgeIdentity, Step, Verdict } from './records.ts';
import type { Restart } from './restarts.ts';
import type { RunFolder } from './runFolder.ts';
import { FORMAT_VERSION } from '../../util/files.ts';

export const OUTCOMES = ['passed', 'failed', 'blocked', 'error', 'unjudged', 'missing'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What is known of one project's attempt at one task. */
export interface TaskResult {
  project: string;
  task: Task;
  repeat: number;
  run: RunFolder;
  attempt: Attempt;
  outcome: Outcome;
  episode?: Episode;
  /** Every judge's verdict, oldest first. */
  verdicts: Verdict[];
  /** The verdict behind the outcome. */
  verdict?: Verdict;
  error?: AttemptError;
  /** The episode met an outage, so it is not judged and the task is to be run again. */
  isVoid?: boolean;
  /** The task's other starts. After a merge, they are those of every folder. */
  restarts: Restart[];
}

interface ResultQuery {
  project: string;
  task: Task;
  repeat: number;
  /** Scores by this judge in place of those that the test asserted on. */
  judge?: JudgeIdentity;
  /** Scores an episode that no test asserted on. Without it, the episode's first verdict does. */
  defaultJudge?: JudgeIdentity;
}

/** `blocked` is a failure at a CAPTCHA, a login or a bot check. It counts in the rate like any other failure. */
export function outcomeOfVerdict(episode: Episode, verdict: Verdict): Outcome {
  if (verdict.outcome !== 'failed') return verdict.outcome;
  return episode.outage ? 'error' : episode.block ? 'blocked' : 'failed';
}

function scoringJudges(attempt: Attempt, verdicts: Verdict[], query: ResultQuery): JudgeIdentity[] {
  if (query.judge) return [query.judge];
  const planned = query.defaultJudge;
  // After a judge's prompt has changed, only the planned one counts, so that no score mixes the two.
  const asserted = attempt
    .assertedJudges()
    .map((each) => (planned && differOnlyInPrompt(each, planned) ? planned : each));
  if (asserted.length > 0) return asserted;
  const fallback = planned ?? verdicts[0]?.judge;
  return fallback ? [fallback] : [];
}

/** One failed check decides; a pass needs every check's verdict. */
function decidingVerdict(verdicts: Verdict[], judges: JudgeIdentity[]): Verdict | undefined {
  const given = judges.flatMap((judge) => verdicts.find((each) => judgeKey(each.judge) === judgeKey(judge)) ?? []);
  return (
    given.find((verdict) => verdict.outcome === 'failed') ??
    given.find((verdict) => verdict.outcome === 'unjudged') ??
    (given.length === judges.length ? given[0] : undefined)
  );
}

export function readResult(run: RunFolder, query: ResultQuery): TaskResult {
  const { project, task, repeat } = query;
  const attempt = run.attempt(project, task, repeat);
  const episode = attempt.episode();
  const verdicts = episode ? attempt.verdicts(episode) : [];
  const known = { project, task, repeat, run, attempt, episode, verdicts, restarts: attempt.restarts() };
  const verdict = episode && decidingVerdict(verdicts, scoringJudges(attempt, verdicts, query));
  // Version 0.2.0 judged such episodes, and its passes stand.
  if (episode?.outage && verdict?.outcome !== 'passed') {
    // It is derived from the episode, so it holds whenever the run was killed.
    const error: AttemptError = { formatVersion: FORMAT_VERSION, at: episode.startedAt, ...episode.outage };
    return { ...known, error, outcome: 'error', isVoid: true };
  }
  if (episode && verdict) return { ...known, verdict, outcome: outcomeOfVerdict(episode, verdict) };
  const error = attempt.error();
  if (error) return { ...known, error, outcome: error.cutOff ? 'missing' : 'error' };
  return { ...known, outcome: episode ? 'unjudged' : 'missing' };
}

/** An attempt that never finished has the steps that it took until then. */
export const stepsOf = ({ episode, attempt }: TaskResult): Step[] => episode?.steps ?? attempt.stepsSoFar();

export const looksOf = ({ episode, attempt }: TaskResult): Look[] => episode?.looks ?? attempt.looksSoFar();

export const isScored = (result?: { outcome: Outcome }): boolean =>
  ['passed', 'failed', 'blocked'].includes(result?.outcome ?? '');

/**
 * The first finished episode counts, so a rerun cannot replace a failure. Among its copies, the most complete counts.
 */
function byPrecedence(a: TaskResult, b: TaskResult): number {
  const latestError = (b.error?.at ?? '').localeCompare(a.error?.at ?? '');
  if (!a.episode || !b.episode) {
    return (
      Number(!a.episode) - Number(!b.episode) ||
      Number(b.attempt.wasStarted) - Number(a.attempt.wasStarted) ||
      latestError
    );
  }
  return (
    Number(Boolean(a.isVoid)) - Number(Boolean(b.isVoid)) ||
    a.episode.startedAt.localeCompare(b.episode.startedAt) ||
    a.episode.id.localeCompare(b.episode.id) ||
    Number(isScored(b)) - Number(isScored(a)) ||
    b.verdicts.length - a.verdicts.length ||
    (a.verdict?.judgedAt ?? '').localeCompare(b.verdict?.judgedAt ?? '')
  );
}

/**
 * The merged folder knows the starts of every folder, so they are taken from it. Its copy of the same episode is used
 * if that copy has gained a verdict. A different episode in that folder never counts.
 */
function asMerged(result: TaskResult, query: ResultQuery, merged?: RunFolder): TaskResult {
  if (!merged || merged.dir === result.run.dir) return result;
  const copy = readResult(merged, query);
  const hasGained = result.episode && copy.episode?.id === result.episode.id && byPrecedence(copy, result) < 0;
  return hasGained ? copy : { ...result, restarts: copy.restarts };
}

/**
 * Exactly one result for each planned task and repeat, whatever the order of `runs`, read one at a time.
 * `merged` is the folder that `runs` were merged into.
 */
export function* projectResults(
  runs: RunFolder[],
  { project, tasks, repeats, setup }: PlannedProject,
  judge?: JudgeIdentity,
  merged?: RunFolder,
): Generator<TaskResult> {
  for (const task of tasks.filter(({ excluded }) => excluded === undefined)) {
    for (let repeat = 0; repeat < repeats; repeat++) {
      const query = { project, task, repeat, judge, defaultJudge: setup.judge };
      const [result] = runs.map((run) => readResult(run, query)).sort(byPrecedence);
      if (result) yield asMerged(result, query, merged);
    }
  }
}
