import { z } from 'zod';
import { formatVersion } from '../files.ts';
import { datasetInfoSchema, taskSchema } from '../task.ts';

export const PERCEPTIONS = ['video', 'keyframes', 'captions', 'none'] as const;
export type Perception = (typeof PERCEPTIONS)[number];

const judgeIdentitySchema = z.object({
  name: z.string(),
  model: z.string().optional(),
  promptHash: z.string().optional(),
});
export type JudgeIdentity = z.infer<typeof judgeIdentitySchema>;

/** What produced a score. Results with different set-ups are never mixed. */
const setupSchema = z.object({
  agent: z.string(),
  model: z.string().optional(),
  perception: z.enum(PERCEPTIONS).optional(),
  judge: judgeIdentitySchema.optional(),
  maxSteps: z.number().optional(),
  maxSeconds: z.number().optional(),
  maxTaskUsd: z.number().optional(),
  /** Anything else that can change a score, such as the start URL or the history scheme. */
  details: z.record(z.string(), z.string()).default({}),
});
export type Setup = z.infer<typeof setupSchema>;

/** What one command meant one project to run, over all its shards. Planned tasks without a result are missing. */
export const planSchema = z.object({
  formatVersion,
  project: z.string(),
  createdAt: z.string(),
  dataset: datasetInfoSchema,
  setup: setupSchema,
  repeats: z.number().int().positive(),
  tasks: z.array(taskSchema),
});
export type Plan = z.infer<typeof planSchema>;

/** Step 0 is the opening of the start page. */
export const stepSchema = z.object({
  index: z.number().int(),
  /** What the harness did or saw done, in words. */
  action: z.string(),
  /** The agent's own words: never evidence. */
  thought: z.string().optional(),
  error: z.string().optional(),
  /** What else happened: dialogs, new tabs, downloads, refusals by a guard. */
  notices: z.array(z.string()),
  url: z.string(),
  title: z.string(),
  /** The page after the action: a file name in the attempt's folder. */
  screenshot: z
    .string()
    .regex(/^\w[\w.-]*$/)
    .optional(),
});
export type Step = z.infer<typeof stepSchema>;

const blockSchema = z.object({
  kind: z.enum(['captcha', 'login', 'bot-refusal']),
  url: z.string(),
  evidence: z.string(),
});
export type Block = z.infer<typeof blockSchema>;

/** One search of a user's history, and the records that it returned. */
const retrievalSchema = z.object({
  afterStep: z.number().int(),
  query: z.string(),
  method: z.string(),
  records: z.array(z.string()),
});
export type Retrieval = z.infer<typeof retrievalSchema>;

export const episodeSchema = z.object({
  formatVersion,
  /** Verdicts and labels are bound to this, so a re-run inherits none. */
  id: z.string(),
  project: z.string(),
  task: taskSchema,
  repeat: z.number().int(),
  /** The instruction as the agent got it. */
  instruction: z.string(),
  /** The content hash of the video or history. */
  contextHash: z.string().optional(),
  startedAt: z.string(),
  durationMs: z.number(),
  steps: z.array(stepSchema),
  answer: z.string().nullable(),
  ending: z.enum(['answered', 'stopped', 'step-limit', 'time-limit', 'cost-limit']),
  /** Why the agent stopped without an answer. */
  endingDetail: z.string().optional(),
  /** The wall that the agent stood before at the end. */
  block: blockSchema.optional(),
  /** The item ids in the sample shop's cart at the end. */
  cart: z.array(z.string()).optional(),
  retrievals: z.array(retrievalSchema).optional(),
  reportedModels: z.array(z.string()),
});
export type Episode = z.infer<typeof episodeSchema>;

/** What a judge concludes. */
export const judgementSchema = z.object({
  outcome: z.enum(['passed', 'failed', 'unjudged']),
  reasoning: z.string(),
  keyPoints: z.array(z.object({ text: z.string(), met: z.boolean(), reason: z.string() })).optional(),
  /** Model-labelled. */
  failureType: z.string().optional(),
  /** Graded parts of a rubric, each from 0 to 1. */
  scores: z.record(z.string(), z.number()).optional(),
  screenshots: z
    .array(z.object({ step: z.number().int(), score: z.number(), summary: z.string(), kept: z.boolean() }))
    .optional(),
  /** The reply that could not be read. */
  rawReply: z.string().optional(),
});
export type Judgement = z.infer<typeof judgementSchema>;

export const verdictSchema = judgementSchema.extend({
  formatVersion,
  episodeId: z.string(),
  judge: judgeIdentitySchema,
  reportedModels: z.array(z.string()),
  judgedAt: z.string(),
});
export type Verdict = z.infer<typeof verdictSchema>;

/** The judges that a test asserted on. Their verdicts make its score; any others stand beside it. */
export const assertionsSchema = z.object({ formatVersion, judges: z.array(judgeIdentitySchema) });

/** Why our side or a provider could not finish an attempt. */
export const attemptErrorSchema = z.object({
  formatVersion,
  at: z.string(),
  message: z.string(),
  /** The run was stopped, such as by its money cap, so the task is missing and nothing broke. */
  cutOff: z.boolean().optional(),
});
export type AttemptError = z.infer<typeof attemptErrorSchema>;

export const GOAL_CHECK: JudgeIdentity = { name: 'goal' };
