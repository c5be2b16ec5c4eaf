import path from 'node:path';
import type { PlannedProject } from '../../data/run/projects.ts';
import type { TaskResult } from '../../data/run/results.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { storedForm } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';
import type { PartFiles, ReportCache } from '../reportCache.ts';
import { groupBy } from '../stats/basics.ts';
import type { Attach } from './description.ts';
import { ALLURE_PLAYWRIGHT, ALLURE_RESULTS, allureIdOf, DERIVED, isTaskResult } from './stored.ts';
import { sourcesOf, storedResults, type AllureResult } from './stored.ts';
import { allureResult, excludedResult, type ReportedAttempt } from './taskResult.ts';

const FINALITY: Record<string, number> = { passed: 2, failed: 2, broken: 1 };

/** Allure calls every thrown error a failure. Only an assertion is one, and the rest are `broken`. */
function withBrokenStatus(result: AllureResult): AllureResult {
  const isAssertion = /^(Error: )?expect\(/.test(result.statusDetails.message ?? '');
  return result.status === 'failed' && !isAssertion ? { ...result, status: 'broken' } : result;
}

/** Derives allure-results from a folder's records and its raw results: one for each attempt, and for each other test. */
export class AllureResults {
  readonly #out: RunFolder;
  /** By attempt, oldest first. Tests that are no tasks are under ''. */
  readonly #raw: Map<string, AllureResult[]>;

  constructor(out: RunFolder) {
    this.#out = out;
    const raw = Array.from(storedResults(out.path(ALLURE_PLAYWRIGHT)), ({ result }) => result);
    raw.sort((a, b) => (a.stop ?? 0) - (b.stop ?? 0));
    this.#raw = groupBy(raw, (result) => (isTaskResult(result) && result.testCaseId) || '');
  }

  /** The raw result of the test that did the work: a later one only replayed it, and an earlier one came to nothing. */
  rawResultOf({ project, task, repeat, episode, error }: TaskResult): AllureResult | undefined {
    const since = Date.parse(episode?.startedAt ?? error?.at ?? '');
    return this.#raw.get(allureIdOf(project, task.id, repeat))?.find(({ stop = 0 }) => stop >= since);
  }

  attachmentsOf(raw: AllureResult | undefined): string[] {
    return raw ? sourcesOf(raw).map((source) => this.#out.path(ALLURE_PLAYWRIGHT, source)) : [];
  }

  writeAttempt(files: PartFiles, attempt: ReportedAttempt): void {
    this.#write(files, allureResult(attempt, this.#attacher(files, attempt.result)), attempt.raw);
  }

  /** Adds the excluded tasks and the tests that are no tasks. A shard gives the folders of its own attempts as `only`. */
  writeOthers(cache: ReportCache, projects: PlannedProject[], only?: Set<string>): void {
    const excluded = projects.flatMap((plan) =>
      plan.tasks
        .filter((task) => task.excluded !== undefined && (!only || only.has(this.#out.attempt(plan.project, task).dir)))
        .map((task) => excludedResult(plan, task)),
    );
    // A test gains a result with each retry and resume. Its last verdict counts, so that an interruption hides none.
    const tries = (this.#raw.get('') ?? []).map(withBrokenStatus);
    tries.sort((a, b) => (FINALITY[a.status] ?? 0) - (FINALITY[b.status] ?? 0));
    for (const [id, result] of new Map([...excluded, ...tries].map((each) => [each.historyId ?? each.uuid, each]))) {
      const inputs = { values: result, files: this.attachmentsOf(result) };
      cache.part(id, inputs, (files) => this.#write(files, result, result));
    }
  }

  /** Allure shows an attachment in one place only, so each result has its own names for its files. */
  #attacher(files: PartFiles, { run, project, task, repeat }: TaskResult): Attach {
    const id = allureIdOf(project, task.id, repeat);
    let texts = 0;
    return {
      file: (file) => {
        const inRun = path.relative(run.dir, file);
        const source = `${hashOf([id, inRun])}-attachment${path.extname(file)}`;
        // A merged folder links to its own copy, because the shards may be deleted.
        return files.link(this.#out.path(inRun), this.#out.path(ALLURE_RESULTS, source)) ? source : undefined;
      },
      text: (text) => {
        const source = `${hashOf([id, texts++])}-attachment.txt`;
        files.write(this.#out.path(ALLURE_RESULTS, source), text);
        return source;
      },
    };
  }

  #write(files: PartFiles, result: AllureResult, raw: AllureResult | undefined): void {
    for (const file of this.attachmentsOf(raw)) files.link(file, this.#out.path(ALLURE_RESULTS, path.basename(file)));
    const name = `${DERIVED}${hashOf(result.historyId ?? result.uuid)}-result.json`;
    files.write(this.#out.path(ALLURE_RESULTS, name), Buffer.from(JSON.stringify(storedForm(result))));
  }
}
