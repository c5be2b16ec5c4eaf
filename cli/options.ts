import fs from 'node:fs';
import path from 'node:path';
import { InvalidArgumentError } from 'commander';
import { plannedProjects, type PlannedProject } from '../data/run/projects.ts';
import type { RunFolder } from '../data/run/runFolder.ts';
import { InputError } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';

/** Reads an option's value. */
export function wholeNumber(min: number, max = Infinity): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min}${max === Infinity ? '' : ` to ${max}`}.`);
  };
}

/** Reads the path of a folder to write to, which need not exist yet. */
export function folderToWrite(text: string): string {
  let nearest = text;
  while (!fs.existsSync(nearest) && path.dirname(nearest) !== nearest) nearest = path.dirname(nearest);
  if (fs.statSync(nearest).isDirectory()) return text;
  throw new InvalidArgumentError(`${nearest} is a file. Name a folder.`);
}

/** The projects that a `--project` flag names: all of the run's, without the flag. */
export function chooseProjects(run: RunFolder, name: string | undefined): PlannedProject[] {
  const all = plannedProjects([run]);
  const chosen = all.filter(({ project }) => name === undefined || project === name);
  if (chosen.length > 0) return chosen;
  const names = all.map(({ project }) => project).join(', ');
  throw new InputError(`${displayPath(run.dir)} has no project "${name}". Its projects are: ${names}.`);
}
