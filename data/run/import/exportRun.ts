import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../../util/errors.ts';
import { displayPath, listFolder, writeAtomically, writeRecord } from '../../../util/files.ts';
import { fileNameFor } from '../../../util/names.ts';
import type { PlannedProject } from '../projects.ts';
import { projectResults } from '../results.ts';
import type { RunFolder } from '../runFolder.ts';
import { toAtif } from './atif.ts';
import { toOnlineMind2Web } from './onlineMind2Web.ts';
import type { ExportedFiles } from './trajectory.ts';

interface Exported {
  written: number;
  /** Planned attempts that have no episode, or one that was set aside. */
  unfinished: number;
  problems: string[];
}

/** Other tools take the folder's name for the id, so it is kept wherever it is a safe name. */
function folderFor(name: string): string {
  return /^\w[\w.-]{0,99}$/.test(name) ? name : fileNameFor(name);
}

function write({ name, document, pictures }: ExportedFiles, dir: string): void {
  const lost = [...pictures.values()].find((file) => !fs.existsSync(file));
  if (lost) throw new InputError(`${displayPath(lost)} is missing, so its episode was left out.`);
  for (const [copy, file] of pictures) writeAtomically(path.join(dir, copy), fs.readFileSync(file));
  writeRecord(path.join(dir, name), document);
}

const FORMATS = { 'online-mind2web': toOnlineMind2Web, atif: toAtif };
export type ExportFormat = keyof typeof FORMATS;
export const EXPORT_FORMATS = Object.keys(FORMATS) as ExportFormat[];

/** Writes a folder for each task. Several projects or repeats get a folder each around those. */
export function exportRun(run: RunFolder, projects: PlannedProject[], outDir: string, format: ExportFormat): Exported {
  if (listFolder(outDir).length > 0) {
    throw new InputError(`${displayPath(outDir)} is not empty. Name a new folder, so that two exports are not mixed.`);
  }
  const isFlat = projects.length === 1 && projects[0]?.repeats === 1;
  const exported: Exported = { written: 0, unfinished: 0, problems: [] };
  for (const planned of projects) {
    for (const result of projectResults([run], planned)) {
      const { project, repeat, task } = result;
      const episode = result.isVoid ? undefined : result.episode;
      const group = isFlat ? '' : folderFor(planned.repeats > 1 ? `${project}-repeat-${repeat + 1}` : project);
      try {
        if (episode) write(FORMATS[format](result, episode, planned), path.join(outDir, group, folderFor(task.id)));
        exported[episode ? 'written' : 'unfinished']++;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        exported.problems.push(error.message);
      }
    }
  }
  return exported;
}
