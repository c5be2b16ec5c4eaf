// The only file of the review pages that lists the benchmarks. Ego2Web adds nothing to the label page.
import type { Task } from '../../data/tasks/task.ts';
import type { BlindEpisode } from '../protocol.ts';
import { persona2webExtras } from './persona2web.ts';

/** What a task's benchmark adds to the label page. */
export interface LabelExtras extends Pick<BlindEpisode, 'facts' | 'scale'> {
  /** The page then lists the searches even for an episode that stored none. */
  hasHistory?: boolean;
}

export const labelExtrasOf = (task: Task): LabelExtras => persona2webExtras(task) ?? { facts: [] };
