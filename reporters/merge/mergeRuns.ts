import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../util/errors.ts';
import { displayPath, listFolder, writeAtomically } from '../../util/files.ts';
import { Attempt } from '../../data/run/attempt.ts';
import { CALIBRATIONS_DIR } from '../../data/run/calibrations.ts';
import { addRestart, RESTART_FILE, RESTARTS, type RestartRecord } from '../../data/run/restarts.ts';
import { plannedProjects } from '../../data/run/projects.ts';
import type { JudgeIdentity } from '../../data/run/records.ts';
import { projectResults, readResult, type TaskResult } from '../../data/run/results.ts';
import type { RunFolder } from '../../data/run/runFolder.ts';
import { PICTURES_DIR } from '../../data/run/transcript/format.ts';
import { mergeRawResults } from '../allure/rawResults.ts';
import { allureIdOf } from '../allure/stored.ts';
import { distinct } from '../format.ts';
import { isSameJudge } from '../summary/resultRow.ts';
import { groupBy } from '../stats/basics.ts';

/** What a run folder holds beside its attempts. */
const SHARED_FOLDERS = ['evidence', PICTURES_DIR, 'usage', 'labels', 'cache', 'plans', CALIBRATIONS_DIR];

const FINISHED_ELSEWHERE = 'Another folder finished this task first, and its episode counts.';

const isAbsent = (_from: string, to: string): boolean => !fs.existsSync(to);

/** A .jsonl file is only appended to, so the longer of two copies holds everything. */
const isAbsentOrShorter = (from: string, to: string): boolean =>
  isAbsent(from, to) || (to.endsWith('.jsonl') && fs.statSync(to).size < fs.statSync(from).size);

/** Gives the bytes to store at `to`, or undefined to leave the file out. */
type ReadFile = (from: string, to: string) => Buffer | undefined;

const readWhole: ReadFile = (from) => fs.readFileSync(from);

/** Follows no link, since a run from elsewhere could point one at any file of this machine. */
function copyWhere(from: string, to: string, isWanted: (from: string, to: string) => boolean, read: ReadFile): void {
  const entry = fs.lstatSync(from, { throwIfNoEntry: false });
  if (entry?.isDirectory()) {
    for (const child of listFolder(from)) copyWhere(child, path.join(to, path.basename(child)), isWanted, read);
  } else if (entry?.isFile() && isWanted(from, to)) {
    const content = read(from, to);
    if (content) writeAtomically(to, content);
  }
}

function* mergedResults(runs: RunFolder[], judge?: JudgeIdentity): Generator<TaskResult> {
  for (const project of plannedProjects(runs)) yield* projectResults(runs, project, judge);
}

/** Two datasets may share task ids, and merging them would silently drop the results of one. */
function refuseOtherDatasets(runs: RunFolder[]): void {
  const plans = runs.flatMap((run) => run.plans().map(({ project, dataset }) => ({ run, project, dataset })));
  for (const [project, ofProject] of groupBy(plans, (plan) => plan.project)) {
    const byRun = [...groupBy(ofProject, ({ run }) => run.dir).values()];
    // A run that was resumed after an edit to its dataset has plans for both versions.
    const isInEveryRun = (hash: string): boolean =>
      byRun.every((own) => own.some(({ dataset }) => dataset.hash === hash));
    if (ofProject.some(({ dataset }) => isInEveryRun(dataset.hash))) continue;
    const lines = ofProject.map(({ run, dataset }) => `  ${displayPath(run.dir)}: ${dataset.name} (${dataset.hash})\n`);
    throw new InputError(
      `"${project}" ran on different datasets, so the results cannot be merged:\n${distinct(lines).join('')}` +
        'Use `ego2web compare` to set them side by side.',
    );
  }
}

function refuseToOverwrite(runs: RunFolder[], out: RunFolder, judge?: JudgeIdentity): void {
  if (out.plans().length === 0) return;
  plannedProjects([...runs, out]);
  for (const { project, task, repeat, episode } of mergedResults(runs, judge)) {
    const held = out.attempt(project, task, repeat).episode();
    if (held && episode && held.id !== episode.id && !readResult(out, { project, task, repeat, judge }).isVoid) {
      throw new InputError(
        `${displayPath(out.dir)} already holds another episode of ${project} #${task.id}, which merging would ` +
          'overwrite. Give --out a new folder.',
      );
    }
  }
}

