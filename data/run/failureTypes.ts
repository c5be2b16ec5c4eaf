/** The five types of the Ego2Web paper's error analysis. A judge's model chooses one for each failure. */
export const FAILURE_TYPES = [
  'object misidentification',
  'temporal or action misunderstanding',
  'cross-modal retrieval',
  'coarse matching',
  'other',
] as const;
export type FailureType = (typeof FAILURE_TYPES)[number];
