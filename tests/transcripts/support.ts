import { statSync } from 'node:fs';
import path from 'node:path';
import type { RunFolder } from '../../data/run/runFolder.ts';
import type { Call, Piece } from '../../data/run/transcript/format.ts';
import { TranscriptWriter, type TranscriptOptions } from '../../data/run/transcript/writer.ts';
import { text, type Model, type ModelReply, type ModelRequest } from '../../models/model.ts';
import { filesUnder } from '../support/benchmark.ts';
import { makeRun, makeTask } from '../support/runs.ts';

const USAGE = { inputTokens: 100, cachedInputTokens: 40, cacheWriteTokens: 0, outputTokens: 7 };

/** A user's own model, which always says the same. */
export const saying = (words: string, more: Partial<ModelReply> = {}): Model => ({
  id: 'own/model',
  generate: async () => ({ text: words, stop: 'complete', usage: USAGE, reportedModel: 'own-001', ...more }),
});

export const asking = (words: string): ModelRequest => ({ messages: [{ role: 'user', parts: [text(words)] }] });

/** A writer for the first task of a run. */
export function openWriter(run: RunFolder = makeRun(['failed']), options: Partial<TranscriptOptions> = {}) {
  const task = makeTask(0);
  const attempt = run.attempt('agent', task);
  const writer = new TranscriptWriter({ run, attempt, task, name: 'agent', ...options });
  return { run, attempt, writer, file: path.join(attempt.dir, 'transcript/agent.jsonl') };
}

export const piecesOf = (call: Call): Piece[] => call.messages.flatMap(({ pieces }) => pieces);
export const textsOf = (pieces: Piece[]) => pieces.flatMap((piece) => (piece.type === 'text' ? piece.text : []));
export const picturesOf = (call: Call) => piecesOf(call).flatMap((piece) => (piece.type === 'picture' ? piece : []));

/** What transcripts add to the rest of a run folder, as a share of it. */
export function addedShare(run: string, leftOut = /$^/) {
  const bytes = { added: 0, rest: 0 };
  for (const file of filesUnder(run)) {
    const name = path.relative(run, file);
    if (!leftOut.test(name)) bytes[/^pictures\/|transcript/.test(name) ? 'added' : 'rest'] += statSync(file).size;
  }
  return bytes.added / bytes.rest;
}
