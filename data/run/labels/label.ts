import { z } from 'zod';

/** The graded parts of a Persona2Web label. */
export const SCORE_NAMES = ['website', 'preference', 'intent'] as const;
export type ScoreName = (typeof SCORE_NAMES)[number];

const scoresSchema = z.partialRecord(z.enum(SCORE_NAMES), z.number().min(0).max(1));
export type Scores = z.infer<typeof scoresSchema>;

/** What a person concludes about an episode. */
export const opinionSchema = z.object({
  success: z.boolean(),
  note: z.string().optional(),
  scores: scoresSchema.optional(),
});
export type Opinion = z.infer<typeof opinionSchema>;

export const labelSourceSchema = z.enum(['random-order', 'table']);

export interface Label extends Opinion {
  episodeId: string;
  annotator: string;
  /** The corrected success rate assumes a random sample, which only the page's order guarantees. */
  source: z.infer<typeof labelSourceSchema>;
  at: string;
}

/** Tells people apart, however they spaced or capitalised their name that day. */
export function personKey(annotator: string): string {
  return annotator.normalize('NFKC').trim().replace(/\s+/g, ' ').toLowerCase();
}

/** Names one person's label for one episode. */
export function labelKey({ episodeId, annotator }: Pick<Label, 'episodeId' | 'annotator'>): string {
  return JSON.stringify([episodeId, personKey(annotator)]);
}
