import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { displayPath } from '../../util/files.ts';
import { fileNameFor, hashOf } from '../../util/names.ts';

export const DOMAINS = ['E-Commerce', 'Media Retrieval', 'Knowledge Lookup', 'Local / Maps', 'Others'] as const;

export const benchmarkSchema = z.enum(['ego2web', 'persona2web']);
export type BenchmarkName = z.infer<typeof benchmarkSchema>;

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

/** One task of either benchmark. An agent is only ever given the instruction and its whole video and history. */
export const taskSchema = z.object({
  id: z.string(),
  instruction: z.string(),
  domain: z.string(),
  sites: z.array(z.string()),
  /** A path without a host, such as `/`, means a page of the sample's sites. */
  startUrl: z.string().optional(),
  video: z.object({ id: z.string(), clues: z.array(spanSchema) }).optional(),
  /** Why the row's clue could not be read. Its clue is then the whole video. */
  unreadClue: z.string().optional(),
  /** A history file, relative to the dataset. */
  history: z.string().optional(),
  persona: z
    .object({
      user: z.string(),
      level: z.union([z.literal(0), z.literal(1), z.literal(2)]),
      /** The same task at level 0, which names the site and the preferences. */
      explicitInstruction: z.string().optional(),
      website: z.string().optional(),
      preferences: z.array(z.string()).optional(),
    })
    .optional(),
  goal: goalSchema.optional(),
  /** A model drafted it and nobody has checked it. */
  unverified: z.boolean().optional(),
  /** It is written in a spec, and is no row of a dataset. */
  inSpec: z.boolean().optional(),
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
  /** Lines to show before it is used, about rows that could not be read as written. */
  notices?: string[];
  /** Each row's other columns, by id. They are no part of a task, so no agent, judge or run folder gets them. */
  extras?: Map<string, Record<string, unknown>>;
  /** Those of its tasks that are written in a spec, by id. */
  specTasks?: Map<string, SpecTask>;
  /** Absent for a task without a history. */
  historyOf(task: Task): HistorySource | undefined;
}

/** The fields of a dataset that are the same for every benchmark. */
export function datasetFields(source: string, dir: string, tasks: Task[]): Omit<Dataset, 'benchmark' | 'historyOf'> {
  const isSample = fs.existsSync(path.join(dir, 'sites.json'));
  const name = isSample ? `the sample in ${displayPath(source)}` : displayPath(source);
  return { name, isSample, hash: hashOf(tasks), size: tasks.length, path: source, dir, tasks };
}

export interface SpecTask {
  task: Task;
  /** An absolute path, whether or not the file is there. */
  videoFile: string;
  /** The spec that declares it, as shown to the user. */
  place: string;
}

/** Where a user's history is, as absolute paths, whether or not the files are there. */
export interface HistorySource {
  file: string;
  /** Picks the user's rows from a file that holds several users. */
  user?: string;
  profileFile?: string;
}

/** Names a task by id and content, so that an edited task never inherits a result. */
export function taskKey(task: Task): string {
  const content = hashOf({
    ...task,
    excluded: undefined,
    unverified: undefined,
    sites: undefined,
    unreadClue: undefined,
  });
  return `${fileNameFor(task.id)}-${content.slice(0, 8)}`;
}
