import type { ScoreName } from '../../run/labels/label.ts';

/** The website and preference scores each have two parts: retrieval and use. Only the paper's rubric grades them. */
export const HALVES = [
  'websiteRetrieval',
  'websiteUtilisation',
  'preferenceRetrieval',
  'preferenceUtilisation',
] as const;
export type RubricScore = ScoreName | (typeof HALVES)[number];

/** The causes in the order in which they can happen. A failure gets the first that applies. */
export const FAILURE_CAUSES = ['not retrieved', 'not used', 'navigation'] as const;
export type FailureCause = (typeof FAILURE_CAUSES)[number];
