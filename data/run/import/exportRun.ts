import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../../util/errors.ts';
import { displayPath, listFolder, writeAtomically, writeRecord } from '../../../util/files.ts';
import { fileNameFor } from '../../../util/names.ts';
import type { PlannedProject } from '../projects.ts';
import type { Episode, Step } from '../records.ts';
import { projectResults, type TaskResult } from '../results.ts';
import type { RunFolder } from '../runFolder.ts';
import { writeAtif } from './atif.ts';
import { RESULT_FILE, SCREENSHOTS_DIR, type OnlineMind2WebResult } from './onlineMind2Web.ts';

export interface Exported {
  written: number;
  /** Planned attempts that have no episode. */
  unfinished: number;
  problems: string[];
}

/** Other tools take the folder's name for the id, so it is kept wherever it is a safe name. */
function folderFor(name: string): string {
  return /^\w[\w.-]{0,99}$/.test(name) ? name : fileNameFor(name);
}

/** The layout has one line for each action, so what came of it goes there too. */
function actionLine({ action, error, notices }: Step): string {
  return [action, ...(error ? [`(failed: ${error})`] : []), ...notices.map((notice) => `(${notice})`)].join(' ');
}

function writeOnlineMind2Web({ attempt }: TaskResult, episode: Episode, dir: string): void {
  const screenshots = episode.steps.flatMap((step) => {
    const file = attempt.screenshotPath(step);
    return file ? [{ file, name: `${step.index}_full_screenshot${path.extname(file)}` }] : [];
  });
  const lost = screenshots.find(({ file }) => !fs.existsSync(file));
  if (lost) throw new InputError(`${displayPath(lost.file)} is missing, so its episode was left out.`);
  for (const { file, name } of screenshots)
    writeAtomically(path.join(dir, SCREENSHOTS_DIR, name), fs.readFileSync(file));
  const taken = episode.steps.filter((step) => step.index > 0);
  writeRecord(path.join(dir, RESULT_FILE), {
    task_id: episode.task.id,
    task: episode.task.instruction,
    final_result_response: episode.answer ?? '',
    action_history: taken.map(actionLine),
    thoughts: taken.map((step) => step.thought ?? ''),
  } satisfies OnlineMind2WebResult);
}

const WRITERS = { 'online-mind2web': writeOnlineMind2Web, atif: writeAtif };
export type ExportFormat = keyof typeof WRITERS;
export const EXPORT_FORMATS = Object.keys(WRITERS) as ExportFormat[];

/** Writes a folder for each task. Several projects or repeats get a folder each around those. */
export function exportRun(run: RunFolder, projects: PlannedProject[], outDir: string, format: ExportFormat): Exported {
  if (listFolder(outDir).length > 0) {
    throw new InputError(`${displayPath(outDir)} is not empty. Name a new folder, so that two exports are not mixed.`);
  }
  const isFlat = projects.length === 1 && projects[0]?.repeats === 1;
  const exported: Exported = { written: 0, unfinished: 0, problems: [] };
  for (const planned of projects) {
    for (const result of projectResults([run], planned)) {
      const { project, repeat, task, episode } = result;
      const group = isFlat ? '' : folderFor(planned.repeats > 1 ? `${project}-repeat-${repeat + 1}` : project);
      try {
        if (episode) WRITERS[format](result, episode, path.join(outDir, group, folderFor(task.id)), planned);
        exported[episode ? 'written' : 'unfinished']++;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        exported.problems.push(error.message);
      }
    }
  }
  return exported;
}
