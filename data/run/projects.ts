import { isStoredFormOf } from '../../util/secrets.ts';
import { InputError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { holdsAll } from '../tasks/subset.ts';
import { differOnlyInPrompt, judgeLabel } from './attempt.ts';
import type { Plan, Setup } from './records.ts';
import type { RunFolder } from './runFolder.ts';

/**
 * Everything that was ever planned for a project, so a later `--grep` or `--last-failed` never shrinks it. It has each
 * task in its newest wording, sorted by id, and includes excluded ones. `subset` is kept only while it holds them all.
 */
export type PlannedProject = Omit<Plan, 'formatVersion' | 'createdAt'>;

/** A set-up as named, printable settings. */
export function describeSetup({ judge, details, ...setup }: Setup): Record<string, string> {
  const settings = {
    agent: setup.agent,
    model: setup.model,
    perception: setup.perception,
    judge: judge && judgeLabel(judge),
    'judge prompt': judge?.promptHash,
    'step limit': setup.maxSteps,
    'time limit (s)': setup.maxSeconds,
    'cost limit per task ($)': setup.maxTaskUsd,
    ...details,
  };
  return Object.fromEntries(
    Object.entries(settings).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
  );
}

/** One line for each setting that differs, such as `step limit: 40 → 20`. */
export function setupDifferences(before: Setup, after: Setup): string[] {
  const [a, b] = [describeSetup(before), describeSetup(after)];
  return Object.keys({ ...a, ...b })
    .filter((name) => !isStoredFormOf(a[name], b[name]) && !isStoredFormOf(b[name], a[name]))
    .map((name) => `${name}: ${a[name] ?? 'not set'} → ${b[name] ?? 'not set'}`);
}

const naturalOrder = new Intl.Collator('en', { numeric: true });

export function mergePlans(earlier: PlannedProject | undefined, plan: PlannedProject): PlannedProject {
  const tasks = new Map([...(earlier?.tasks ?? []), ...plan.tasks].map((task) => [task.id, task]));
  return {
    project: plan.project,
    dataset: plan.dataset,
    setup: plan.setup,
    replacedPrompts: plan.replacedPrompts,
    agentCalls: plan.agentCalls,
    repeats: Math.max(plan.repeats, earlier?.repeats ?? 1),
    subset: [plan.subset, earlier?.subset].find((subset) => subset && holdsAll(subset, [...tasks.values()])),
    tasks: [...tasks.values()].sort((a, b) => naturalOrder.compare(a.id, b.id)),
  };
}

/** A plan's set-up, with the earlier judge put back if the plan says that it replaces that judge's prompt. */
function withReplacedJudge({ setup, replacedPrompts }: Plan, { judge }: Setup): Setup {
  const isReplaced = differOnlyInPrompt(judge, setup.judge) && replacedPrompts?.includes(judge?.promptHash ?? '');
  return isReplaced ? { ...setup, judge } : setup;
}

/** The projects of one run or of several shards, by name. Refuses to mix set-ups under one name. */
export function plannedProjects(runs: RunFolder[]): PlannedProject[] {
  const plans = runs
    .flatMap((run) => run.plans().map((plan) => ({ run, plan })))
    .sort((a, b) => a.plan.createdAt.localeCompare(b.plan.createdAt));
  const projects = new Map<string, PlannedProject>();
  for (const { run, plan } of plans) {
    const earlier = projects.get(plan.project);
    const differences = earlier ? setupDifferences(earlier.setup, withReplacedJudge(plan, earlier.setup)) : [];
    if (differences.length > 0) {
      throw new InputError(
        `${displayPath(run.dir)} ran "${plan.project}" with another set-up, so the results cannot be merged:\n` +
          `${differences.map((line) => `  ${line}\n`).join('')}Use \`ego2web compare\` to set them side by side.`,
      );
    }
    projects.set(plan.project, mergePlans(earlier, plan));
  }
  return [...projects.values()].sort((a, b) => naturalOrder.compare(a.project, b.project));
}

export const plannedProject = (run: RunFolder, name: string): PlannedProject | undefined =>
  plannedProjects([run]).find(({ project }) => project === name);
