import { InputError } from '../../util/errors.ts';
import { labelKey, type Opinion } from '../../data/run/labels/label.ts';
import { readLabelStates, saveLabels, type LabelChange } from '../../data/run/labels/store.ts';
import { readLabelTable, UNNAMED_AGENT, type LabelRow } from '../../data/run/labels/table.ts';
import { hashOf, slug } from '../../util/names.ts';
import { plannedProjects } from '../../data/run/projects.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { quoted } from '../../data/tasks/table/index.ts';
import { groupBy } from '../../reporters/stats/basics.ts';
import { finishedEpisodes, type EpisodeRef } from './episodes.ts';

/** Gives a row's episode, or the reason that it has none. */
function episodeFinder(run: RunFolder): (row: LabelRow) => EpisodeRef | string {
  const projects = plannedProjects([run]);
  const names = projects.map(({ project }) => project);
  const attempts = groupBy(finishedEpisodes(run, projects), ({ project, task }) => `${project}\n${task.id}`);
  return ({ agent, taskId, repeat }) => {
    const alike = names.filter((name) => agent === UNNAMED_AGENT || slug(name) === slug(agent));
    const project = projects.find((each) => each.project === (alike.length === 1 ? alike[0] : agent));
    if (!project) return `the agent ${quoted(agent)} is none of the run's: ${names.map(quoted).join(', ')}`;
    if (repeat === undefined && project.repeats > 1) return 'the task was run several times, so add a repeat column';
    const episode = attempts.get(`${project.project}\n${taskId}`)?.find((each) => each.repeat === (repeat ?? 0));
    return episode ?? 'the run has no finished episode of that task';
  };
}

const contentOf = ({ success, note, scores }: Opinion): string => hashOf({ success, note, scores });

/** Stores only the changes that say something new or settle a conflict, so that reading a table twice adds nothing. */
function saveNew(run: RunFolder, changes: (LabelChange & { opinion: Opinion })[]): string {
  const states = readLabelStates([run]);
  const fresh = changes.filter((change) => {
    const { label, hasConflict } = states.get(labelKey(change)) ?? {};
    return !label || hasConflict || contentOf(label) !== contentOf(change.opinion);
  });
  const replacing = fresh.filter((change) => states.get(labelKey(change))?.label).length;
  saveLabels(run, fresh);
  return `${fresh.length - replacing} new, ${replacing} changed, ${changes.length - fresh.length} already there`;
}

/** Binds a table's labels to the episodes that the run holds now, and gives the lines that tell how it went. */
export function labelFromTable(run: RunFolder, file: string, options: { columns?: string; as?: string }): string[] {
  const { rows, notes } = readLabelTable(file, { kind: 'label', columns: options.columns });
  const episodeOf = episodeFinder(run);
  const found = rows.map((row) => ({ row, episode: episodeOf(row) }));
  const changes = found.flatMap(({ row: { annotator, success, note, scores }, episode }) => {
    if (typeof episode === 'string') return [];
    // The file's name is not the default, or a renamed copy would count as a second person.
    const person = annotator ?? options.as ?? 'unnamed';
    return { episodeId: episode.id, annotator: person, source: 'table' as const, opinion: { success, note, scores } };
  });
  const misses = found.flatMap(({ row, episode }) => (typeof episode === 'string' ? { row, reason: episode } : []));
  const reasons = [...groupBy(misses, ({ reason }) => reason)].map(
    ([reason, group]) => `${group.length} unmatched: ${reason} (first at ${group[0]?.row.place}).`,
  );
  if (changes.length === 0) {
    throw new InputError([...notes, ...reasons, 'No label matches an episode, so nothing was saved.'].join('\n'));
  }
  return [...notes, ...reasons, `${changes.length} of ${rows.length} labels matched: ${saveNew(run, changes)}.`];
}
