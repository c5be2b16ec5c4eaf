import { isScored, type Outcome } from '../../data/run/results.ts';
import { count, ratio } from './basics.ts';
import { clusteredWilson, type Cluster, type Interval, type OnVideo } from './interval.ts';

export interface Attempted {
  task: { id: string; video?: { id: string } };
  outcome: Outcome;
  hasCrashed?: boolean;
}

/** Rates and the interval are null while no task is scored. */
export interface Score extends Record<Outcome, number> {
  total: number;
  /** passed / (passed + failed + blocked). */
  successRate: number | null;
  interval: Interval | null;
  successRateWithoutBlocked: number | null;
  /** The rate if every task on which the agent once crashed, or left without an answer, had stayed a failure. */
  successRateFirstTry: number | null;
  /** The final rate if every error, unjudged and missing task were to fail, and if all were to pass. */
  possibleRange: Interval | null;
}

export const scoredCount = ({ passed, failed, blocked }: Score): number => passed + failed + blocked;

/** By task id; a task with no scored repeat has none. */
export function clustersOf(attempts: Attempted[]): Map<string, Cluster & OnVideo> {
  const clusters = new Map<string, Cluster & OnVideo>();
  for (const { task, outcome } of attempts.filter(isScored)) {
    const { passed = 0, scored = 0 } = clusters.get(task.id) ?? {};
    clusters.set(task.id, { passed: passed + Number(outcome === 'passed'), scored: scored + 1, video: task.video?.id });
  }
  return clusters;
}

export function scoreOf(attempts: Attempted[]): Score {
  const countOf = (wanted: Outcome): number => count(attempts, ({ outcome }) => outcome === wanted);
  const [total, passed, failed, blocked] = [attempts.length, countOf('passed'), countOf('failed'), countOf('blocked')];
  const scored = passed + failed + blocked;
  return {
    total,
    passed,
    failed,
    blocked,
    error: countOf('error'),
    unjudged: countOf('unjudged'),
    missing: countOf('missing'),
    successRate: ratio(passed, scored),
    interval: scored === 0 ? null : clusteredWilson([...clustersOf(attempts).values()]),
    successRateWithoutBlocked: ratio(passed, passed + failed),
    successRateFirstTry: ratio(
      count(attempts, ({ outcome, hasCrashed }) => outcome === 'passed' && !hasCrashed),
      count(attempts, (attempt) => isScored(attempt) || attempt.hasCrashed === true),
    ),
    possibleRange: total === 0 ? null : [passed / total, (passed + total - scored) / total],
  };
}
