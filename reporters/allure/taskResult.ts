import path from 'node:path';
import { NOTABLE_ENDINGS } from '../../data/run/faults.ts';
import type { PlannedProject } from '../../data/run/projects.ts';
import type { Step, Verdict } from '../../data/run/records.ts';
import { isScored, looksOf, stepsOf, type Outcome, type TaskResult } from '../../data/run/results.ts';
import type { Task } from '../../data/tasks/task.ts';
import { oneLine, slug } from '../../util/names.ts';
import { failureTypeOf, isSameJudge, type ResultRow } from '../summary/resultRow.ts';
import { descriptionHtml, obstacleOf, type Attach } from './description.ts';
import { actionSections, CONTENT_TYPES, endingSections, evidenceSections, givenFacts } from './sections.ts';
import { LONGEST_TITLE, timesOf, verdictSection, type Section } from './sections.ts';
import { allureIdOf, CATEGORY, type AllureResult, type AllureStep } from './stored.ts';

export const ADDED = 'Added by the test';

/** Each report sets these anew, or they name only the spec file or the machine. */
const DROPPED_LABELS = ['parentSuite', 'suite', 'subSuite', 'package', 'titlePath', 'language', 'host', CATEGORY];
const DROPPED_PARAMETERS = ['Project', 'Repetition', 'Retry'];

/** A failed verdict and a fault are in the run folder already. */
const STORED_ERROR = /^(Error: )?(expect\(episode\)|\[\w+\] )/;

/** Allure has five statuses. The fifth, `skipped`, is for excluded tasks. */
const STATUSES = {
  passed: 'passed',
  failed: 'failed',
  blocked: 'failed',
  error: 'broken',
  unjudged: 'broken',
  missing: 'unknown',
} as const satisfies Record<Outcome, string>;

function failureCategory(row: ResultRow): string {
  const type = failureTypeOf(row);
  if (row.notableEnding) return `Failed: ended in ${NOTABLE_ENDINGS[row.notableEnding]}`;
  if (type) return `Failed: ${oneLine(type, 80)} (model-labelled)`;
  return row.ending?.endsWith('-limit') ? `Failed: reached its ${row.ending.replace('-', ' ')}` : 'Failed';
}

/** Only stored types choose the category, so the words of a page, an agent or a provider cannot. */
function categoryOf({ error }: TaskResult, row: ResultRow): string | undefined {
  return {
    passed: undefined,
    failed: failureCategory(row),
    blocked: 'Blocked by the site',
    error: error?.owner ? `Error of the ${error.owner}: not scored` : 'Error with no recorded owner: not scored',
    unjudged: 'Unjudged: no readable verdict',
    missing: 'Missing: not finished',
  }[row.outcome];
}

/** Why a task did not pass, in a few lines. */
function outcomeMessage(result: TaskResult): string | undefined {
  const { outcome, verdict } = result;
  if (outcome === 'passed') return undefined;
  const missed = (verdict?.keyPoints ?? []).filter(({ met }) => !met);
  const lines = [
    obstacleOf(result),
    ...missed.map(({ text, reason }) => `✗ ${text}\n   ${reason}`),
    verdict?.reasoning,
    verdict?.rawReply && `Its last reply: ${oneLine(verdict.rawReply, 2000)}`,
  ];
  return lines.filter(Boolean).join('\n');
}

function allureStep(section: Section, attach: Attach): AllureStep {
  const { title, status = 'passed', problem, timing, facts, files = [], texts = [], sections = [] } = section;
  const pictures = files.flatMap(({ name, path: file }) => {
    const source = attach.file(file);
    return source ? { name, source, type: CONTENT_TYPES[path.extname(file)] } : [];
  });
  const documents = texts.map(({ name, text }) => ({ name, source: attach.text(text), type: 'text/plain' }));
  return {
    name: oneLine(title, LONGEST_TITLE),
    status,
    statusDetails: problem ? { message: problem } : {},
    stage: 'finished',
    ...timesOf(timing),
    parameters: givenFacts(facts),
    attachments: [...pictures, ...documents],
    steps: sections.map((each) => allureStep(each, attach)),
  };
}

