import { InvalidArgumentError, type Command } from 'commander';
import { InputError, messageOf } from '../../data/errors.ts';
import { displayPath } from '../../data/files.ts';
import { openLedger } from '../../data/run/ledger.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { readSettings } from '../../data/settings.ts';
import { assignJudge, bindToOwnJudge } from '../../judge/assign.ts';
import { judgeRun, listJobs, type Job } from '../../judge/judgeRun.ts';
import { findJudge, JUDGE_NAMES } from '../../judge/named.ts';
import { CapReachedError } from '../../models/errors.ts';
import { requirePrice } from '../../models/prices.ts';
import { requireKey } from '../../models/providers.ts';
import { redact } from '../../models/secrets.ts';
import { plural } from '../../reporters/format.ts';
import { renderSummary } from '../../reporters/terminal.ts';
import { writeReports } from '../../reporters/writeReports.ts';
import { chooseProjects } from '../chooseProjects.ts';
import { JudgeProgress } from '../judgeProgress.ts';

const GRACE_MS = 30_000;

interface Options {
  judge?: string;
  model?: string;
  project?: string;
  concurrency: number;
  maxUsd?: number;
}

function aboveZero(value: string): number {
  if (Number.isFinite(Number(value)) && Number(value) > 0) return Number(value);
  throw new InvalidArgumentError('It must be a number above 0.');
}

/** Aborts on Ctrl-C, which then leaves time to write the reports. A judge that ignores it is not waited for. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => {
    controller.abort(new Error('Interrupted.'));
    setTimeout(() => process.exit(1), GRACE_MS).unref();
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
  return controller.signal;
}

/** Judges what is left, and says why if it had to stop early. */
async function judgeAll(
  run: RunFolder,
  jobs: Job[],
  progress: JudgeProgress,
  options: Options,
): Promise<string | undefined> {
  const maxUsd = options.maxUsd ? openLedger(run.dir).spend().usd + options.maxUsd : readSettings().maxUsd;
  const signal = interruption();
  try {
    for (const id of new Set(jobs.flatMap(({ model }) => model?.id ?? []))) {
      requireKey(id);
      if (maxUsd !== undefined) await requirePrice(id);
    }
    const { concurrency } = options;
    await judgeRun(run, jobs, {
      concurrency,
      maxUsd,
      signal,
      onResult: progress.add.bind(progress),
    });
    return undefined;
  } catch (error) {
    if (error instanceof CapReachedError && options.maxUsd) return `Stopped at --max-usd ${options.maxUsd}.`;
    return redact(messageOf(error));
  }
}

async function judgeCommand(dir: string, options: Options): Promise<void> {
  const run = RunFolder.open(dir);
  const judge = options.judge === undefined ? undefined : await findJudge(options.judge);
  const chosen = { judge, modelId: options.model ?? readSettings().judge };
  const assignments = chooseProjects(run, options.project).map((planned) => assignJudge(run, planned, chosen));
  const jobs = assignments.flatMap((assignment) => listJobs(run, assignment));
  if (jobs.length === 0) throw new InputError(`${displayPath(run.dir)} has no finished episode to judge.`);

  const progress = new JudgeProgress(run, jobs);
  const pending = jobs.filter((job) => !job.isSettled);
  const stop = await judgeAll(run, pending, progress, options);
  // A command that judged nothing at all must not replace the run's scores with empty ones.
  if (stop !== undefined && progress.left === pending.length) throw new InputError(stop);

  for (const { planned } of assignments) bindToOwnJudge(run, planned);
  console.log(`\n${renderSummary(await writeReports([run], run.dir))}`);
  console.log(`\nCost of this command: ${progress.cost()}\nReport: ${displayPath(run.path('report.html'))}`);
  if (progress.left === 0) return;
  const rest = `${plural(progress.left, 'episode')} left without a verdict. The same command tries only those.`;
  throw new InputError(`\n${stop ? `${stop}\n` : ''}${rest}`);
}

export function define(command: Command): void {
  command
    .argument('<RUN>', 'a run folder')
    .option('--judge <name|file>', `${JUDGE_NAMES.join(', ')}, or a module that exports a Judge (default: the run's)`)
    .option(
      '--model <provider/model>',
      "the judge's model (default: EGO2WEB_JUDGE, else the run's, else one with a key)",
    )
    .option('--project <name>', 'judge only this project')
    .option('--concurrency <n>', 'episodes at a time', (value) => Math.ceil(aboveZero(value)), 4)
    .option('--max-usd <dollars>', 'what this command may spend', aboveZero)
    .action(judgeCommand);
}
