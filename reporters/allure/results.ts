import fs from 'node:fs';
import path from 'node:path';
import type { PlannedProject } from '../../data/run/projects.ts';
import type { TaskResult } from '../../data/run/results.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { linkOrCopy } from '../../util/copy.ts';
import { writeAtomically, writeRecord } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';
import type { ResultRow } from '../summary/resultRow.ts';
import { groupBy } from '../stats/basics.ts';
import { additionsOf, attemptIdOf, resultOfTheWork, type Additions } from './additions.ts';
import { ALLURE_RESULTS, allureIdOf, filesOf, isPlainFile, readStoredResult, sourcesOf } from './stored.ts';
import { storedResults, type AllureResult } from './stored.ts';
import { allureResult, excludedResult, type Attach } from './taskResult.ts';

/** What is kept in memory of a result that was there before. */
interface Earlier extends Pick<AllureResult, 'status' | 'stop'> {
  run: RunFolder;
  /** The result's own file comes first. */
  files: string[];
  /** `NO_TASK` for a test that is none. */
  attemptId: string;
  testId: string;
}

const NO_TASK = '';
const FINALITY: Record<string, number> = { passed: 2, failed: 2, broken: 1 };

/**
 * Writes a folder's allure-results anew from the results that make its score, one for each attempt. Pictures are
 * links to the attempts' own. Tests that are no tasks keep the results that allure-playwright gave them.
 */
export class AllureResults {
  private readonly out: RunFolder;
  private readonly earlier: Map<string, Earlier[]>;
  private readonly written = new Set<string>();
  private readonly attemptIds = new Set<string>();

  constructor(runs: RunFolder[], out: RunFolder, projects: PlannedProject[]) {
    this.out = out;
    const earlier: Earlier[] = [];
    for (const run of new Map([...runs, out].map((each) => [each.dir, each])).values()) {
      for (const stored of storedResults(run)) {
        const { status, stop, historyId, uuid } = stored.result;
        const attemptId = attemptIdOf(stored.result, projects) ?? NO_TASK;
        earlier.push({ run, status, stop, attemptId, testId: historyId ?? uuid, files: filesOf(stored) });
      }
    }
    this.earlier = groupBy(earlier, ({ attemptId }) => attemptId);
  }

  add(plan: PlannedProject, result: TaskResult, row: ResultRow): void {
    const id = allureIdOf(result.project, result.task.id, result.repeat);
    this.write(allureResult({ plan, result, row }, this.attacher(id, result.run), this.additionsTo(id, result)));
  }

  /** A shard gives the folders of its own attempts as `only`, and leaves the other shards' results alone. */
  finish(projects: PlannedProject[], only?: Set<string>): void {
    for (const plan of projects) {
      for (const task of plan.tasks.filter(({ excluded }) => excluded !== undefined)) {
        if (!only || only.has(this.out.attempt(plan.project, task).dir)) this.write(excludedResult(plan, task));
      }
    }
    this.keepOtherTests();
    for (const { run, attemptId, files } of [...this.earlier.values()].flat()) {
      if (run.dir !== this.out.dir || (only && attemptId !== NO_TASK && !this.attemptIds.has(attemptId))) continue;
      for (const file of files) if (!this.written.has(path.basename(file))) fs.rmSync(file, { force: true });
    }
  }

  /** A test gains a result with each retry and resume. Its last verdict counts, so that an interruption hides none. */
  private keepOtherTests(): void {
    const inOrder = (this.earlier.get(NO_TASK) ?? []).toSorted(
      (a, b) => (FINALITY[a.status] ?? 0) - (FINALITY[b.status] ?? 0) || (a.stop ?? 0) - (b.stop ?? 0),
    );
    for (const { files } of new Map(inOrder.map((each) => [each.testId, each])).values()) {
      for (const file of files) this.link(file, path.basename(file));
    }
  }

  private additionsTo(id: string, result: TaskResult): Additions | undefined {
    const ofItsRun = (this.earlier.get(id) ?? []).filter(({ run }) => run.dir === result.run.dir);
    const [file] = resultOfTheWork(ofItsRun, result)?.files ?? [];
    const stored = file && readStoredResult(file);
    if (!stored) return undefined;
    const additions = additionsOf(stored, result);
    for (const source of additions.steps.flatMap(sourcesOf)) this.link(path.join(path.dirname(file), source), source);
    return additions;
  }

  /** Allure shows an attachment in one place only, so each result has its own names for its files. */
  private attacher(id: string, run: RunFolder): Attach {
    let texts = 0;
    return {
      file: (file) => {
        const inRun = path.relative(run.dir, file);
        const source = `${hashOf([id, inRun])}-attachment${path.extname(file)}`;
        // A merged folder links to its own copy, because the shards may be deleted.
        return this.link(this.out.path(inRun), source) || this.link(file, source) ? source : undefined;
      },
      text: (text) => {
        const source = `${hashOf([id, texts++])}-attachment.txt`;
        writeAtomically(this.out.path(ALLURE_RESULTS, source), text);
        this.written.add(source);
        return source;
      },
    };
  }

  private link(file: string, name: string): boolean {
    if (this.written.has(name)) return true;
    if (!isPlainFile(file)) return false;
    linkOrCopy(file, this.out.path(ALLURE_RESULTS, name));
    this.written.add(name);
    return true;
  }

  private write(result: AllureResult): void {
    const name = `${result.uuid}-result.json`;
    writeRecord(this.out.path(ALLURE_RESULTS, name), result);
    this.written.add(name);
    this.attemptIds.add(result.uuid);
  }
}
