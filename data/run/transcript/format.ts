import { z } from 'zod';
import { formatVersion } from '../../../util/files.ts';
import { fileNameSchema } from '../fileName.ts';
import { judgeIdentitySchema } from '../records.ts';

/** In an attempt's folder. It holds a file of calls for the agent and for each judging, and the agent's log. */
export const TRANSCRIPT_DIR = 'transcript';
export const LOG_FILE = 'log.json';
/** In a run folder: the pictures that were sent to a model and that no other file holds. */
export const PICTURES_DIR = 'pictures';

/** Plain names, so that a run folder from elsewhere cannot point at this machine's files. */
const mediaFileSchema = z.object({
  /** A name in the attempt's folder. */
  file: fileNameSchema.optional(),
  /** A path in the run folder. */
  runFile: z
    .string()
    .regex(/^\w[\w.-]*(\/\w[\w.-]*)+$/)
    .optional(),
});
export type MediaFile = z.infer<typeof mediaFileSchema>;

/** `json` is a schema, a list of tools, or an item in a provider's own format. */
const wordsSchema = z.object({ type: z.enum(['text', 'json']), text: z.string() });
const mediaSchema = mediaFileSchema.extend({
  type: z.enum(['picture', 'video']),
  /** Of what was sent, also where the file is a smaller copy. */
  hash: z.string(),
  width: z.number().optional(),
  height: z.number().optional(),
  reduced: z.boolean().optional(),
});
export type Media = z.infer<typeof mediaSchema>;
export type Piece = z.infer<typeof wordsSchema> | Media;

const roleSchema = z.enum(['system', 'user', 'assistant']);
export interface SentMessage {
  role: z.infer<typeof roleSchema>;
  pieces: Piece[];
}

const tokens = z.number().catch(0);
/** A user's own model can reply with anything, and that must not make its transcript unreadable. */
export const replyFactsSchema = z.object({
  stop: z.string().catch('unknown'),
  unreadable: z.string().optional().catch(undefined),
  reportedModel: z.string().optional().catch(undefined),
  usage: z
    .object({ inputTokens: tokens, cachedInputTokens: tokens, cacheWriteTokens: tokens, outputTokens: tokens })
    .optional()
    .catch(undefined),
});

const callFactsSchema = z.object({
  /** As in the ledger: `agent`, `video`, `history` or `judge`. */
  purpose: z.string(),
  judge: judgeIdentitySchema.optional(),
  model: z.string(),
  /** The last step that had been recorded when the call began. */
  afterStep: z.number().int().optional(),
  startedAt: z.string(),
  /** With any waits and retries. */
  durationMs: z.number(),
  /** Such as `effort`. */
  options: z.record(z.string(), z.string()),
  /** What went wrong in each try that was made again. */
  failedTries: z.array(z.string()).optional(),
  /** Why the call gave no reply. */
  error: z.string().optional(),
  /** Why its reply could not be used. */
  problem: z.string().optional(),
  outcome: replyFactsSchema.extend({ usd: z.number().optional() }).optional(),
});

/** One call of a model, whole. */
export interface Call extends z.infer<typeof callFactsSchema> {
  messages: SentMessage[];
  schema: Piece[];
  tools: Piece[];
  /** Its text, and then its items in the provider's own format. */
  reply: Piece[];
}

const id = z.number().int();

/** One call as it is stored. It brings only the pieces and messages that no earlier line of its file has. */
export const packedCallSchema = callFactsSchema.extend({
  formatVersion,
  newPieces: z.array(
    z.union([
      // With `startsAs`, the whole text is the first `length` UTF-16 units of that piece's, and then `text`.
      wordsSchema.extend({ id, startsAs: z.object({ piece: id, length: z.number().int() }).optional() }),
      mediaSchema.extend({ id }),
    ]),
  ),
  /** Each names the message before it, so a conversation is named by its last. */
  newMessages: z.array(z.object({ id, follows: id.optional(), role: roleSchema, pieces: z.array(id) })),
  lastMessage: id.optional(),
  schema: z.array(id),
  tools: z.array(id),
  reply: z.array(id),
});
export type PackedCall = z.infer<typeof packedCallSchema>;

/** What a command agent wrote to its standard error, or an agent gave to `log`. */
export const logSchema = z.object({ formatVersion, text: z.string() });
