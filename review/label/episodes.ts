import { personKey } from '../../data/run/labels/label.ts';
import { majority } from '../../data/run/labels/majority.ts';
import { readLabels } from '../../data/run/labels/store.ts';
import { plannedProjects, type PlannedProject } from '../../data/run/projects.ts';
import { type Episode } from '../../data/run/records.ts';
import { projectResults } from '../../data/run/results.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { quoted } from '../../data/tasks/table/index.ts';
import { groupBy } from '../../reporters/stats/basics.ts';

/** Enough to find an episode again. Its steps stay on disk until it is shown. */
export type EpisodeRef = Pick<Episode, 'id' | 'project' | 'task' | 'repeat' | 'reportedModels'>;

/** Every finished episode, judged or not: what is offered must not depend on a verdict. */
export function finishedEpisodes(run: RunFolder, projects: PlannedProject[]): EpisodeRef[] {
  const refs: EpisodeRef[] = [];
  for (const planned of projects) {
    for (const { episode, project, task, repeat, isVoid } of projectResults([run], planned)) {
      if (episode && !isVoid)
        refs.push({ id: episode.id, project, task, repeat, reportedModels: episode.reportedModels });
    }
  }
  return refs;
}

/**
 * Says how far everyone has got. It shows no outcome, because the reader may have more to label.
 * A person who is labelling must not get the count of ties either: it would tell them what others have said.
 */
export function labelProgress(run: RunFolder, { withTies }: { withTies: boolean }): string {
  const ids = new Set(finishedEpisodes(run, plannedProjects([run])).map(({ id }) => id));
  const labels = readLabels([run]).filter(({ episodeId }) => ids.has(episodeId));
  const votes = [...groupBy(labels, ({ episodeId }) => episodeId).values()];
  const ties = votes.filter((given) => majority(given.map(({ success }) => success)) === 'tie').length;
  const people = [...groupBy(labels, ({ annotator }) => personKey(annotator)).values()]
    .map((own) => `${quoted(own[0]?.annotator)} ${own.length}`)
    .sort();
  return (
    `Episodes labelled: ${votes.length} of ${ids.size}${people.length > 0 ? ` (${people.join(', ')})` : ''}.` +
    (withTies && ties > 0 ? ` Tied, and left out until another person labels them: ${ties}.` : '')
  );
}
