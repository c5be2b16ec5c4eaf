import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { isFolder } from '../../../util/files.ts';
import type { Episode, Step } from '../records.ts';
import type { TaskResult } from '../results.ts';
import { numberedImages, OPENING, optionalText, readImageFile, readJson } from './trajectory.ts';
import type { ExportedFiles, TrajectoryFormat } from './trajectory.ts';

const RESULT_FILE = 'result.json';
const SCREENSHOTS_DIR = 'trajectory';

const resultSchema = z.object({
  task_id: z.union([z.string().min(1), z.number()]).nullish(),
  task: optionalText,
  final_result_response: optionalText,
  action_history: z.array(z.string()),
  thoughts: z.array(z.string().nullable()).nullish(),
});

/** Screenshot N shows the page after N actions. Numbers that cannot mean that only give the order. */
function screenshotsByStep(dir: string, actions: number): Map<number, string> {
  const images = numberedImages(dir);
  const namesSteps = images.every(({ number }, index) => number <= actions && number !== images[index - 1]?.number);
  const first = Math.max(0, actions + 1 - images.length);
  return new Map(images.map(({ number, file }, index) => [namesSteps ? number : first + index, file]));
}

/** `<task_id>/result.json`, with numbered screenshots in `trajectory/`. */
export const onlineMind2Web: TrajectoryFormat = {
  name: 'online-mind2web',
  matches: (dir) =>
    fs.existsSync(path.join(dir, RESULT_FILE)) ||
    (isFolder(path.join(dir, SCREENSHOTS_DIR)) && numberedImages(path.join(dir, SCREENSHOTS_DIR)).length > 0),
  idOf: (dir) => path.basename(dir),
  read(dir) {
    const result = readJson(path.join(dir, RESULT_FILE), resultSchema);
    const actions = [OPENING, ...result.action_history];
    const screenshots = screenshotsByStep(path.join(dir, SCREENSHOTS_DIR), result.action_history.length);
    const steps = Array.from({ length: Math.max(actions.length, screenshots.size) }, (_, index) => {
      const file = screenshots.get(index);
      return {
        action: actions[index] ?? '(action not recorded)',
        thought: result.thoughts?.[index - 1] || undefined,
        screenshot: file === undefined ? undefined : readImageFile(file),
      };
    });
    return { id: result.task_id?.toString(), instruction: result.task, steps, answer: result.final_result_response };
  },
};

/** The layout has one line for each action, so what came of it goes there too. */
function actionLine({ action, error, notices }: Step): string {
  return [action, ...(error ? [`(failed: ${error})`] : []), ...notices.map((notice) => `(${notice})`)].join(' ');
}

export function toOnlineMind2Web({ attempt }: TaskResult, { task, steps, answer }: Episode): ExportedFiles {
  const pictures = new Map<string, string>();
  for (const step of steps) {
    const file = attempt.screenshotPath(step);
    if (file) pictures.set(`${SCREENSHOTS_DIR}/${step.index}_full_screenshot${path.extname(file)}`, file);
  }
  const taken = steps.filter((step) => step.index > 0);
  const document: z.input<typeof resultSchema> = {
    task_id: task.id,
    task: task.instruction,
    final_result_response: answer ?? '',
    action_history: taken.map(actionLine),
    thoughts: taken.map((step) => step.thought ?? ''),
  };
  return { name: RESULT_FILE, document, pictures };
}
