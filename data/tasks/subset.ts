import { z } from 'zod';
import type { Task } from './task.ts';
import { hashOf } from '../../util/names.ts';

export const DEFAULT_SEED = 0;

/** The first `limit` tasks of a dataset's seeded order, not counting excluded ones. */
export const subsetSchema = z.object({
  limit: z.number().int().positive(),
  seed: z.number().int(),
  /** Their ids, in that order. It depends on the whole dataset, so the subset alone cannot give it again. */
  order: z.array(z.string()).optional(),
  /** Present if it was drawn from this many selected tasks, and not from the whole dataset. */
  among: z.number().int().positive().optional(),
});
export type Subset = z.infer<typeof subsetSchema>;

type Orderable = Pick<Task, 'id' | 'domain' | 'sites'>;

/** A number in [0, 1) that depends on nothing but its arguments. */
const draw = (...names: unknown[]): number => Number.parseInt(hashOf(names).slice(0, 12), 16) / 2 ** 48;

function inOrderOf<T extends Orderable>(placed: { task: T; place: number }[]): T[] {
  return placed.sort((a, b) => a.place - b.place || (a.task.id < b.task.id ? -1 : 1)).map(({ task }) => task);
}

/** Spaces each group's tasks evenly from first to last, so that any prefix holds each group's share. */
function interleaved<T extends Orderable>(
  tasks: T[],
  groupOf: (task: T) => string,
  ordered: (group: T[]) => T[],
  seed: number,
): T[] {
  const groups = new Map<string, T[]>(tasks.map((task) => [groupOf(task), []]));
  for (const task of tasks) groups.get(groupOf(task))?.push(task);
  return inOrderOf(
    [...groups].flatMap(([name, group]) => {
      const offset = draw(seed, 'group', name);
      return ordered(group).map((task, rank) => ({ task, place: (rank + offset) / group.length }));
    }),
  );
}

/**
 * A random order in which every prefix mixes domains, and the sites of each domain, as all of `tasks` do. It depends
 * only on the seed and on each task's id, domain and first site. Excluded tasks keep their places, so that excluding
 * one moves no other.
 */
export function seededOrder<T extends Orderable>(tasks: T[], seed: number = DEFAULT_SEED): T[] {
  const shuffle = (group: T[]): T[] => inOrderOf(group.map((task) => ({ task, place: draw(seed, 'task', task.id) })));
  const mixSites = (domain: T[]): T[] =>
    interleaved(domain, (task) => `${task.domain}\n${task.sites[0] ?? ''}`, shuffle, seed);
  return interleaved(tasks, ({ domain }) => domain, mixSites, seed);
}

/** Gives the subset's tasks, with the excluded ones that it passes over, and what its plan records. */
export function subsetOf<T extends Orderable & Pick<Task, 'excluded'>>(
  all: T[],
  { limit, seed = DEFAULT_SEED }: { limit: number; seed?: number },
): { tasks: T[]; subset: Subset } {
  const ordered = seededOrder(all, seed);
  const runnable = ordered.filter(({ excluded }) => excluded === undefined);
  const firstLeftOut = runnable[limit];
  return {
    tasks: firstLeftOut ? ordered.slice(0, ordered.indexOf(firstLeftOut)) : ordered,
    subset: { limit, seed, order: runnable.slice(0, limit).map(({ id }) => id) },
  };
}

/** Whether a project's tasks are still this subset. A run with another seed, limit or selection may have added more. */
export function holdsAll({ limit, order }: Subset, tasks: Task[]): boolean {
  const runnable = tasks.filter(({ excluded }) => excluded === undefined);
  const ids = new Set(order);
  return order ? runnable.every(({ id }) => ids.has(id)) : runnable.length <= limit;
}
