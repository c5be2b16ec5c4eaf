import { Console } from 'node:console';
import fs from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { plannedProjects, type PlannedProject } from '../../data/run/projects.ts';
import { projectResults } from '../../data/run/results.ts';
import { EXAM_FILE, RunFolder, RUNS_DIR } from '../../data/run/runFolder.ts';
import { EXAM_PROJECT, readExamKey, type ExamKey } from '../../data/sample/exam/key.ts';
import { drawScripts, type Script } from '../../data/sample/exam/scripts.ts';
import { readSettings } from '../../data/settings.ts';
import type { Task } from '../../data/tasks/task.ts';
import { goalJudge } from '../../judge/goal.ts';
import type { Judge } from '../../judge/judge.ts';
import { identityOf } from '../../judge/judgeEpisode.ts';
import { listJobs } from '../../judge/judgeRun.ts';
import { findJudge, JUDGE_NAMES } from '../../judge/named.ts';
import { estimateCost } from '../../models/forecast/estimate.ts';
import type { Model } from '../../models/model.ts';
import { createModel, requireModelId } from '../../models/providers.ts';
import { markExam, renderExam } from '../../reporters/exam.ts';
import { plural } from '../../reporters/format.ts';
import { describeEstimate } from '../../reporters/text/estimate.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { InputError } from '../../util/errors.ts';
import { displayPath, FORMAT_VERSION, writeRecord } from '../../util/files.ts';
import { withLock } from '../../util/lock.ts';
import { hashOf } from '../../util/names.ts';
import { cachePath } from '../../util/paths.ts';
import { addJudgingOptions, finishJudging, judgeAll, type JudgingOptions } from '../judging.ts';
import { wholeNumber } from '../options.ts';
import { requireModels } from '../spending.ts';

/** Around the mean of an exam's episodes, which is a little over 4. */
const STEPS: [number, number] = [4, 5];

interface Options extends JudgingOptions {
  judge: string;
  model?: string;
  seed?: number;
  out?: string;
  json?: boolean;
}

const DEFAULT_SEED = 1;

/** An exam's folder, which may be yet to be made. */
interface Exam {
  run: RunFolder;
  key: ExamKey;
  /** Absent once the folder holds the exam. */
  scripts?: Script[];
}

/** Raise this when the same scripts would be recorded differently. Until then, an exam carries on after an upgrade. */
const RECORDED_AS_IN = '0.2.0';

const folderName = ({ seed, edition }: ExamKey): string => `seed-${seed}-${edition}`;

function keyFor(seed: number, scripts: Script[]): ExamKey {
  const kinds = Object.fromEntries(scripts.map(({ task, kind }) => [task.id, kind]));
  return { formatVersion: FORMAT_VERSION, seed, edition: hashOf([RECORDED_AS_IN, scripts]).slice(0, 8), kinds };
}

/** Writes nothing. An exam that `out` already holds is used as it is, even one from an earlier version. */
function findExam({ seed, out }: { seed?: number; out?: string }): Exam {
  const scripts = drawScripts(seed ?? DEFAULT_SEED);
  const key = keyFor(seed ?? DEFAULT_SEED, scripts);
  const run = new RunFolder(out ?? path.join(RUNS_DIR, 'exams', folderName(key)));
  const found = fs.statSync(run.dir, { throwIfNoEntry: false });
  if (!found || (found.isDirectory() && fs.readdirSync(run.dir).length === 0)) return { run, key, scripts };
  const stored = found.isDirectory() ? readExamKey(run) : undefined;
  if (stored && stored.seed === (seed ?? stored.seed)) return { run, key: stored };
  const problem = stored ? `holds the exam of seed ${stored.seed}` : 'is in use, and holds no exam';
  throw new InputError(`${displayPath(run.dir)} ${problem}. Give --out a new or empty folder.`);
}