/** A start is known by its episode, or else by the time of its first step or its error. */
function isSameStart(a: Attempt, b: Attempt): boolean {
  const [first, second] = [a.episode(), b.episode()];
  if (first && second) return first.id === second.id;
  const timeOf = (start: Attempt): string | undefined => start.stepsSoFar()[0]?.timing?.startedAt ?? start.error()?.at;
  return timeOf(a) === timeOf(b);
}

/** Copies one start's own files, without the records of the starts before it. */
function copyStart(from: string, to: string, read: ReadFile): void {
  for (const file of listFolder(from).filter((each) => path.basename(each) !== RESTARTS)) {
    copyWhere(file, path.join(to, path.basename(file)), isAbsentOrShorter, read);
  }
}

/** Gives `target` each start of `source` that it lacks, as one that does not count. */
function keepOtherStarts(source: Attempt, target: Attempt, read: ReadFile): void {
  const starts: (RestartRecord & { dir: string; recordDir?: string })[] = source.restarts();
  if (source.wasStarted) starts.push({ ...source.asRestart(FINISHED_ELSEWHERE), dir: source.dir });
  for (const start of starts) {
    const own = new Attempt(start.dir);
    const isKept = (kept: { dir: string; at?: string }): boolean =>
      own.wasStarted ? isSameStart(new Attempt(kept.dir), own) : kept.at === start.at;
    if (target.wasStarted && isKept(target)) continue;
    const kept = target.restarts().find(isKept) ?? addRestart(target.dir, start);
    // The record may be new, and must pass through `read` like every other file.
    const record = path.join(kept.recordDir, RESTART_FILE);
    copyWhere(record, record, () => read !== readWhole, read);
    copyStart(start.dir, kept.dir, read);
    if (start.recordDir) copyStart(start.recordDir, kept.recordDir, read);
  }
}

function copyAttempt({ attempt, episode, verdicts }: TaskResult, target: Attempt, read: ReadFile): void {
  const isOutdated = target.episode() ? episode && target.episode()?.outage : attempt.wasStarted;
  const isKept = (): boolean => target.restarts().some(({ dir }) => isSameStart(new Attempt(dir), attempt));
  if (isOutdated && !isSameStart(target, attempt)) {
    // An earlier merge has already put a later start in its place.
    if ((!episode || episode.outage) && isKept()) return;
    target.reset();
  }
  const held = target.episode();
  if (held && !episode) return;
  if (attempt.wasStarted || !target.wasStarted) copyStart(attempt.dir, target.dir, read);
  if (!held) return;
  const settled = target.verdicts(held).filter(({ outcome }) => outcome !== 'unjudged');
  for (const verdict of verdicts) {
    if (!settled.some(({ judge }) => isSameJudge(judge, verdict.judge))) target.saveVerdict(verdict);
  }
}

/**
 * Makes `out` a run folder with the results that count, each at the path that it has in its own run, and with every
 * other start. So its report finds its media, and it can be labelled and judged again.
 * What `out` has gained since an earlier merge stays.
 */
export function mergeInto(
  runs: RunFolder[],
  out: RunFolder,
  { judge, read = readWhole }: { judge?: JudgeIdentity; read?: ReadFile },
): void {
  const others = runs.filter(({ dir }) => dir !== out.dir);
  if (others.length === 0) return;
  refuseOtherDatasets([...others, out]);
  refuseToOverwrite(runs, out, judge);
  const merged = Array.from(mergedResults(runs, judge), (result) => {
    const { run, project, task, repeat } = result;
    const target = out.attempt(project, task, repeat);
    if (run.dir !== out.dir) copyAttempt(result, target, read);
    for (const other of others) keepOtherStarts(other.attempt(project, task, repeat), target, read);
    return { run, id: allureIdOf(project, task.id, repeat) };
  });
  for (const run of others) {
    for (const folder of SHARED_FOLDERS) copyWhere(run.path(folder), out.path(folder), isAbsentOrShorter, read);
    // A raw result can hold a trace or any attachment, so a copy that chooses its files gets none.
    const ids = merged.filter((each) => each.run === run).map(({ id }) => id);
    if (read === readWhole) mergeRawResults(run, out, new Set(ids));
  }
}
