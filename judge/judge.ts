import type { Remember } from '../util/cache.ts';
import type { Episode, Judgement } from '../data/run/records.ts';
import type { Model } from '../models/model.ts';

export interface JudgeInput {
  /** Holds the task, the steps and the answer. */
  episode: Episode;
  /** The steps' screenshots, in order. */
  screenshots: { step: number; path: string }[];
  /** The task's clue span. Absent for a task without a video. */
  evidence?: {
    clip: { path: string; hash: string };
    frames: { seconds: number; path: string }[];
    /** The length of the whole video, where it is known. */
    videoSeconds?: number;
  };
  /** The judge's model, with its calls counted and capped. */
  model: Model;
  /** Keeps a stage's result in the run folder, so that it is paid for once. */
  remember: Remember;
  signal: AbortSignal;
}

export interface Judge {
  /** Recorded with every verdict. */
  readonly name: string;
  /** Changes whenever the prompts do, so that verdicts of different prompts are never mixed. */
  readonly promptHash?: string;
  /** Set to false by a judge that calls no model, which then needs no key. */
  readonly usesModel?: boolean;
  judge(input: JudgeInput): Promise<Judgement>;
}

/** A line of the checklist that a failed assertion and the reports show. */
export type KeyPoint = NonNullable<Judgement['keyPoints']>[number];

/** The run folder lacks something that a judge must see. The episode stays unjudged: the agent is not to blame. */
export class MissingEvidenceError extends Error {
  override name = 'MissingEvidenceError';
}
