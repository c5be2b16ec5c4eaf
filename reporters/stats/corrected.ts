import { count, groupBy, sum } from './basics.ts';
import { wilson, type Interval, byVideo, type OnVideo } from './interval.ts';

/** A judged episode, with what people said if they were asked. */
export interface Judged extends OnVideo {
  agent?: string;
  taskId?: string;
  verdict: boolean;
  label?: boolean;
}

export interface Corrected {
  successRate: number;
  interval: Interval;
}

export type Correction = { corrected: Corrected } | { corrected: null; correctedWithheld: string };

const MIN_LABELS = 20;
const MIN_LABELS_PER_VERDICT = 5;

/** The episodes of one agent that got one verdict. */
interface Stratum {
  name: string;
  members: Judged[];
  size: number;
  labelled: number;
  successes: number;
}

function stratumOf(episodes: Judged[], verdict: boolean): Stratum {
  const members = episodes.filter((episode) => episode.verdict === verdict);
  return {
    name: verdict ? 'passed' : 'failed',
    members,
    size: members.length,
    labelled: count(members, ({ label }) => label !== undefined),
    successes: count(members, ({ label }) => label === true),
  };
}

function reasonToWithhold(strata: Stratum[]): string | undefined {
  const unfinished = strata.filter(({ labelled, size }) => labelled < size);
  const labels = sum(strata.map(({ labelled }) => labelled));
  const needed = Math.min(MIN_LABELS, sum(strata.map(({ size }) => size)));
  if (labels < needed) return `it needs ${needed} labelled episodes and has ${labels}`;
  const thin = unfinished.find(({ labelled }) => labelled < MIN_LABELS_PER_VERDICT);
  if (!thin) return undefined;
  const wanted = Math.min(MIN_LABELS_PER_VERDICT, thin.size);
  return `it needs labels on ${wanted} episodes that the judge ${thin.name} and has ${thin.labelled}`;
}

/**
 * How much shared videos multiply the estimate's variance. It is about 1 where episodes were picked one by one, and
 * more where whole videos were labelled, because their labels then repeat one another.
 */
function videoEffect(strata: Stratum[]): number {
  const episodes = strata.flatMap(({ members, size, labelled, successes }) => {
    const rate = successes / labelled;
    const deviation = Math.sqrt(rate * (1 - rate));
    return members.map(({ video, taskId, label }) => ({
      video,
      taskId,
      // The estimate's error is the value predicted for the unlabelled episodes, less their true value.
      weight: deviation * (label === undefined ? -1 : size / labelled - 1),
      surprise: label === undefined ? 0 : Number(label) - rate,
      expected: label === undefined ? 0 : deviation,
    }));
  });
  const videos = byVideo(episodes).map((video) => [...groupBy(video, ({ taskId = '' }) => taskId).values()]);
  const overPairsOfTasks = (figure: 'weight' | 'surprise' | 'expected'): number =>
    sum(
      videos.map((tasks) => {
        const totals = tasks.map((task) => sum(task.map((episode) => episode[figure])));
        return sum(totals) ** 2 - sum(totals.map((total) => total ** 2));
      }),
    );
  const [shared, expected] = [overPairsOfTasks('weight'), overPairsOfTasks('expected')];
  if (shared <= 0 || expected <= 0) return 1;
  const correlation = Math.min(1, Math.max(0, overPairsOfTasks('surprise') / expected));
  return 1 + (correlation * shared) / sum(episodes.map(({ weight }) => weight ** 2));
}

/** What a stratum adds to the estimate, and how far below and above that its true part may lie. */
function contribution(
  { size, labelled, successes }: Stratum,
  total: number,
  effect: number,
): [part: number, down: number, up: number] {
  const [weight, rate] = [size / total, successes / labelled];
  // Labelled episodes are known, so only the rest is uncertain: the finite population correction.
  const [low, high] =
    labelled === size ? [rate, rate] : wilson(rate, (labelled * (size - 1)) / (size - labelled) / effect);
  return [weight * rate, weight * (rate - low), weight * (high - rate)];
}

/**
 * The rate that people would have given all `episodes`, stratified by agent and verdict: a judge errs differently on
 * each agent, so none borrows another's labels. The strata's Wilson intervals are joined in quadrature (MOVER), which
 * keeps an honest width where a normal interval would collapse: when no label has contradicted the judge yet.
 */
export function correctionOf(episodes: Judged[]): Correction {
  if (episodes.length === 0) return { corrected: null, correctedWithheld: 'no episode has a verdict' };
  const agents = groupBy(episodes, ({ agent = '' }) => agent);
  const strata: Stratum[] = [];
  for (const [agent, own] of agents) {
    const ownStrata = [stratumOf(own, true), stratumOf(own, false)].filter(({ size }) => size > 0);
    const reason = reasonToWithhold(ownStrata);
    if (reason) return { corrected: null, correctedWithheld: agents.size > 1 ? `for ${agent}, ${reason}` : reason };
    strata.push(...ownStrata);
  }
  const effect = videoEffect(strata);
  const parts = strata.map((stratum) => contribution(stratum, episodes.length, effect));
  const successRate = Math.min(1, sum(parts.map(([part]) => part)));
  const low = successRate - Math.hypot(...parts.map(([, down]) => down));
  const high = successRate + Math.hypot(...parts.map(([, , up]) => up));
  return { corrected: { successRate, interval: [Math.max(0, low), Math.min(1, high)] } };
}
