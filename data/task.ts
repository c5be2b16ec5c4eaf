import { z } from 'zod';
import { fileNameFor, hashOf } from './names.ts';

export const DOMAINS = ['E-Commerce', 'Media Retrieval', 'Knowledge Lookup', 'Local / Maps', 'Others'] as const;

export const benchmarkSchema = z.enum(['ego2web', 'persona2web']);
export type Benchmark = z.infer<typeof benchmarkSchema>;

/** Seconds from the start of a video. */
export const spanSchema = z.object({ start: z.number().nonnegative(), end: z.number().nonnegative() });
export type Span = z.infer<typeof spanSchema>;

/** An end state that can be checked without a model. */
export const goalSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('page'), path: z.string() }),
  z.object({ type: z.literal('cart'), items: z.array(z.string()) }),
  z.object({ type: z.literal('answer'), text: z.string() }),
]);
export type Goal = z.infer<typeof goalSchema>;

/** One task of either benchmark. An agent is only ever given the instruction and the whole video or history. */
export const taskSchema = z.object({
  id: z.string(),
  instruction: z.string(),
  domain: z.string(),
  sites: z.array(z.string()),
  /** A path, such as `/`, lies on the sample's sites. */
  startUrl: z.string().optional(),
  video: z.object({ id: z.string(), clues: z.array(spanSchema) }).optional(),
  persona: z
    .object({
      user: z.string(),
      level: z.union([z.literal(0), z.literal(1), z.literal(2)]),
      /** The level-0 twin, which names the site and the preferences. */
      explicitInstruction: z.string().optional(),
      website: z.string().optional(),
      preferences: z.array(z.string()).optional(),
    })
    .optional(),
  goal: goalSchema.optional(),
  /** A model drafted it and nobody has checked it. */
  unverified: z.boolean().optional(),
  /** Why it is left out of runs and scores. */
  excluded: z.string().optional(),
});
export type Task = z.infer<typeof taskSchema>;

export const datasetInfoSchema = z.object({
  benchmark: benchmarkSchema,
  /** As shown on screen and in reports, such as `the sample`. */
  name: z.string(),
  /** Its tasks run on the sample's local sites. */
  isSample: z.boolean(),
  hash: z.string(),
  size: z.number(),
});
export type DatasetInfo = z.infer<typeof datasetInfoSchema>;

export interface Dataset extends DatasetInfo {
  /** The absolute path that loads this dataset again. */
  path: string;
  dir: string;
  tasks: Task[];
  /** The absolute path of a task's video or history, whether or not the file is there. */
  contextFile(task: Task): string;
}

/** Names a task by id and content, so that an edited task never inherits a result. */
export function taskKey(task: Task): string {
  const content = hashOf({ ...task, excluded: undefined, unverified: undefined, sites: undefined });
  return `${fileNameFor(task.id)}-${content.slice(0, 8)}`;
}
