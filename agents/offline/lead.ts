import type { Weights } from './words.ts';

/** One thing to look for on the web. */
export interface Lead {
  /** What to type into a search box. */
  query: string;
  /** What tells the right link from the others, besides the instruction. */
  hints: Weights;
  /** Where it came from, for the step's thought. */
  why: string;
}
