import { expect, test } from 'vitest';
import { plannedProjects } from '../../data/run/projects.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { seededOrder, subsetOf } from '../../data/tasks/subset.ts';
import { DOMAINS, type Task } from '../../data/tasks/task.ts';
import { seededRandom, shuffled } from '../../util/random.ts';
import { scratch } from '../support/commands.ts';
import { makeTask } from '../support/runs.ts';

const random = seededRandom('dataset');
const TASKS = Array.from({ length: 500 }, (_, index) => {
  const domain = Math.floor(random() ** 2 * 5);
  return makeTask(index, { domain: DOMAINS[domain]!, sites: [`site-${domain}-${Math.floor(random() ** 2 * 4)}`] });
});
const ids = (tasks: Task[]) => tasks.map(({ id }) => id);
const first = (tasks: Task[], limit = 30) => subsetOf(tasks, { limit }).subset.order!;

test.each([0, 1, 2])('every prefix of seed %i is within two tasks of the mix of domains and sites', (seed) => {
  const order = seededOrder(TASKS, seed);
  for (const name of new Set(TASKS.flatMap(({ domain, sites }) => [domain, ...sites]))) {
    const has = order.map(({ domain, sites }) => Number(domain === name || sites[0] === name));
    const share = has.reduce((a, b) => a + b) / has.length;
    let seen = 0;
    expect(Math.max(...has.map((each, index) => Math.abs((seen += each) - share * (index + 1))))).toBeLessThan(2);
  }
});

test('the order is fixed by the seed, whatever the order of the rows', () => {
  // Stored runs continue in this order, so it must never change.
  expect(first(TASKS, 6).join()).toMatchInlineSnapshot(`"94,66,351,99,374,197"`);
  expect(ids(seededOrder(shuffled(TASKS, random)))).toEqual(ids(seededOrder(TASKS)));
  expect(ids(seededOrder(TASKS, 1))).not.toEqual(ids(seededOrder(TASKS)));
  expect(first(TASKS, 60).slice(0, 30)).toEqual(first(TASKS));
});

test('excluding or rewording a task moves no other, and removing a row changes little', () => {
  const [gone, ...rest] = first(TASKS, 31);
  const edited = TASKS.map((task) => ({
    ...task,
    instruction: 'New.',
    excluded: task.id === gone ? 'dead' : undefined,
  }));
  expect(first(edited)).toEqual(rest);
  expect(ids(subsetOf(edited, { limit: 30 }).tasks)).toEqual([gone, ...rest]);
  const before = first(TASKS);
  for (const row of TASKS.slice(0, 20)) {
    expect(first(TASKS.filter((task) => task !== row)).filter((id) => !before.includes(id)).length).toBeLessThanOrEqual(
      2,
    );
  }
});

test('a project stays a subset until tasks from outside it are planned', () => {
  const run = new RunFolder(scratch());
  const dataset = { benchmark: 'ego2web', name: 'd', isSample: false, hash: 'h', size: 500 } as const;
  let minute = 10;
  const plan = (part: ReturnType<typeof subsetOf<Task>> | { tasks: Task[] }) => {
    const createdAt = `2026-01-01T00:${minute++}:00Z`;
    run.savePlan({ project: 'p', dataset, setup: { agent: 'a', details: {} }, repeats: 1, createdAt, ...part });
    return plannedProjects([run])[0]?.subset?.limit;
  };
  const limits = [10, 30, 20].map((limit) => plan(subsetOf(TASKS, { limit })));
  const rerun = plan({ tasks: subsetOf(TASKS, { limit: 2 }).tasks });
  expect([...limits, rerun, plan(subsetOf(TASKS, { limit: 40, seed: 1 }))]).toEqual([10, 30, 30, 30, undefined]);
});
