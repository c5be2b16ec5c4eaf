import type { FORMAT_VERSION } from '../../util/files.ts';
import type { Calibration } from '../../data/run/calibrations.ts';
import { DOMAINS } from '../../data/tasks/task.ts';
import type { PersonaSummary } from '../persona2web/scores.ts';
import type { Cost } from './cost.ts';
import type { LabelProblems } from './labelProblems.ts';
import type { Provenance } from './provenance.ts';
import type { RestartCause } from '../../data/run/restarts.ts';
import type { Agreement, LabelAgreement } from '../stats/agreement.ts';
import type { Confusion } from '../stats/confusion.ts';
import type { Repeats } from '../stats/repeats.ts';
import type { Score } from '../stats/score.ts';
import type { NotableEnding } from '../../data/run/faults.ts';
import type { Subset } from '../../data/tasks/subset.ts';

export interface AgentSummary extends Score, Partial<Repeats> {
  complete: boolean;
  /** `total` counts episodes: each of `tasks`, `repeats` times. */
  tasks: number;
  repeats: number;
  /** Present if the tasks are exactly a seeded subset, and fewer than the dataset's. */
  subset?: Omit<Subset, 'order'>;
  domains: Record<string, Score>;
  /** A task that names two sites counts under both. */
  sites: Record<string, Score>;
  /** The score that each judge of these episodes would give. */
  judges: Record<string, Score>;
  /** The scoring verdicts against human labels. */
  agreement?: Agreement;
  /** Each judge against the goal check. It is kept apart from agreement with human labels. */
  goalAgreement?: Record<string, Confusion>;
  /** The same for each of the user's checks, by its name. */
  checkAgreement?: Record<string, Record<string, Confusion>>;
  /** The rate by human labels alone, over the episodes that have one. */
  humanScore?: Score;
  /** The ids of the tasks that passed while their test failed, and of those that were checked on a resume. */
  passedWithFailedTest?: string[];
  checkedLate?: string[];
  /** Model-labelled. */
  failureTypes: Record<string, number>;
  meanSteps: number | null;
  meanSeconds: number | null;
  /** Episodes that ran out of steps, time or money. */
  endedByLimit: number;
  /** Scored episodes that ended in a refusal or the like. Absent if there is none. */
  notableEndings?: Partial<Record<NotableEnding, number>>;
  /** Tasks that were started more than once, such as after a crash or an outage. */
  restarted: number;
  /** Their ids, by whose fault ended an earlier start. Absent if there is none. */
  restartedAfter?: Partial<Record<RestartCause, string[]>>;
  /** Only version 0.2.0 scored such episodes. Absent if there is none. */
  passedInOutage?: number;
  cost: Cost;
  /** Task ids. */
  unscored: Record<'error' | 'unjudged' | 'missing', string[]>;
  unverified: string[];
  /** The tasks whose clue could not be read, and so is the whole video. */
  unreadClues: string[];
  /** Tasks that a judge flagged as no longer possible. They still count until the user excludes them. */
  flaggedImpossible: { id: string; reason: string }[];
  excluded: { id: string; reason: string }[];
  provenance: Provenance;
  /** The score of the episodes in which the agent was shown a frame of the clue span, and of the others. */
  byClue?: Partial<Record<'seen' | 'unseen' | 'unknown', Score>>;
  persona?: PersonaSummary;
}

/** The content of summary.json, which docs/reports.md describes. */
export interface Summary {
  formatVersion: typeof FORMAT_VERSION;
  complete: boolean;
  /** A shard's summary covers its own tasks only. */
  scope: 'run' | 'shard';
  agents: Record<string, AgentSummary>;
  cost: Cost;
  /** Absent if there is none. */
  labelProblems?: LabelProblems;
  /** What `calibrate --run` found of each judge. Absent if it was never run. */
  calibrations?: Calibration[];
  humanLabels?: LabelAgreement & {
    episodes: number;
    people: number;
    /** Episodes labelled in a table, which need not be a random sample. */
    fromTables: number;
  };
}

/** Sorts the known domains in their usual order, then any others by name. */
export function byDomain(a: string, b: string): number {
  const rank = (domain: string): number => [...DOMAINS, domain].indexOf(domain);
  return rank(a) - rank(b) || a.localeCompare(b, 'en');
}

/** Best first. */
export function ranked({ agents }: Summary): [name: string, agent: AgentSummary][] {
  return Object.entries(agents).sort(([, a], [, b]) => (b.successRate ?? -1) - (a.successRate ?? -1));
}
