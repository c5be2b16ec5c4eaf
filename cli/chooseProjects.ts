import { InputError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { plannedProjects, type PlannedProject } from '../data/run/projects.ts';
import type { RunFolder } from '../data/run/runFolder.ts';

/** The projects that a `--project` flag names: all of the run's, without the flag. */
export function chooseProjects(run: RunFolder, name: string | undefined): PlannedProject[] {
  const all = plannedProjects([run]);
  const chosen = all.filter(({ project }) => name === undefined || project === name);
  if (chosen.length > 0) return chosen;
  const names = all.map(({ project }) => project).join(', ');
  throw new InputError(`${displayPath(run.dir)} has no project "${name}". Its projects are: ${names}.`);
}
