// Adds to a folder's raw results, from a shard or from an earlier version. Up to version 0.2.0, allure-playwright wrote
// into allure-results, and so that folder alone held what a spec added.
import fs from 'node:fs';
import path from 'node:path';
import { plannedProjects, type PlannedProject } from '../../data/run/projects.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { linkOrCopy } from '../../util/copy.ts';
import { writeRecord } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';
import { ALLURE_PLAYWRIGHT, ALLURE_RESULTS, allureIdOf, isDerived, isTaskResult, sourcesOf } from './stored.ts';
import { storedResults, valueOf, type AllureResult, type StoredResult } from './stored.ts';
import { ADDED } from './taskResult.ts';

/** Version 0.1.0 gave an episode's steps and attachments to allure-playwright under these names. */
const EPISODE_NAMES =
  /^(Task: |Evidence|Frame \d|(Step|Screenshot|Details) \d|History search |(No a|A)nswer|Verdict of |(Instruction|Records|Reasoning|Screenshot scores|error-context)$)/;

const isAdded = ({ name = '' }: { name?: string }): boolean => !EPISODE_NAMES.test(name);

/** A result of an earlier version, as allure-playwright would write it today. */
function migrated(old: AllureResult, projects: PlannedProject[]): AllureResult {
  if (old.uuid === old.testCaseId) {
    // A report of version 0.2.0 wrote it, with the spec's additions under one step.
    const { steps = [], attachments = [] } = old.steps.find(({ name }) => name === ADDED) ?? {};
    const statusDetails = { trace: old.statusDetails.trace };
    return { ...old, uuid: hashOf(old), descriptionHtml: undefined, statusDetails, steps, attachments };
  }
  const plan = projects.find(({ project }) => project === valueOf(old.parameters, 'Project'));
  if (!plan || isTaskResult(old)) return old;
  // Version 0.1.0 named a task only in its title. One with a title of its own belongs to no attempt that we can tell.
  const task = plan.tasks.find(({ id }) => old.name.startsWith(`#${id} `));
  if (!task && !old.steps.some(({ name }) => name.startsWith('Task: '))) return old;
  const repeat = Number(valueOf(old.parameters, 'Repetition') ?? 1) - 1;
  const testCaseId = allureIdOf(plan.project, task?.id ?? old.uuid, repeat);
  return { ...old, testCaseId, steps: old.steps.filter(isAdded), attachments: old.attachments.filter(isAdded) };
}

function* oldResults(run: RunFolder): Generator<StoredResult> {
  let projects: PlannedProject[] | undefined;
  for (const { file, result } of storedResults(run.path(ALLURE_RESULTS), (name) => !isDerived(name))) {
    projects ??= plannedProjects([run]);
    yield { file, result: migrated(result, projects) };
  }
}

/** The result comes last, so that its attachments are there even after a kill. */
function keep({ file, result }: StoredResult, out: RunFolder): void {
  const kept = out.path(ALLURE_PLAYWRIGHT, `${result.uuid}-result.json`);
  if (fs.existsSync(kept)) return;
  for (const source of sourcesOf(result)) {
    linkOrCopy(path.join(path.dirname(file), source), out.path(ALLURE_PLAYWRIGHT, source));
  }
  writeRecord(kept, result);
}

export function moveOldResults(run: RunFolder): void {
  for (const old of oldResults(run)) {
    keep(old, run);
    fs.rmSync(old.file, { force: true });
  }
}

/** Takes the results of the attempts that count from `shard`, and of its tests that are no tasks. It changes no shard. */
export function mergeRawResults(shard: RunFolder, out: RunFolder, attemptIds: Set<string | undefined>): void {
  for (const stored of [...storedResults(shard.path(ALLURE_PLAYWRIGHT)), ...oldResults(shard)]) {
    if (!isTaskResult(stored.result) || attemptIds.has(stored.result.testCaseId)) keep(stored, out);
  }
}
