import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import {
  isFolder,
  numberedImages,
  OPENING,
  readImageFile,
  readJson,
  UNRECORDED,
  type TrajectoryFormat,
} from './trajectory.ts';

export const RESULT_FILE = 'result.json';
export const SCREENSHOTS_DIR = 'trajectory';

const resultSchema = z.object({
  task_id: z.union([z.string().min(1), z.number()]).nullish(),
  task: z.string().nullish(),
  final_result_response: z.string().nullish(),
  action_history: z.array(z.string()),
  thoughts: z.array(z.string().nullable()).nullish(),
});
export type OnlineMind2WebResult = z.infer<typeof resultSchema>;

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
        action: actions[index] ?? UNRECORDED,
        thought: result.thoughts?.[index - 1] || undefined,
        screenshot: file === undefined ? undefined : readImageFile(file),
      };
    });
    return {
      id: result.task_id?.toString(),
      instruction: result.task ?? undefined,
      steps,
      answer: result.final_result_response ?? undefined,
    };
  },
};
