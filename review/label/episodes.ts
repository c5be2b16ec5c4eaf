import { hashOf } from '../../util/names.ts';
import type { PlannedProject } from '../../data/run/projects.ts';
import { projectResults } from '../../data/run/results.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import type { Task } from '../../data/tasks/task.ts';

/** Enough to find an episode again. Its steps stay on disk until it is shown. */
export interface EpisodeRef {
  id: string;
  project: string;
  task: Task;
  repeat: number;
  reportedModels: string[];
}

/** Every finished episode, judged or not: what is offered must not depend on a verdict. */
export function finishedEpisodes(run: RunFolder, projects: PlannedProject[]): EpisodeRef[] {
  const refs: EpisodeRef[] = [];
  for (const planned of projects) {
    for (const { episode, project, task, repeat } of projectResults([run], planned)) {
      if (episode) refs.push({ id: episode.id, project, task, repeat, reportedModels: episode.reportedModels });
    }
  }
  return refs;
}

/**
 * Gives each episode an opaque key, and sorts by it. The order is random and the same for everyone with this seed.
 * Adding or removing an episode does not reorder the others.
 */
export function inRandomOrder(episodes: EpisodeRef[], seed: string): [string, EpisodeRef][] {
  return episodes
    .map((episode): [string, EpisodeRef] => [hashOf([seed, episode.id]), episode])
    .sort(([a], [b]) => (a < b ? -1 : 1));
}
