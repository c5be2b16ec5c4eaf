import fs from 'node:fs';
import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { z } from 'zod';
import { formatVersion, listFolder, parseRecord } from '../../util/files.ts';

export const PURPOSES = ['agent', 'video', 'judge', 'history', 'authoring'] as const;

const callSchema = z.object({
  scope: z.object({ project: z.string(), taskKey: z.string(), repeat: z.number().int() }).optional(),
  purpose: z.enum(PURPOSES),
  model: z.string(),
});
const tokensSchema = z.object({
  inputTokens: z.number(),
  cachedInputTokens: z.number(),
  cacheWriteTokens: z.number(),
  outputTokens: z.number(),
});
const spendSchema = z.object({ usd: z.number(), unpricedCalls: z.number(), reservedUsd: z.number() });
export const NO_TOKENS = { inputTokens: 0, cachedInputTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

/** A call has two lines: one before it is sent, and one when it ends. */
const lineSchema = callSchema.extend({
  formatVersion,
  /** `<writer>:<number>`. */
  id: z.string(),
  at: z.string(),
  status: z.enum(['sent', 'answered', 'rejected', 'cut-off']),
  reportedModel: z.string().optional(),
  tokens: tokensSchema.optional(),
  /** Absent at the standard tier. */
  tier: z.string().optional(),
  /** Set where the call made an explicit cache. `usd` includes this storage. */
  storedTokenHours: z.number().optional(),
  usd: z.number().nullable().optional(),
  /** The totals of the file so far, so that its last line tells the spend however long it grows. */
  running: spendSchema,
});
export type LedgerLine = z.infer<typeof lineSchema>;
export type LedgerCall = z.infer<typeof callSchema>;
export type Tokens = z.infer<typeof tokensSchema>;

/** `usd` leaves out the unpriced calls. `reservedUsd` is held for calls in flight. */
export type Spend = z.infer<typeof spendSchema>;
export const NO_SPEND: Spend = { usd: 0, unpricedCalls: 0, reservedUsd: 0 };

const CHUNK_BYTES = 65_536;

export const usageFile = (dir: string, writer: string): string => path.join(dir, 'usage', `${writer}.jsonl`);

export const usageFiles = (dir: string): string[] =>
  listFolder(path.join(dir, 'usage')).filter((file) => file.endsWith('.jsonl'));

/** The whole lines from byte `start` on. It holds one chunk at a time, as a long run's file is large. */
export function* ledgerLines(file: string, start = 0): Generator<LedgerLine> {
  const descriptor = fs.openSync(file, 'r');
  const [chunk, decoder] = [Buffer.allocUnsafe(CHUNK_BYTES), new StringDecoder()];
  try {
    for (let [position, unfinished, size] = [start, '', 1]; size > 0; position += size) {
      size = fs.readSync(descriptor, chunk, 0, CHUNK_BYTES, position);
      const lines = (unfinished + decoder.write(chunk.subarray(0, size))).split('\n');
      if (size > 0) unfinished = lines.pop() ?? '';
      for (const json of lines) {
        const line = parseRecord(json, lineSchema, file);
        if (line) yield line;
      }
    }
  } finally {
    fs.closeSync(descriptor);
  }
}
