import { writeRecord } from '../../../util/files.ts';
import type { HistoryRecord } from '../../tasks/history.ts';
import { historyFile, LEVELS, profileFile, publishedNumber, taskFile } from '../../tasks/persona2web/findFiles.ts';
import type { Level } from '../../tasks/persona2web/findFiles.ts';

/** In the published ids, a letter tells a user's tasks apart. */
export const TASK_LETTERS = ['A', 'B', 'C'];

/** Gives a task's columns, other than its id, at each level. */
export type TaskAtLevel = (level: Level) => object;

/** Writes one user into `dir`, in the published layout of Persona2Web. The tasks come last. */
export function writeUser(
  dir: string,
  user: string,
  { profile, history, tasks }: { profile: string[]; history: HistoryRecord[]; tasks: TaskAtLevel[] },
): void {
  writeRecord(profileFile(dir, user), { profile });
  writeRecord(historyFile(dir, user), { memory_bank: history });
  for (const [index, columnsAt] of tasks.entries()) {
    for (const level of LEVELS) {
      const id = `${user}_${TASK_LETTERS[index]}${publishedNumber(level)}`;
      writeRecord(taskFile(dir, id, level), { task_id: id, ...columnsAt(level) });
    }
  }
}
