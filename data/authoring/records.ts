import { z } from 'zod';
import { formatVersion } from '../../util/files.ts';
import { DOMAINS, spanSchema } from '../tasks/task.ts';

export const REJECTION_RULES = ['span', 'site', 'cues', 'giveaway', 'guessable', 'unconfirmed', 'duplicate'] as const;

const rejectionSchema = z.object({ rule: z.enum(REJECTION_RULES), reason: z.string() });
export type Rejection = z.infer<typeof rejectionSchema>;

/** One thing that an agent must see: the `brand of the carton` is `Horizon`. */
const cueSchema = z.object({ what: z.string(), value: z.string() });

const draftSchema = z.object({
  /** Becomes the task's id. */
  id: z.number().int(),
  instruction: z.string(),
  domain: z.enum(DOMAINS),
  site: z.string(),
  /** What the instruction refers to, by name. */
  target: z.string(),
  cues: z.array(cueSchema),
  clues: z.array(spanSchema),
  whyVideo: z.string(),
  difficulty: z.enum(['easy', 'medium', 'hard']),
  /** Why screening turned it down. */
  rejection: rejectionSchema.optional(),
});
export type StoredDraft = z.infer<typeof draftSchema>;

/** What was drafted from one video of the dataset: a short recording, or one part of a long one. */
export const videoDraftsSchema = z.object({
  formatVersion,
  vid: z.string(),
  seconds: z.number(),
  /** The recording's file name and content hash, and the stretch of it. */
  source: spanSchema.extend({ name: z.string(), hash: z.string() }),
  /** The model that saw the footage, and the model that wrote the tasks. */
  models: z.object({ profile: z.string(), write: z.string() }),
  /** Names the models, sites and mix that were asked for. */
  settingsHash: z.string(),
  unsuitable: z.string().optional(),
  /** The captions that the tasks were written from. */
  profile: z.array(z.string()).optional(),
  drafts: z.array(draftSchema),
});
export type VideoDrafts = z.infer<typeof videoDraftsSchema>;

const rating = z.number().int().min(1).max(5).optional();

/** One person's decision on a draft, with the task as they left it. */
export const reviewSchema = z.object({
  decision: z.enum(['accepted', 'rejected']),
  reviewer: z.string().trim().min(1, 'name the reviewer'),
  instruction: z.string().trim().min(1, 'write an instruction').max(10_000),
  domain: z.enum(DOMAINS),
  clues: z.array(spanSchema),
  /** Each from 1 to 5. */
  ratings: z.object({ visualGrounding: rating, webFeasibility: rating, instructionQuality: rating }),
  note: z.string().optional(),
});
export type NewReview = z.infer<typeof reviewSchema>;

/** One row of the task file, under the column names that the file gives it. */
const taskColumnsSchema = z.record(z.string(), z.unknown());
export type TaskColumns = z.infer<typeof taskColumnsSchema>;

export interface Review extends NewReview {
  at: string;
  /** The row that this review had in the task file when a later review replaced it. */
  row?: TaskColumns;
}

/** A line of the review log. A `review` of null takes back the draft's latest review. */
export const reviewEntrySchema = z.object({
  formatVersion,
  draftId: z.number().int(),
  at: z.string(),
  review: reviewSchema.nullable(),
  /** The draft's row in the task file before this change. It is kept because a person may have edited it. */
  replacedRow: taskColumnsSchema.optional(),
});

export interface Draft extends StoredDraft, Pick<VideoDrafts, 'vid' | 'seconds' | 'source' | 'models'> {
  /** The dataset's copy: H.264 MP4 without metadata, which a browser plays. */
  videoPath: string;
  review?: Review;
  /** When each of its reviews was made, also those that were undone. */
  reviewTimes: string[];
  /** The last row of it that a review or an undo replaced in the task file. */
  lastRow?: TaskColumns;
}
