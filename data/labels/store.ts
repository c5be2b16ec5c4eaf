import { z } from 'zod';
import { FORMAT_VERSION, formatVersion, listFolder, readRecord, writeRecord } from '../util/files.ts';
import { hashOf } from '../util/names.ts';
import type { RunFolder } from '../run/runFolder.ts';
import { labelSourceSchema, opinionSchema, personKey, type Label } from './label.ts';

export type { Label } from './label.ts';

const changeSchema = z.object({
  episodeId: z.string(),
  annotator: z.string(),
  source: labelSourceSchema,
  /** Null takes the person's label back. */
  opinion: opinionSchema.nullable(),
});
export type LabelChange = z.infer<typeof changeSchema>;

/** `revision` orders one person's changes to one label, since the clocks of two machines may disagree. */
const entrySchema = changeSchema.extend({ revision: z.number().int(), at: z.string() });
type LabelLogEntry = z.infer<typeof entrySchema>;

const fileSchema = z.object({ formatVersion, entries: z.array(entrySchema) });

const keyOf = (change: LabelChange): string => JSON.stringify([change.episodeId, personKey(change.annotator)]);

function latestEntries(runs: RunFolder[]): Map<string, LabelLogEntry> {
  const entries = runs
    .flatMap((run) => listFolder(run.path('labels')))
    .filter((file) => file.endsWith('.json'))
    .flatMap((file) => readRecord(file, fileSchema)?.entries ?? [])
    .sort((a, b) => a.revision - b.revision || a.at.localeCompare(b.at) || hashOf(a).localeCompare(hashOf(b)));
  return new Map(entries.map((entry) => [keyOf(entry), entry]));
}

/** Each person's current label for each episode, whatever the order of `runs` and however they overlap. */
export function readLabels(runs: RunFolder[]): Label[] {
  return [...latestEntries(runs).values()].flatMap(({ episodeId, annotator, source, at, opinion }) =>
    opinion ? [{ episodeId, annotator, source, at, ...opinion }] : [],
  );
}

/**
 * Saves all of `changes` or none. Each save is a new file, named by its content and never touched again,
 * so copying run folders over each other, in any direction, loses no label.
 */
export function saveLabels(run: RunFolder, changes: LabelChange[]): void {
  if (changes.length === 0) return;
  const latest = latestEntries([run]);
  const at = new Date().toISOString();
  const entries = changes.map((change) => ({
    ...change,
    revision: (latest.get(keyOf(change))?.revision ?? 0) + 1,
    at,
  }));
  writeRecord(run.path('labels', `${hashOf(entries)}.json`), { formatVersion: FORMAT_VERSION, entries });
}