function sectionsOf(result: TaskResult, steps: Step[]): Section[] {
  const { run, task, attempt, episode, verdict, verdicts } = result;
  const firstFault = verdict?.outcome === 'failed' ? verdict.firstFaultyStep : undefined;
  const beside = (other: Verdict): Section => {
    const section = verdictSection(other);
    const isAsserted = attempt.assertedJudges().some((judge) => isSameJudge(judge, other.judge));
    return isAsserted ? section : { ...section, title: `${section.title} (does not score)` };
  };
  return [
    ...evidenceSections(run, task),
    ...actionSections(attempt, { ...episode, steps, looks: looksOf(result) }, firstFault),
    ...(episode ? endingSections(episode) : []),
    ...(verdict ? [verdictSection(verdict)] : []),
    ...verdicts.filter((each) => each !== verdict).map(beside),
  ];
}

/** An attempt without an episode lasted from its first step to its error or its last step. */
function spanOf({ episode, error }: TaskResult, steps: Step[]): { start?: number; stop?: number } {
  if (episode) return timesOf(episode);
  const stop = Date.parse(error?.at ?? '') || timesOf(steps.at(-1)?.timing).stop;
  return { start: timesOf(steps[0]?.timing).start ?? stop, stop };
}

function emptyResult({ project, repeats }: PlannedProject, task: Task, repeat: number): AllureResult {
  const id = allureIdOf(project, task.id, repeat);
  const suffix = repeats > 1 ? ` (repeat ${repeat + 1} of ${repeats})` : '';
  const tags = new Set([task.domain, ...task.sites].map(slug).filter(Boolean));
  return {
    uuid: id,
    testCaseId: id,
    historyId: id,
    name: `#${task.id} ${oneLine(task.instruction, 120)}${suffix}`,
    fullName: `${project} #${task.id}${suffix}`,
    status: 'unknown',
    statusDetails: {},
    stage: 'finished',
    labels: [
      { name: 'parentSuite', value: project },
      { name: 'suite', value: task.domain },
      ...[...tags].map((value) => ({ name: 'tag', value })),
    ],
    // Allure takes results with one test id and the same parameters for retries of each other.
    parameters: [
      { name: 'Project', value: project, mode: 'hidden' },
      { name: 'Repetition', value: String(repeat + 1), mode: 'hidden' },
    ],
    links: [],
    attachments: [],
    steps: [],
  };
}

export function excludedResult(plan: PlannedProject, task: Task): AllureResult {
  const message = `Excluded: ${task.excluded}`;
  return { ...emptyResult({ ...plan, repeats: 1 }, task, 0), status: 'skipped', statusDetails: { message } };
}

function addedSteps({ status, statusDetails, attachments, ...raw }: AllureResult, result: TaskResult): AllureStep[] {
  const steps = [...raw.steps];
  if (isScored(result) && status !== 'skipped' && statusDetails.message && !STORED_ERROR.test(statusDetails.message)) {
    const name = 'The test failed for a reason that is not part of the score';
    steps.push({ name, status: 'broken', statusDetails, steps: [], attachments: [] });
  }
  return steps.length + attachments.length > 0 ? [{ name: ADDED, status: 'passed', steps, attachments }] : [];
}

export interface ReportedAttempt {
  plan: PlannedProject;
  result: TaskResult;
  row: ResultRow;
  /** The raw result of its test, which holds what the spec added. */
  raw?: AllureResult;
}

export function allureResult({ plan, result, row, raw }: ReportedAttempt, attach: Attach): AllureResult {
  const empty = emptyResult(plan, result.task, result.repeat);
  const added = raw ?? empty;
  const steps = stepsOf(result);
  const category = categoryOf(result, row);
  const addedLabels = added.labels.filter(({ name }) => !DROPPED_LABELS.includes(name));
  const labels = [...empty.labels, ...(category ? [{ name: CATEGORY, value: category }] : []), ...addedLabels];
  const trace = result.outcome === 'error' && !result.episode ? added.statusDetails.trace : undefined;
  const name = added.name.startsWith('#') ? empty.name : added.name;
  return {
    ...empty,
    ...spanOf(result, steps),
    name,
    status: STATUSES[result.outcome],
    statusDetails: { message: outcomeMessage(result), trace },
    description: added.description,
    descriptionHtml: descriptionHtml(result, row, attach, name, added.description),
    labels: [...new Map(labels.map((label) => [`${label.name}=${label.value}`, label])).values()],
    parameters: [...empty.parameters, ...added.parameters.filter(({ name }) => !DROPPED_PARAMETERS.includes(name))],
    links: added.links,
    steps: [...sectionsOf(result, steps).map((section) => allureStep(section, attach)), ...addedSteps(added, result)],
  };
}
