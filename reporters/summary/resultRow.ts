import type { Label } from '../../data/run/labels/store.ts';
import type { PlannedProject } from '../../data/run/projects.ts';
import type { Episode, JudgeIdentity, Verdict } from '../../data/run/records.ts';
import { outcomeOfVerdict, type Outcome, type TaskResult } from '../../data/run/results.ts';
import { readSoftware, type Software } from '../../data/run/software.ts';
import { taskKey } from '../../data/tasks/task.ts';
import { hashOf } from '../../util/names.ts';
import { humanLabel } from '../stats/agreement.ts';
import { accountKey, hasUnseenCalls, totalCost, UNSEEN, type CostSplit, type Spending } from './cost.ts';
import type { RestartCause } from '../../data/run/restarts.ts';
import { distinct } from '../format.ts';
import type { NotableEnding } from '../../data/run/faults.ts';

export interface ShortVerdict extends Pick<Verdict, 'judge' | 'outcome' | 'scores' | 'failureType' | 'impossible'> {
  reportedModels: string[];
  /** The episode's outcome if this verdict scores it. */
  episodeOutcome: Outcome;
}

/** A result without its steps and reasoning, so that thousands fit in memory while episodes stream past. */
export interface ResultRow extends Pick<TaskResult, 'project' | 'task' | 'repeat' | 'outcome'> {
  episodeId?: string;
  startedAt?: string;
  software?: Software;
  earlierSoftware?: Software[];
  /** The agent's actions: opening the start page is not one. */
  steps?: number;
  seconds?: number;
  ending?: string;
  sawClue?: boolean;
  notableEnding?: NotableEnding;
  /** How often the task was started. */
  tries?: number;
  /** What ended each start that does not count, oldest first. */
  earlierFaults?: RestartCause[];
  /** Whether the agent ever crashed on the task, or left without an answer. */
  hasCrashed?: boolean;
  hadOutage?: boolean;
  answer?: string;
  error?: string;
  /** What failed in its test, if the task passed all the same. */
  testError?: string;
  hasLateCheck?: boolean;
  reportedModels: string[];
  retrievalMethods: string[];
  /** The one of `verdicts` that decided the outcome. */
  verdict?: ShortVerdict;
  verdicts: ShortVerdict[];
  labels: Label[];
  cost: CostSplit;
}

export interface ProjectRows {
  plan: PlannedProject;
  rows: ResultRow[];
}

/** `toMeetKeyPoints` hashes each task's own criteria into its prompt, but a report counts it as one judge. */
const KEY_POINTS = 'key-points';

function shortVerdict(episode: Episode, verdict: Verdict): ShortVerdict {
  const { outcome, scores, failureType, impossible, reportedModels } = verdict;
  const judge = verdict.judge.name === KEY_POINTS ? { ...verdict.judge, promptHash: undefined } : verdict.judge;
  const episodeOutcome = outcomeOfVerdict(episode, verdict);
  return { judge, outcome, scores, failureType, impossible, reportedModels, episodeOutcome };
}

const hasCrashed = ({ error, restarts }: TaskResult): boolean =>
  [error, ...restarts].some((fault) => fault?.owner === 'agent');

/** The cost is unknown if the agent has worked, and none of its model calls is on record. */
export function attemptCost(result: TaskResult, plan: PlannedProject, spending: Spending): CostSplit {
  const spent = spending[accountKey(plan.project, taskKey(result.task), result.repeat)] ?? {};
  const hasWorked = result.episode !== undefined || hasCrashed(result);
  return hasWorked && hasUnseenCalls(plan, result.attempt, spending) ? totalCost([spent, UNSEEN]).split : spent;
}

export function resultRowOf(result: TaskResult, labels: Label[] = [], cost: CostSplit = {}): ResultRow {
  const { project, task, repeat, outcome, episode, restarts } = result;
  const verdicts = episode ? result.verdicts.map((verdict) => shortVerdict(episode, verdict)) : [];
  return {
    project,
    task,
    repeat,
    outcome,
    episodeId: episode?.id,
    startedAt: episode?.startedAt,
    software: readSoftware(result.attempt.dir),
    earlierSoftware: restarts.flatMap(({ dir, recordDir }) => readSoftware(dir) ?? readSoftware(recordDir) ?? []),
    steps: episode?.steps.filter(({ index }) => index > 0).length,
    seconds: episode && episode.durationMs / 1000,
    ending: episode?.ending,
    sawClue: episode?.sawClue,
    notableEnding: episode?.notableEnding,
    tries: restarts.length + Number(result.attempt.wasStarted),
    earlierFaults: restarts.map(({ owner }) => owner ?? 'none'),
    hasCrashed: hasCrashed(result),
    hadOutage: episode?.outage !== undefined,
    answer: episode?.answer ?? undefined,
    error: result.error?.message,
    testError: outcome === 'passed' ? result.attempt.testError() : undefined,
    hasLateCheck: result.verdicts.some(({ isLate }) => isLate),
    reportedModels: episode?.reportedModels ?? [],
    retrievalMethods: distinct(episode?.retrievals?.map(({ method }) => method) ?? []),
    verdict: result.verdict && verdicts[result.verdicts.indexOf(result.verdict)],
    verdicts,
    labels,
    cost,
  };
}

/** A verdict that could not be read counts as neither success nor failure. */
export function successOf(verdict: ShortVerdict | undefined): boolean | undefined {
  return verdict && verdict.outcome !== 'unjudged' ? verdict.outcome === 'passed' : undefined;
}

/** If one judge checked an episode several times, any failure fails it. */
export function verdictBy({ verdicts }: ResultRow, wanted: JudgeIdentity): ShortVerdict | undefined {
  const given = verdicts.filter(({ judge }) => isSameJudge(judge, wanted));
  return given.find(({ outcome }) => outcome === 'failed') ?? given[0];
}

export const successBy = (row: ResultRow, judge: JudgeIdentity): boolean | undefined =>
  successOf(verdictBy(row, judge));

export function isSameJudge(a: JudgeIdentity, b: JudgeIdentity): boolean {
  return a.name === b.name && a.model === b.model && a.promptHash === b.promptHash && a.isCheck === b.isCheck;
}

export const votesOf = ({ labels }: ResultRow): boolean[] => labels.map(({ success }) => success);

export const humanLabelOf = (row: ResultRow): boolean | undefined => humanLabel(votesOf(row));

/** Falls back on another judge's type, because the goal check gives none. */
export function failureTypeOf({ outcome, verdict, verdicts }: ResultRow): string | undefined {
  if (outcome !== 'failed' && outcome !== 'blocked') return undefined;
  return verdict?.failureType ?? verdicts.find(({ failureType }) => failureType)?.failureType;
}

/** Names an episode's file and its link, which stay the same from one report to the next. */
export const episodeKey = ({ project, task, repeat }: Pick<TaskResult, 'project' | 'task' | 'repeat'>): string =>
  hashOf([project, task.id, repeat]);
