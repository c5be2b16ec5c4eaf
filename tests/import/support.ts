import fs from 'node:fs';
import path from 'node:path';
import { plannedProjects } from '../../data/run/projects.ts';
import { projectResults, type TaskResult } from '../../data/run/results.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';

export const resultsOf = (run: RunFolder) =>
  plannedProjects([run]).flatMap((project) => [...projectResults([run], project)]);

/** What the Online-Mind2Web layout can hold of an episode. It has no words for the opening of the start page. */
export function storyOf({ task, episode, attempt }: TaskResult) {
  const steps = episode!.steps.map((step) => ({
    action: step.index > 0 ? step.action : undefined,
    thought: step.thought,
    screenshot: step.screenshot ? fs.readFileSync(attempt.screenshotPath(step)!) : undefined,
  }));
  return { id: task.id, instruction: task.instruction, answer: episode!.answer, steps };
}

/** Each file with the time of its last change. */
export function filesIn(dir: string) {
  const files = fs
    .readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .map((name) => ({ name, stats: fs.statSync(path.join(dir, name)) }));
  return Object.fromEntries(
    files.filter(({ stats }) => stats.isFile()).map(({ name, stats }) => [name, stats.mtimeMs]),
  );
}
