import type { Label } from '../data/labels/store.ts';
import { GOAL_CHECK, type Episode, type JudgeIdentity, type Verdict } from '../data/run/records.ts';
import { outcomeOfVerdict, type Outcome, type TaskResult } from '../data/run/results.ts';
import type { Task } from '../data/task.ts';
import type { CostSplit } from './cost.ts';
import { distinct } from './format.ts';

export interface RowVerdict extends Pick<Verdict, 'judge' | 'outcome' | 'scores' | 'failureType' | 'reportedModels'> {
  /** The episode's outcome if this verdict scores it. */
  gives: Outcome;
}

/** A result without its steps and reasoning, so that thousands fit in memory while episodes stream past. */
export interface Row {
  project: string;
  task: Task;
  repeat: number;
  outcome: Outcome;
  episodeId?: string;
  /** The agent's actions: opening the start page is not one. */
  steps?: number;
  seconds?: number;
  ending?: string;
  answer?: string;
  error?: string;
  reportedModels: string[];
  retrievalMethods: string[];
  /** The one of `verdicts` behind the outcome. */
  verdict?: RowVerdict;
  verdicts: RowVerdict[];
  labels: Label[];
  cost: CostSplit;
}

/** `toMeetKeyPoints` hashes each task's own criteria into its prompt, yet over a run it is one judge. */
const KEY_POINTS = 'key-points';

function brief(episode: Episode, verdict: Verdict): RowVerdict {
  const { outcome, scores, failureType, reportedModels } = verdict;
  const judge = verdict.judge.name === KEY_POINTS ? { ...verdict.judge, promptHash: undefined } : verdict.judge;
  return { judge, outcome, scores, failureType, reportedModels, gives: outcomeOfVerdict(episode, verdict) };
}

export function rowOf(result: TaskResult, labels: Label[] = [], cost: CostSplit = {}): Row {
  const { project, task, repeat, outcome, episode } = result;
  const verdicts = episode ? result.verdicts.map((verdict) => brief(episode, verdict)) : [];
  return {
    project,
    task,
    repeat,
    outcome,
    episodeId: episode?.id,
    steps: episode?.steps.filter(({ index }) => index > 0).length,
    seconds: episode && episode.durationMs / 1000,
    ending: episode?.ending,
    answer: episode?.answer ?? undefined,
    error: result.error?.message,
    reportedModels: episode?.reportedModels ?? [],
    retrievalMethods: distinct(episode?.retrievals?.map(({ method }) => method) ?? []),
    verdict: result.verdict && verdicts[result.verdicts.indexOf(result.verdict)],
    verdicts,
    labels,
    cost,
  };
}

export const isGoalCheck = (judge: JudgeIdentity): boolean => judge.name === GOAL_CHECK.name;

/** An unreadable verdict is no opinion. */
export function successOf(verdict: RowVerdict | undefined): boolean | undefined {
  return verdict && verdict.outcome !== 'unjudged' ? verdict.outcome === 'passed' : undefined;
}

/** Of several checks by one judge, one failure decides. */
export function verdictBy({ verdicts }: Row, wanted: JudgeIdentity): RowVerdict | undefined {
  const given = verdicts.filter(({ judge }) => isSameJudge(judge, wanted));
  return given.find(({ outcome }) => outcome === 'failed') ?? given[0];
}

export function isSameJudge(a: JudgeIdentity, b: JudgeIdentity): boolean {
  return a.name === b.name && a.model === b.model && a.promptHash === b.promptHash;
}

export const votesOf = ({ labels }: Row): boolean[] => labels.map(({ success }) => success);

/** The scoring judge's type, or else another's: the goal check gives none. */
export function failureTypeOf({ outcome, verdict, verdicts }: Row): string | undefined {
  if (outcome !== 'failed' && outcome !== 'blocked') return undefined;
  return verdict?.failureType ?? verdicts.find(({ failureType }) => failureType)?.failureType;
}
