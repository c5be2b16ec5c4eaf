import path from 'node:path';
import { readRestarts } from '../restarts.ts';
import type { RunFolder } from '../runFolder.ts';
import { listFolder, readRecord, readRecordLines } from '../../../util/files.ts';
import { LOG_FILE, logSchema, packedCallSchema, PICTURES_DIR, TRANSCRIPT_DIR } from './format.ts';
import type { Call, MediaFile } from './format.ts';
import { unpackCalls } from './packing.ts';

/** What one start of a task sent to models and got back. It is empty in folders from before transcripts were kept. */
export interface Transcript {
  /** The attempt's folder, or that of an earlier start. */
  dir: string;
  /** In the order in which they began. */
  calls: Call[];
  log?: string;
}

export function readTranscript(dir: string): Transcript {
  const calls = listFolder(path.join(dir, TRANSCRIPT_DIR))
    .filter((file) => file.endsWith('.jsonl'))
    .flatMap((file) => unpackCalls(readRecordLines(file, packedCallSchema)))
    .sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  return { dir, calls, log: readRecord(path.join(dir, TRANSCRIPT_DIR, LOG_FILE), logSchema)?.text };
}

/** Where a picture or a video is kept, if it is. */
export function pathOf(run: RunFolder, { dir }: Transcript, { file, runFile }: MediaFile): string | undefined {
  return file ? path.join(dir, file) : runFile && run.path(runFile);
}

/** The files of `pictures/` that an attempt's transcripts point at, those of its earlier starts too. */
export function picturesUsedIn(attemptDir: string): Set<string> {
  const calls = [{ dir: attemptDir }, ...readRestarts(attemptDir)].flatMap(({ dir }) => readTranscript(dir).calls);
  const pieces = calls.flatMap(({ messages, reply }) => [...messages.flatMap((each) => each.pieces), ...reply]);
  const files = pieces.flatMap((piece) => ('hash' in piece && piece.runFile) || []);
  return new Set(files.filter((file) => file.startsWith(`${PICTURES_DIR}/`)));
}

/** The agent's calls that led to a step. Those that led to none, such as the one that answered, have the next index. */
export function callsBefore({ calls }: Transcript, stepIndex: number): Call[] {
  return calls.filter(({ purpose, afterStep }) => purpose === 'agent' && afterStep === stepIndex - 1);
}