/** Episodes are recorded in the cache and copied out, so that emptying the cache loses no paid verdict. */
async function prepareExam({ run, key, scripts }: Exam): Promise<void> {
  if (!scripts) return;
  const { buildExam } = await import('../exam/build.ts');
  const cached = new RunFolder(cachePath('exams', folderName(key)));
  await withLock(cached.dir, async () => {
    if (readExamKey(run)) return;
    await buildExam(cached, key.seed, scripts);
    // The folder appears whole or not at all.
    const copy = path.join(path.dirname(run.dir), `.${path.basename(run.dir)}.tmp`);
    fs.rmSync(copy, { recursive: true, force: true });
    fs.cpSync(cached.dir, copy, { recursive: true, mode: fs.constants.COPYFILE_FICLONE });
    writeRecord(path.join(copy, EXAM_FILE), key);
    if (fs.existsSync(run.dir)) fs.rmdirSync(run.dir);
    fs.renameSync(copy, run.dir);
  });
}

/** Hides the goal from the judge. Tasks on live sites have none, so a judge that used it would score too well here. */
function withoutGoals(judge: Judge): Judge {
  if (judge === goalJudge) return judge;
  const { name, promptHash, usesModel } = judge;
  const judgeBlind: Judge['judge'] = (input) => {
    const { goal: _goal, ...task } = input.episode.task;
    return judge.judge({ ...input, episode: { ...input.episode, task } });
  };
  return { name, promptHash, usesModel, judge: judgeBlind };
}

function priceOf({ name }: Judge, model: Model | undefined, tasks: Task[]): string {
  if (!model) return 'nothing, as this judge calls no model';
  if (tasks.length === 0) return 'nothing, as every verdict is stored';
  const judge = { name, model: model.id, episodes: tasks.length };
  return describeEstimate(estimateCost({ judge, steps: STEPS, tier: readSettings().tier }));
}

function examProject(run: RunFolder): PlannedProject {
  const planned = plannedProjects([run]).find(({ project }) => project === EXAM_PROJECT);
  if (planned) return planned;
  throw new InputError(`${displayPath(run.dir)} has lost the exam's plan. Give --out a new or empty folder.`);
}

async function calibrate(options: Options): Promise<void> {
  // Standard output stays one JSON value, even if the user's judge logs.
  if (options.json) globalThis.console = new Console(process.stderr);
  const judge = withoutGoals(await findJudge(options.judge));
  const exam = findExam(options);
  const { run } = exam;
  const modelId =
    judge.usesModel === false ? undefined : requireModelId(options.model ?? readSettings().judge, 'The exam');
  const model = modelId === undefined ? undefined : createModel(modelId, { remember: run.remember });
  const allJobs = (): ReturnType<typeof listJobs> => listJobs(run, { planned: examProject(run), judge, model });

  const due = (exam.scripts ?? allJobs().filter((job) => !job.isSettled)).map(({ task }) => task);
  console.log(`Estimated cost of judging ${plural(due.length, 'episode')}: ${priceOf(judge, model, due)}.`);
  if (modelId && due.length > 0) await requireModels([modelId], options.maxUsd);
  await prepareExam(exam);

  const jobs = allJobs();
  const judging = await judgeAll(run, jobs, options);
  if (judging.stop !== undefined && judging.left === jobs.length) throw new InputError(judging.stop);
  await writeReports([run], run.dir);

  const identity = identityOf(judge, modelId);
  const result = markExam(exam.key, identity, [...projectResults([run], examProject(run), identity)]);
  const report = run.path('report.html');
  if (options.json) process.stdout.write(`${JSON.stringify({ ...result, usd: judging.usd, report }, null, 2)}\n`);
  else console.log(`\n${renderExam(result)}`);
  finishJudging(run, judging);
  if (!result.complete) throw new InputError(`${displayPath(run.dir)} has lost episodes. Give --out a new folder.`);
}

export function define(command: Command): void {
  command
    .option('--judge <name|file>', `${JUDGE_NAMES.join(', ')}, or a module that exports a Judge`, 'ego2web')
    .option('--model <provider/model>', "the judge's model (default: EGO2WEB_JUDGE, else one with a key)")
    .option('--seed <n>', 'chooses the tasks, the mistakes and their order (default: 1)', wholeNumber(0, 2 ** 32))
    .option('--out <RUN>', 'the run folder for the exam and its verdicts (default: one in runs/exams/)')
    .option('--json', 'print the figures as JSON');
  addJudgingOptions(command).action(calibrate);
}
