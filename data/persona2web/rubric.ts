import type { ScoreName } from '../labels/label.ts';

/** The halves of the website and preference scores, which only the reasoning-aware rubric can tell apart. */
export const HALVES = [
  'websiteRetrieval',
  'websiteUtilisation',
  'preferenceRetrieval',
  'preferenceUtilisation',
] as const;
export type RubricScore = ScoreName | (typeof HALVES)[number];

/** In the order in which they can happen. A failure is put down to the first. */
export const FAILURE_CAUSES = ['not retrieved', 'not used', 'navigation'] as const;
export type FailureCause = (typeof FAILURE_CAUSES)[number];
