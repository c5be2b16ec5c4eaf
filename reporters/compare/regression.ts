// Whether a new run is worse than its baseline, for `compare --fail-if-worse`.
import { seededRandom } from '../../util/random.ts';
import { judgeLabel } from '../../data/run/attempt.ts';
import { isScored } from '../../data/run/results.ts';
import { distinct, listed, plural, points } from '../format.ts';
import { count, groupBy, sum } from '../stats/basics.ts';
import { byVideo, type Cluster, type OnVideo } from '../stats/interval.ts';
import { chanceOfLead } from '../stats/paired.ts';
import type { ProjectRows, ResultRow } from '../summary/resultRow.ts';

/** How many of a task's repeats passed on each side. Both sides have the same number of repeats. */
interface Passes extends OnVideo {
  before: number;
  after: number;
}

export interface Regression {
  verdict: 'worse' | 'not worse' | 'cannot tell';
  reason: string;
  /** The chance that an equal agent falls as far. */
  pValue?: number;
  /** The least drop in the success rate that would fail the gate four times in five. Null if none would. */
  detectableDrop?: number | null;
}

/** The promise is at most 5% false alarms. This leaves a margin, so that it also holds in a finite series of runs. */
const SIGNIFICANCE = 0.04;
const POWER = 0.8;
const DRAWS = 200;
/** With fewer videos, an equal agent would too often lose on every one of them. */
const FEWEST_VIDEOS = Math.ceil(-Math.log2(SIGNIFICANCE));

const chanceOfDrop = (drops: number[]): number => (sum(drops) > 0 ? chanceOfLead(drops) : 1);
const dropsOf = (tasks: Passes[]): number[] =>
  byVideo(tasks).map((video) => sum(video.map(({ before, after }) => before - after)));

export const isWorse = (tasks: Passes[]): boolean => chanceOfDrop(dropsOf(tasks)) <= SIGNIFICANCE;

/**
 * How many passes an agent must lose for the gate to catch it. It simulates agents that lose all their passes on a growing
 * share of the videos. Elsewhere they gain what the new run gained, which shows how much these tasks vary by chance.
 */
export function detectableLoss(tasks: Passes[]): number | undefined {
  const videos = byVideo(tasks).map((video) => ({
    loss: sum(video.map(({ before }) => before)),
    gain: Math.max(0, -dropsOf(video)[0]!),
  }));
  const isCaught = (share: number): boolean => {
    const random = seededRandom('drop');
    const draw = (): number[] => videos.map(({ loss, gain }) => (random() < share ? loss : -gain));
    return count(Array.from({ length: DRAWS }, draw), (drops) => chanceOfDrop(drops) <= SIGNIFICANCE) >= POWER * DRAWS;
  };
  if (!isCaught(1)) return undefined;
  let [low, high] = [0, 1];
  while (high - low > 0.002) {
    const middle = (low + high) / 2;
    [low, high] = isCaught(middle) ? [low, middle] : [middle, high];
  }
  return sum(videos.map(({ loss, gain }) => high * loss - (1 - high) * gain));
}

/** The judges that gave this side its passes and never saw the other side. A crash is failed by no judge in particular. */
function judgesOnlyIn(rows: ResultRow[], others: ResultRow[]): string[] {
  const known = others.flatMap(({ verdicts, hasCrashed }) =>
    hasCrashed ? [] : verdicts.map(({ judge }) => judgeLabel(judge)),
  );
  const passedBy = rows.flatMap(({ outcome, verdict }) =>
    outcome === 'passed' && verdict ? judgeLabel(verdict.judge) : [],
  );
  return known.length > 0 ? distinct(passedBy).filter((judge) => !known.includes(judge)) : [];
}

function obstacleIn(base: ResultRow[], next: ResultRow[]): string | undefined {
  for (const [side, rows, others] of [
    ['The new run', next, base],
    ['The baseline', base, next],
  ] as const) {
    const unscored = count(rows, (row) => !isScored(row));
    if (unscored > 0)
      return `${side} is partial: ${unscored} of its ${plural(rows.length, 'episode')} had no score. Resume it first.`;
    const judges = judgesOnlyIn(rows, others);
    if (judges.length > 0)
      return `${side} is scored by ${listed(judges)}, and the other side is not. Make a new baseline with the same judge.`;
  }
  return undefined;
}

/** `paired` has the tasks that both sides ran. It and `counted`, the new run, hold only the repeats that both have. */
export function regressionOf(
  [base, next]: [ResultRow[], ResultRow[]],
  paired: (OnVideo & { id: string; a: Cluster; b: Cluster })[],
  counted: ProjectRows,
): Regression {
  const obstacle = obstacleIn(base, next);
  if (obstacle || paired.length === 0)
    return { verdict: 'cannot tell', reason: obstacle ?? 'The two sides have no task in common.' };
  const rowsOf = groupBy(counted.rows, ({ task }) => task.id);
  const wallsOn = (id: string): number => count(rowsOf.get(id) ?? [], ({ outcome }) => outcome === 'blocked');
  const tasks = paired.map(({ id, video, a, b }) => ({ video, before: a.passed, after: b.passed, walls: wallsOn(id) }));
  const [pValue, loss] = [chanceOfDrop(dropsOf(tasks)), detectableLoss(tasks)];
  if (loss === undefined) {
    const videos = count(byVideo(tasks), (video) => video.some((task) => task.before > 0));
    const reason =
      `These tasks could reveal no drop, however large. The baseline has passes on ${plural(videos, 'video')}, and it ` +
      `takes ${FEWEST_VIDEOS}. Add tasks on other videos.`;
    return { verdict: 'cannot tell', reason, pValue, detectableDrop: null };
  }
  const figures = { pValue, detectableDrop: loss / (tasks.length * counted.plan.repeats) };
  const reach = `These tasks would reveal a drop of ${points(figures.detectableDrop)} points four times in five.`;
  const walled = count(tasks, ({ walls }) => walls > 0);
  const walls = `The new run met a wall, such as an expired login or a CAPTCHA, on ${plural(walled, 'task')}.`;
  // Without its walls the new run might have passed those episodes, but at most as often as the baseline did.
  const unwalled = tasks.map((task) => ({
    ...task,
    after: Math.max(task.after, Math.min(task.before, task.after + task.walls)),
  }));
  if (isWorse(tasks) && !isWorse(unwalled))
    return { verdict: 'cannot tell', reason: `${walls} That explains the drop. Clear it, and run again.`, ...figures };
  const finding = isWorse(tasks)
    ? `An equal agent would fall as far ${pValue < 0.001 ? 'less than 0.1' : points(pValue)}% of the time.`
    : sum(dropsOf(tasks)) > 0
      ? 'Chance could explain the drop.'
      : 'The success rate has not dropped.';
  const reason = [finding, reach, ...(walled > 0 ? [walls] : [])].join(' ');
  return { verdict: isWorse(tasks) ? 'worse' : 'not worse', reason, ...figures };
}
