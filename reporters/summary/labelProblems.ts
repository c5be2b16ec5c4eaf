import { damagedLabelFiles, readLabelStates } from '../../data/run/labels/store.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { oneLine } from '../../util/names.ts';
import { listed } from '../format.ts';
import type { ResultRow } from './resultRow.ts';
import { groupBy } from '../stats/basics.ts';

export interface LabelProblems {
  /** Label files that cannot be read. */
  damagedFiles: string[];
  /** Episodes that one person labelled differently in two copies of the run. The later label counts. */
  conflicts: { person: string; agent: string; taskId: string; repeat: number }[];
}

export function labelProblemsOf(runs: RunFolder[], rows: ResultRow[]): LabelProblems | undefined {
  const damagedFiles = damagedLabelFiles(runs);
  const inConflict = [...readLabelStates(runs).values()].filter(({ hasConflict }) => hasConflict);
  const conflicts = rows.flatMap(({ episodeId, project, task, repeat }) =>
    inConflict
      .filter((state) => state.episodeId === episodeId)
      .map(({ annotator }) => ({ person: annotator, agent: project, taskId: task.id, repeat })),
  );
  return damagedFiles.length + conflicts.length > 0 ? { damagedFiles, conflicts } : undefined;
}

export const damagedFileWarning = (file: string): string =>
  `The label file ${oneLine(file, 200)} is damaged, so its labels are not counted. Restore it from a copy, or delete it.`;

export function labelWarnings(problems: LabelProblems | undefined, limit: number): string[] {
  const { damagedFiles = [], conflicts = [] } = problems ?? {};
  const unnamed = damagedFiles.length - limit;
  return [
    ...damagedFiles.slice(0, limit).map(damagedFileWarning),
    ...(unnamed > 0 ? [`summary.json names the other damaged label files (${unnamed}).`] : []),
    ...[...groupBy(conflicts, ({ person }) => person)].map(([person, own]) => {
      const episodes = own.map(({ agent, taskId }) => `${agent} #${taskId}`);
      return (
        `Conflict: ${person} labelled ${listed(episodes, limit)} differently in two copies of the run. ` +
        'The later label counts. To settle it, they can run `ego2web label` on the merged folder.'
      );
    }),
  ];
}
