import { z } from 'zod';
import { formatVersion } from '../../util/files.ts';
import { subsetSchema } from '../tasks/subset.ts';
import { datasetInfoSchema, taskSchema } from '../tasks/task.ts';
import { lookSchema } from './looks.ts';
import { faultSchema, notableEndingSchema, OWNERS } from './faults.ts';
import { fileNameSchema } from './fileName.ts';
import { timingSchema } from './timing.ts';

/** The paper's ways of showing a video. */
export const PERCEPTIONS = ['video', 'keyframes', 'captions', 'none'] as const;
export type PaperPerception = (typeof PERCEPTIONS)[number];
/** `rewatch` shows the video in one of those ways, and adds tools to look at it again. */
export const ALL_PERCEPTIONS = [...PERCEPTIONS, 'rewatch'] as const;
export type Perception = (typeof ALL_PERCEPTIONS)[number];

export const judgeIdentitySchema = z.object({
  name: z.string(),
  model: z.string().optional(),
  promptHash: z.string().optional(),
  /** It is the user's own function, from `toPassCheck`. */
  isCheck: z.literal(true).optional(),
});
export type JudgeIdentity = z.infer<typeof judgeIdentitySchema>;

/** What produced a score. Results with different set-ups are never mixed. */
const setupSchema = z.object({
  agent: z.string(),
  model: z.string().optional(),
  perception: z.enum(ALL_PERCEPTIONS).optional(),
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
  /** The hashes of the judge's earlier prompts, whose verdicts no longer count. */
  replacedPrompts: z.array(z.string()).optional(),
  /** `expected` if the agent may call a model, and `unseen` if its calls cannot reach us. Without them, its cost is unknown. */
  agentCalls: z.enum(['expected', 'unseen']).optional(),
  repeats: z.number().int().positive(),
  /** Present if the tasks are the start of a seeded order. */
  subset: subsetSchema.optional(),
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
  /** The text on screen after the action. */
  screenText: z.string().optional(),
  /** What `read` returned. */
  readText: z.string().optional(),
  /** The page after the action: a file name in the attempt's folder. */
  screenshot: fileNameSchema.optional(),
  timing: timingSchema.optional(),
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

/** The `method` of the retrieval that holds the pre-execution scheme's rewritten task, and no record. */
export const REWRITE = 'rewrite';

export const episodeSchema = z.object({
  formatVersion,
  /** Verdicts and labels are bound to this, so a re-run inherits none. */
  id: z.string(),
  project: z.string(),
  task: taskSchema,
  repeat: z.number().int(),
  /** The instruction as the agent got it. */
  instruction: z.string(),
  /** The content hash of the video or history, or of both. */
  contextHash: z.string().optional(),
  startedAt: z.string(),
  durationMs: z.number(),
  steps: z.array(stepSchema),
  answer: z.string().nullable(),
  ending: z.enum(['answered', 'stopped', 'step-limit', 'time-limit', 'cost-limit']),
  /** Why the agent stopped without an answer. */
  endingDetail: z.string().optional(),
  notableEnding: notableEndingSchema.optional(),
  /** What kept the agent from working. Such an episode is set aside, and no judge sees it. */
  outage: faultSchema.optional(),
  /** The CAPTCHA, login or bot check that was on screen at the end. */
  block: blockSchema.optional(),
  /** All the text of the last page, for an agent that read pages by its own means. */
  lastPageText: z.string().optional(),
  /** The item ids in the sample shop's cart at the end. */
  cart: z.array(z.string()).optional(),
  retrievals: z.array(retrievalSchema).optional(),
  /** What the history gave when the harness searched it for what the user meant. No agent sees this. */
  relevantRecords: z.array(z.string()).optional(),
  /** Under the `rewatch` perception. */
  looks: z.array(lookSchema).optional(),
  /** Whether the agent was given a frame of the clue span. Absent means unknown. */
  sawClue: z.boolean().optional(),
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
  /** The step of the first mistake that was never put right. */
  firstFaultyStep: z.number().int().optional(),
  /** Why the judge thinks that nobody could do the task any more. It changes no score. */
  impossible: z.string().optional(),
  /** Graded parts of a rubric, each from 0 to 1. */
  scores: z.record(z.string(), z.number()).optional(),
  screenshots: z
    .array(z.object({ step: z.number().int(), score: z.number(), summary: z.string(), kept: z.boolean() }))
    .optional(),
  /** The check ran on a resume, when the app may no longer have been as the agent left it. */
  isLate: z.boolean().optional(),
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
export const assertionsSchema = z.object({
  formatVersion,
  judges: z.array(judgeIdentitySchema),
  /** What else failed in the test in which the agent ran, such as a plain `expect`. It changes no score. */
  testError: z.string().optional(),
});

/** Why an attempt has no verdict that counts. */
export const attemptErrorSchema = faultSchema.extend({
  formatVersion,
  at: z.string(),
  /** Absent in the records of version 0.1.0 and of imported runs. */
  owner: z.enum(OWNERS).optional(),
  /** The run was stopped, such as by its money cap, so the task is missing and nothing broke. */
  cutOff: z.boolean().optional(),
});
export type AttemptError = z.infer<typeof attemptErrorSchema>;

export const GOAL_CHECK: JudgeIdentity = { name: 'goal' };
