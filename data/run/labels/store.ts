import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { FORMAT_VERSION, formatVersion, listFolder, parseRecord, writeRecord } from '../../../util/files.ts';
import { hashOf } from '../../../util/names.ts';
import { tryOrUndefined } from '../../../util/tryOrUndefined.ts';
import type { RunFolder } from '../runFolder.ts';
import { labelKey, labelSourceSchema, opinionSchema, type Label } from './label.ts';

export type { Label };

const changeSchema = z.object({
  episodeId: z.string(),
  annotator: z.string(),
  source: labelSourceSchema,
  /** Null takes the person's label back. */
  opinion: opinionSchema.nullable(),
});
export type LabelChange = z.infer<typeof changeSchema>;

/** One stored change to one person's label for one episode. */
const entrySchema = changeSchema.extend({
  /** Counts the changes to this label. It orders them even if the clocks of two machines disagree. */
  revision: z.number().int(),
  at: z.string(),
  /** The ids of the entries that stood when this one was saved. Version 0.1.0 did not store them. */
  replaces: z.array(z.string()).optional(),
});
type LabelEntry = z.infer<typeof entrySchema>;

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

const entryId = ({ revision, at, opinion }: LabelEntry): string => hashOf([revision, at, opinion]);

/**
 * The entries of one label that nothing has replaced, oldest first. There are several only if the label was changed in
 * two copies of a run. Each copy then counted revisions by itself, so a higher revision may be the older one.
 */
function newestEntries(all: LabelEntry[]): LabelEntry[] {
  const entries = [...new Map(all.map((entry) => [entryId(entry), entry])).values()];
  const isReplaced = (old: LabelEntry): boolean => {
    const later = entries.filter(({ revision }) => revision > old.revision);
    const isAlone = entries.every((other) => other === old || other.revision !== old.revision);
    return later.some(({ replaces, at }) => isAlone || (replaces ? replaces.includes(entryId(old)) : at >= old.at));
  };
  return entries
    .filter((entry) => !isReplaced(entry))
    .sort((a, b) => a.at.localeCompare(b.at) || entryId(a).localeCompare(entryId(b)));
}

/** Gives nothing for a damaged file. A file from a newer release is not damaged, so that is an error. */
function entriesIn(file: string): LabelEntry[] | undefined {
  const stored = tryOrUndefined(() => versionSchema.parse(JSON.parse(fs.readFileSync(file, 'utf8'))));
  if (!stored) return undefined;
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
    const { episodeId, annotator, source, at, opinion } = newest.at(-1)!;
    const label = opinion ? { episodeId, annotator, source, at, ...opinion } : undefined;
    states.set(key, { episodeId, annotator, label, version: newest.map(entryId), hasConflict: outcomes.size > 1 });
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
