import { Console } from 'node:console';
import fs from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { saveCalibration } from '../../data/run/calibrations.ts';
import { plannedProjects } from '../../data/run/projects.ts';
import { projectResults } from '../../data/run/results.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { partOf, readExamKey, type ExamKey } from '../../data/sample/exam/key.ts';
import { readSettings } from '../../data/settings.ts';
import { ego2webJudge } from '../../judge/ego2web.ts';
import { goalJudge } from '../../judge/goal.ts';
import type { Judge } from '../../judge/judge.ts';
import { identityOf } from '../../judge/judgeEpisode.ts';
import { assignJudge, listJobs, type Job } from '../../judge/assign.ts';
import { findJudge, JUDGE_NAMES } from '../../judge/named.ts';
import { estimateCost } from '../../models/forecast/estimate.ts';
import { createModel, requireModelId } from '../../models/providers.ts';
import { calibrationOf, markExam } from '../../reporters/exam/marks.ts';
import { renderExam } from '../../reporters/exam/tables.ts';
import { plural } from '../../reporters/format.ts';
import { resultRowOf } from '../../reporters/summary/resultRow.ts';
import { describeEstimate } from '../../reporters/text/estimate.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { InputError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { hashOf } from '../../util/names.ts';
import { alteredExam } from '../exam/altered.ts';
import { examProject, findFolder, keyIn, prepare, type Exam } from '../exam/exam.ts';
import { addJudgingOptions, finishJudging, judgeAll, type JudgingOptions } from '../judging.ts';
import { wholeNumber } from '../options.ts';
import { requireModels } from '../spending.ts';

interface Options extends JudgingOptions {
  judge?: string;
  model?: string;
  run?: string;
  limit?: number;
  seed?: number;
  out?: string;
  json?: boolean;
}

const DEFAULT_SEED = 1;
/** All the copies of a large run would cost more to judge than the run did. */
const DEFAULT_COPIES = 100;

/** A file's own content stands in for a missing `promptHash`, so that an edited judge never gets its old marks. */
async function loadJudge(nameOrFile: string): Promise<Judge> {
  const judge = await findJudge(nameOrFile);
  if (judge === goalJudge || judge.promptHash) return judge;
  console.log(`${nameOrFile} has no promptHash. Its verdicts are kept until that file changes, whatever it imports.`);
  const { name, usesModel } = judge;
  return { name, usesModel, promptHash: hashOf(fs.readFileSync(nameOrFile)), judge: (input) => judge.judge(input) };
}

async function chooseJudge(options: Options, source?: RunFolder): Promise<{ judge: Judge; modelId?: string }> {
  const named = options.judge === undefined ? undefined : await loadJudge(options.judge);
  const modelId = options.model ?? readSettings().judge;
  const [planned] = source ? plannedProjects([source]) : [];
  if (source && planned) {
    const { judge, model } = assignJudge(source, planned, { judge: named, modelId });
    return { judge, modelId: model?.id };
  }
  const judge = named ?? ego2webJudge;
  return { judge, modelId: judge.usesModel === false ? undefined : requireModelId(modelId, 'The exam') };
}

/**
 * A copy of a run's episode is shown under the task's own id, as the judge first saw it. A drawn episode is shown
 * without its goal: tasks on live sites have none, so a judge that used it would score too well here.
 */
function forExam(judge: Judge, { origins }: ExamKey): Judge {
  if (judge === goalJudge) return judge;
  const { name, promptHash, usesModel } = judge;
  const judgeShown: Judge['judge'] = ({ episode, ...input }) => {
    const { goal: _goal, ...task } = episode.task;
    const origin = origins?.[task.id];
    const shown = origin ? { project: origin.project, task: { ...episode.task, id: origin.id } } : { task };
    return judge.judge({ ...input, episode: { ...episode, ...shown } });
  };
  return { name, promptHash, usesModel, judge: judgeShown };
}

function priceOf({ name }: Judge, model: string | undefined, episodes: number, { steps }: Exam): string {
  if (!model) return 'nothing, as this judge calls no model';
  if (episodes === 0) return 'nothing, as every verdict is stored';
  return describeEstimate(estimateCost({ judge: { name, model, episodes }, steps, tier: readSettings().tier }));
}

async function calibrate(options: Options): Promise<void> {
  // Standard output stays one JSON value, even if the user's judge logs.
  if (options.json) globalThis.console = new Console(process.stderr);
  const source = options.run === undefined ? undefined : RunFolder.open(options.run);
  if (source && readExamKey(source))
    throw new InputError(`${options.run} holds an exam. Give --run a run of an agent.`);
  const { judge, modelId } = await chooseJudge(options, source);
  const identity = identityOf(judge, modelId);
  const seed = options.seed ?? keyIn(options.out)?.seed ?? DEFAULT_SEED;
  const exam = source ? alteredExam(source, identity, seed) : (await import('../exam/drawn.ts')).drawnExam(seed);
  const [run, key] = findFolder(exam, options.out);
  const ids = partOf(key, options.limit ?? (source && DEFAULT_COPIES));

  const model = modelId === undefined ? undefined : createModel(modelId, { remember: run.remember });
  const jobsNow = (): Job[] => {
    const planned = examProject(run);
    const jobs = planned ? listJobs(run, { planned, judge: forExam(judge, key), model }) : [];
    return jobs.filter(({ task }) => ids.includes(task.id));
  };
  const due = ids.length - jobsNow().filter(({ isSettled }) => isSettled).length;
  console.log(`Estimated cost of judging ${plural(due, 'episode')}: ${priceOf(judge, modelId, due, exam)}.`);
  if (modelId && due > 0) await requireModels([modelId], options.maxUsd);
  if (key.edition === exam.key.edition) await prepare(exam, run, ids);

  const jobs = jobsNow();
  const planned = examProject(run);
  const lost = `${displayPath(run.dir)} has lost episodes. Give --out a new folder.`;
  if (!planned) throw new InputError(lost);
  const judging = await judgeAll(run, jobs, options);
  if (judging.stop !== undefined && judging.left === jobs.length) throw new InputError(judging.stop);
  await writeReports([run], run.dir);

  const rows = Array.from(projectResults([run], planned), (result) => resultRowOf(result));
  const report = run.path('report.html');
  const result = markExam({ key, ids, rows, report }, identity);
  if (source) {
    saveCalibration(source, calibrationOf(result, path.relative(source.dir, report)));
    await writeReports([source], source.dir);
  }
  if (options.json) process.stdout.write(`${JSON.stringify({ ...result, usd: judging.usd, report }, null, 2)}\n`);
  else console.log(`\n${renderExam(result)}`);
  finishJudging(run, judging);
  if (!result.complete) throw new InputError(lost);
}

export function define(command: Command): void {
  const judges = `${JUDGE_NAMES.join(', ')}, or a module that exports a Judge`;
  command
    .option('--judge <name|file>', `${judges} (default: ego2web, or with --run the run's)`)
    .option('--model <provider/model>', "the judge's model (default: EGO2WEB_JUDGE, else one with a key)")
    .option('--run <RUN>', "judge altered copies of this run's passed episodes, in place of the drawn exam")
    .option('--limit <n>', `judge a fair part of this size (default: all, or ${DEFAULT_COPIES} copies)`, wholeNumber(2))
    .option('--seed <n>', 'chooses the tasks, the mistakes and their order (default: 1)', wholeNumber(0, 2 ** 32))
    .option('--out <RUN>', 'the run folder for the exam and its verdicts (default: one in runs/exams/)')
    .option('--json', 'print the figures as JSON');
  addJudgingOptions(command).action(calibrate);
}
