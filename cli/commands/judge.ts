import type { Command } from 'commander';
import { InputError } from '../../util/errors.ts';
import { displayPath } from '../../util/files.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { readSettings } from '../../data/settings.ts';
import { assignJudge, bindToOwnJudge, changeOfPrompt, listJobs } from '../../judge/assign.ts';
import { findJudge, JUDGE_NAMES } from '../../judge/named.ts';
import { renderSummary } from '../../reporters/text/terminal.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { chooseProjects } from '../options.ts';
import { addJudgingOptions, finishJudging, judgeAll, type JudgingOptions } from '../judging.ts';

interface Options extends JudgingOptions {
  judge?: string;
  model?: string;
  project?: string;
}

async function judgeCommand(dir: string, options: Options): Promise<void> {
  const run = RunFolder.open(dir);
  const judge = options.judge === undefined ? undefined : await findJudge(options.judge);
  const chosen = { judge, modelId: options.model ?? readSettings().judge };
  const assignments = chooseProjects(run, options.project).map((planned) => assignJudge(run, planned, chosen));
  const jobs = assignments.flatMap((assignment) => listJobs(run, assignment));
  if (jobs.length === 0) throw new InputError(`${displayPath(run.dir)} has no finished episode to judge.`);

  const changes = assignments.map((assignment) => ({ ...assignment, change: changeOfPrompt(run, assignment) }));
  for (const { planned, change } of changes) {
    const keepsScore = change && !change.adopt;
    // With --judge, the user wants that judge's verdicts even if the run is finished.
    if (!change || (keepsScore && judge)) continue;
    console.log(`${planned.project}: ${change.notice}`);
    if (keepsScore) for (const job of jobs) job.isSettled ||= job.planned === planned;
  }

  const judging = await judgeAll(run, jobs, options);
  // A command that judged nothing at all must not replace the run's scores with empty ones.
  if (judging.stop !== undefined && judging.judged === 0) throw new InputError(judging.stop);

  for (const { planned, change } of changes) {
    change?.adopt?.();
    bindToOwnJudge(run, planned);
  }
  console.log(`\n${renderSummary(await writeReports([run], run.dir))}`);
  finishJudging(run, judging);
}

export function define(command: Command): void {
  command
    .argument('<RUN>', 'a run folder')
    .option('--judge <name|file>', `${JUDGE_NAMES.join(', ')}, or a module that exports a Judge (default: the run's)`)
    .option(
      '--model <provider/model>',
      "the judge's model (default: EGO2WEB_JUDGE, else the run's, else one with a key)",
    )
    .option('--project <name>', 'judge only this project');
  addJudgingOptions(command).action(judgeCommand);
}
