import { SCORE_NAMES, type ScoreName, type Scores } from '../../data/run/labels/label.ts';
import { mean, whereKnown } from './basics.ts';
import { accuracy, icc, krippendorffAlpha, pearson, spearman, type ScorePair } from './correlation.ts';

/** One episode's grades from a judge and from each person who labelled it. */
export interface GradedEpisode {
  verdict?: { scores?: Scores };
  labels?: { scores?: Scores }[];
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

const gradesOf = ({ labels = [] }: GradedEpisode, dimension: ScoreName): number[] =>
  labels.flatMap(({ scores }) => scores?.[dimension] ?? []);

/** The mean of the grades that people gave an episode. */
export const humanGrade = (episode: GradedEpisode, dimension: ScoreName): number | undefined =>
  mean(gradesOf(episode, dimension)) ?? undefined;

function dimensionAgreement(episodes: GradedEpisode[], dimension: ScoreName): DimensionAgreement | undefined {
  const pairs = episodes.flatMap((episode): ScorePair[] => {
    const [human, judge] = [humanGrade(episode, dimension), episode.verdict?.scores?.[dimension]];
    return human === undefined || judge === undefined ? [] : [[human, judge]];
  });
  if (pairs.length === 0) return undefined;
  return {
    n: pairs.length,
    accuracy: accuracy(pairs),
    pearson: pearson(pairs),
    spearman: spearman(pairs),
    alpha: krippendorffAlpha(pairs),
    icc: icc(pairs),
    alphaAmongPeople: krippendorffAlpha(episodes.map((episode) => gradesOf(episode, dimension))),
  };
}

/** Undefined unless some episode has a grade from both sides. */
export const gradedAgreementOf = (episodes: GradedEpisode[]): GradedAgreement | undefined =>
  whereKnown(SCORE_NAMES.map((dimension) => [dimension, dimensionAgreement(episodes, dimension)]));
