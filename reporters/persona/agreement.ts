import { SCORE_NAMES, type ScoreName, type Scores } from '../../data/labels/label.ts';
import type { LabelRow } from '../../data/labels/table.ts';
import { judgesOf } from '../judges.ts';
import { verdictBy, type Row } from '../rows.ts';
import { groupBy, mean } from '../stats/basics.ts';
import { accuracy, icc, krippendorffAlpha, pearson, spearman, type ScorePair } from './statistics.ts';

/** One episode's grades from a judge and from each person who labelled it. */
interface Graded {
  judge: Scores | undefined;
  people: (Scores | undefined)[];
}

/** A judge against the people's mean grade. A statistic is null where it has no value, as when nothing varies. */
export interface DimensionAgreement {
  n: number;
  accuracy: number | null;
  pearson: number | null;
  spearman: number | null;
  alpha: number | null;
  icc: number | null;
  /** Krippendorff's alpha among the people themselves: about the most that a judge can reach. */
  alphaAmongPeople: number | null;
}

export type GradedAgreement = Partial<Record<ScoreName, DimensionAgreement>>;

function dimensionAgreement(episodes: Graded[], dimension: ScoreName): DimensionAgreement {
  const gradesOf = ({ people }: Graded): number[] => people.flatMap((scores) => scores?.[dimension] ?? []);
  const pairs = episodes.flatMap((episode): ScorePair[] => {
    const [human, judge] = [mean(gradesOf(episode)), episode.judge?.[dimension]];
    return human === null || judge === undefined ? [] : [[human, judge]];
  });
  return {
    n: pairs.length,
    accuracy: accuracy(pairs),
    pearson: pearson(pairs),
    spearman: spearman(pairs),
    alpha: krippendorffAlpha(pairs),
    icc: icc(pairs),
    alphaAmongPeople: krippendorffAlpha(episodes.map(gradesOf)),
  };
}

/** Undefined unless some episode has a grade from both sides. */
function gradedAgreementOf(episodes: Graded[]): GradedAgreement | undefined {
  const entries = SCORE_NAMES.map((dimension) => [dimension, dimensionAgreement(episodes, dimension)] as const);
  const measured = entries.filter(([, { n }]) => n > 0);
  return measured.length > 0 ? Object.fromEntries(measured) : undefined;
}

function byJudge(judges: [name: string, episodes: Graded[]][]): Record<string, GradedAgreement> | undefined {
  const entries = judges.flatMap(([name, episodes]) => {
    const agreement = gradedAgreementOf(episodes);
    return agreement ? [[name, agreement] as const] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

const scoresOf = (labels: { scores?: Scores }[] = []): Graded['people'] => labels.map(({ scores }) => scores);

/** For each judge that graded one of a run's labelled episodes. */
export function gradedAgreementOfRows(rows: Row[]): Record<string, GradedAgreement> | undefined {
  return byJudge(
    judgesOf(rows.flatMap(({ verdicts }) => verdicts)).map(({ label, judge }) => [
      label,
      rows.map((row) => ({ judge: verdictBy(row, judge)?.scores, people: scoresOf(row.labels) })),
    ]),
  );
}

/** For each judge of a table of verdicts. `keyOf` names the episode that a row is about. */
export function gradedAgreementOfTables(
  labels: LabelRow[],
  judges: Map<string, LabelRow[]>,
  keyOf: (row: LabelRow) => string,
): Record<string, GradedAgreement> | undefined {
  const people = groupBy(labels, keyOf);
  const graded = (verdict: LabelRow): Graded => ({
    judge: verdict.scores,
    people: scoresOf(people.get(keyOf(verdict))),
  });
  return byJudge([...judges].map(([name, verdicts]) => [name, verdicts.map(graded)]));
}
