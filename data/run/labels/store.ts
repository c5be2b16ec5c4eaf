import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { FORMAT_VERSION, formatVersion, listFolder, parseRecord, writeRecord } from '../../../util/files.ts';
import { hashOf } from '../../../util/names.ts';
import type { RunFolder } from '../runFolder.ts';
import { entryId, entrySchema, newestEntries, type LabelChange, type LabelEntry } from './entries.ts';
import { labelKey, type Label } from './label.ts';

export type { Label, LabelChange };

const fileSchema = z.object({ formatVersion, entries: z.array(entrySchema) });
const versionSchema = z.looseObject({ formatVersion: z.number() });

/** One person's label for one episode, as it now stands. */
export interface LabelState {
  episodeId: string;
  annotator: string;
  /** Absent if the person took the label back. */
  label?: Label;
  /** Changes with every save of this label. */
  version: string[];
  /** The person gave different labels in two copies of the run. The later one is `label`. */
  hasConflict: boolean;
}

/** Gives nothing for a damaged file. A file from a newer release is not damaged, so that is an error. */
function entriesIn(file: string): LabelEntry[] | undefined {
  let stored;
  try {
    stored = versionSchema.parse(JSON.parse(fs.readFileSync(file, 'utf8')));
  } catch {
    return undefined;
  }
  if (stored.formatVersion > FORMAT_VERSION) parseRecord(JSON.stringify(stored), fileSchema, file);
  return fileSchema.safeParse(stored).data?.entries;
}

function readFiles(runs: RunFolder[]): { file: string; entries?: LabelEntry[] }[] {
  return runs
    .flatMap((run) => listFolder(run.path('labels')))
    .filter((file) => file.endsWith('.json'))
    .map((file) => ({ file, entries: entriesIn(file) }));
}

function entriesByLabel(runs: RunFolder[]): Map<string, LabelEntry[]> {
  const groups = new Map<string, LabelEntry[]>();
  for (const entry of readFiles(runs).flatMap(({ entries = [] }) => entries)) {
    groups.set(labelKey(entry), [...(groups.get(labelKey(entry)) ?? []), entry]);
  }
  return groups;
}

/** The state of every label by `labelKey`, whatever the order of `runs` and however they overlap. */
export function readLabelStates(runs: RunFolder[]): Map<string, LabelState> {
  const states = new Map<string, LabelState>();
  for (const [key, entries] of entriesByLabel(runs)) {
    const newest = newestEntries(entries);
    const outcomes = new Set(newest.map(({ opinion }) => hashOf([opinion?.success, opinion?.scores])));
    for (const { episodeId, annotator, source, at, opinion } of newest.slice(-1)) {
      const label = opinion ? { episodeId, annotator, source, at, ...opinion } : undefined;
      states.set(key, { episodeId, annotator, label, version: newest.map(entryId), hasConflict: outcomes.size > 1 });
    }
  }
  return states;
}

/** Each person's current label for each episode. */
export function readLabels(runs: RunFolder[]): Label[] {
  return [...readLabelStates(runs).values()].flatMap(({ label }) => label ?? []);
}

/** The label files that cannot be read and have no whole copy in `runs`, each as `RUN/labels/FILE`. */
export function damagedLabelFiles(runs: RunFolder[]): string[] {
  const files = readFiles(runs);
  const whole = new Set(files.filter(({ entries }) => entries).map(({ file }) => path.basename(file)));
  const damaged = files.filter(({ file }) => !whole.has(path.basename(file)));
  return [...new Set(damaged.map(({ file }) => file.split(path.sep).slice(-3).join('/')))];
}

/**
 * Saves all of `changes` or none. Each save is a new file, named by its content and never touched again,
 * so copying run folders over each other, in any direction, loses no label.
 */
export function saveLabels(run: RunFolder, changes: LabelChange[]): void {
  if (changes.length === 0) return;
  const stored = entriesByLabel([run]);
  const at = new Date().toISOString();
  const entries = changes.map((change): LabelEntry => {
    const earlier = stored.get(labelKey(change)) ?? [];
    const revision = Math.max(0, ...earlier.map((entry) => entry.revision)) + 1;
    return { ...change, revision, at, replaces: newestEntries(earlier).map(entryId) };
  });
  writeRecord(run.path('labels', `${hashOf(entries)}.json`), { formatVersion: FORMAT_VERSION, entries });
}
