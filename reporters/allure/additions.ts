// What a spec adds to its task's result through Playwright or Allure, such as steps, labels, output and a trace.
// The run folder's records do not hold it, so it is carried from one Allure result of the task to the next.
import type { PlannedProject } from '../../data/run/projects.ts';
import { isScored, type TaskResult } from '../../data/run/results.ts';
import { CATEGORY } from './outcome.ts';
import { allureIdOf, isFromRunFolder, isTaskResult, valueOf, type AllureResult, type AllureStep } from './stored.ts';

export type Additions = Pick<AllureResult, 'labels' | 'parameters' | 'links' | 'steps'> & {
  title?: string;
  description?: string;
  /** The stack of the error that ended the test. */
  trace?: string;
};

const ADDED = 'Added by the test';

/** Each report sets these anew, or they name only the spec file or the machine. */
const DROPPED_LABELS = ['parentSuite', 'suite', 'subSuite', 'package', 'titlePath', 'language', 'host', CATEGORY];
const DROPPED_PARAMETERS = ['Project', 'Repetition', 'Retry'];

/** Version 0.1.0 gave its own steps and attachments to allure-playwright under these names. */
const RELEASED_NAMES =
  /^(Task: |Evidence|Frame \d|(Step|Screenshot|Details) \d|History search |(No a|A)nswer|Verdict of |(Instruction|Records|Reasoning|Screenshot scores|error-context)$)/;

/** A failed verdict and a fault are in the run folder already. */
const STORED_ERROR = /^(Error: )?(expect\(episode\)|\[\w+\] )/;

/** The attempt that a result is of, or nothing for a test that is no task. Version 0.1.0 told it only by its title. */
export function attemptIdOf(result: AllureResult, projects: PlannedProject[]): string | undefined {
  if (isTaskResult(result)) return result.testCaseId;
  const plan = projects.find(({ project }) => project === valueOf(result.parameters, 'Project'));
  const task = plan?.tasks.find(({ id }) => result.name.startsWith(`#${id} `));
  const repeat = Number(valueOf(result.parameters, 'Repetition') ?? 1) - 1;
  if (plan && task) return allureIdOf(plan.project, task.id, repeat);
  return plan && result.steps.some(({ name }) => name.startsWith('Task: ')) ? result.uuid : undefined;
}

function addedSteps(stored: AllureResult, task: TaskResult): AllureStep[] {
  if (isFromRunFolder(stored)) return stored.steps.filter(({ name }) => name === ADDED);
  const isAdded = ({ name = '' }: { name?: string }): boolean => isTaskResult(stored) || !RELEASED_NAMES.test(name);
  const [steps, attachments] = [stored.steps.filter(isAdded), stored.attachments.filter(isAdded)];
  const { statusDetails } = stored;
  if (
    isScored(task) &&
    stored.status !== 'skipped' &&
    statusDetails.message &&
    !STORED_ERROR.test(statusDetails.message)
  ) {
    const name = 'The test failed for a reason that is not part of the score';
    steps.push({ name, status: 'broken', statusDetails, steps: [], attachments: [] });
  }
  return steps.length + attachments.length > 0 ? [{ name: ADDED, status: 'passed', steps, attachments }] : [];
}

/** The result of the test that did the work: a later one only replayed it, and an earlier one came to nothing. */
export function resultOfTheWork<T extends Pick<AllureResult, 'stop'>>(
  candidates: T[],
  task: TaskResult,
): T | undefined {
  const since = Date.parse(task.episode?.startedAt ?? task.error?.at ?? '');
  return candidates.toSorted((a, b) => (a.stop ?? 0) - (b.stop ?? 0)).find(({ stop = 0 }) => stop >= since);
}

export function additionsOf(stored: AllureResult, task: TaskResult): Additions {
  return {
    title: stored.name.startsWith('#') ? undefined : stored.name,
    description: stored.description,
    trace: task.outcome === 'error' && !task.episode ? stored.statusDetails.trace : undefined,
    labels: stored.labels.filter(({ name }) => !DROPPED_LABELS.includes(name)),
    parameters: stored.parameters.filter(({ name }) => !DROPPED_PARAMETERS.includes(name)),
    links: stored.links,
    steps: addedSteps(stored, task),
  };
}
