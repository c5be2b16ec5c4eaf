import { InvalidArgumentError, type Command } from 'commander';
import { judgeLabel } from '../data/run/attempt.ts';
import { openLedger } from '../data/run/ledger.ts';
import type { RunFolder } from '../data/run/runFolder.ts';
import { readSettings } from '../data/settings.ts';
import { InputError, isDiskFull, messageOf } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { oneLine } from '../util/names.ts';
import { taskKey } from '../data/tasks/task.ts';
import { mapConcurrently } from '../util/concurrently.ts';
import type { Job } from '../judge/assign.ts';
import { identityOf, judgeEpisode } from '../judge/judgeEpisode.ts';
import { CapReachedError, FatalModelError } from '../models/errors.ts';
import { Meter } from '../models/meter.ts';
import { dollars, plural } from '../reporters/format.ts';
import { requireModels, usdSpent } from './spending.ts';

const GRACE_MS = 30_000;

/** What every command that judges takes. */
export interface JudgingOptions {
  concurrency: number;
  maxUsd?: number;
}

function aboveZero(value: string): number {
  if (Number.isFinite(Number(value)) && Number(value) > 0) return Number(value);
  throw new InvalidArgumentError('It must be a number above 0.');
}

export function addJudgingOptions(command: Command): Command {
  return command
    .option('--concurrency <n>', 'episodes at a time', (value) => Math.ceil(aboveZero(value)), 4)
    .option('--max-usd <dollars>', 'what this command may spend', aboveZero);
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

interface JudgingResult {
  /** Episodes that got a verdict from this command, and those that still have none. */
  judged: number;
  left: number;
  /** What this command spent, or null if a price is unknown. */
  usd: number | null;
  /** Why it stopped early, if it did. */
  stop?: string;
}

/** These errors would also happen for every later episode. */
const stopsTheRun = (error: unknown): boolean =>
  isDiskFull(error) || [FatalModelError, CapReachedError, InputError].some((type) => error instanceof type);

/** Judges the episodes that have no verdict yet, and prints a line for each. An error in one does not stop the rest. */
export async function judgeAll(run: RunFolder, jobs: Job[], options: JudgingOptions): Promise<JudgingResult> {
  const pending = jobs.filter((job) => !job.isSettled);
  const judges = [...new Set(jobs.map(({ judge, model }) => judgeLabel(identityOf(judge, model?.id))))].join(', ');
  const total = pending.length;
  console.log(`${judges}: ${plural(total, 'episode')} to judge, ${jobs.length - total} already judged`);

  const ledger = openLedger(run.dir);
  const before = ledger.spend();
  let [seen, judged] = [0, 0];
  const print = (
    { planned, task, repeat }: Job,
    { outcome, reasoning }: Record<'outcome' | 'reasoning', string>,
  ): void => {
    const count = `${String(++seen).padStart(String(total).length)}/${total}`;
    const name = oneLine(`${planned.project} #${task.id}${repeat > 0 ? ` repeat ${repeat + 1}` : ''}`, 60);
    console.log(`  ${count}  ${outcome.padEnd(8)}  ${name}  (cost so far: ${dollars(usdSpent(run.dir, before))})`);
    if (outcome === 'passed' || outcome === 'failed') judged++;
    else console.log(`  ${' '.repeat(count.length)}  ${oneLine(reasoning, 400)}`);
  };
  // The meter's cap covers every call in the run's ledger, also those of earlier commands.
  const maxUsd = options.maxUsd ? before.usd + options.maxUsd : readSettings().maxUsd;
  const signal = interruption();
  const judgeOne = async (job: Job): Promise<void> => {
    signal.throwIfAborted();
    const { planned, task, repeat, attempt, judge, model } = job;
    const meter = new Meter({ ledger, scope: { project: planned.project, taskKey: taskKey(task), repeat }, maxUsd });
    try {
      await attempt.claim();
      const episode = attempt.episode();
      if (episode) print(job, await judgeEpisode({ run, attempt, episode, judge, model, meter, signal }));
    } catch (error) {
      signal.throwIfAborted();
      if (stopsTheRun(error)) throw error;
      print(job, { outcome: 'error', reasoning: messageOf(error) });
    } finally {
      attempt.release();
    }
  };

  const modelIds = pending.flatMap(({ model }) => model?.id ?? []);
  let stop: string | undefined;
  try {
    await requireModels(modelIds, maxUsd);
    await mapConcurrently(pending, options.concurrency, judgeOne);
  } catch (error) {
    const isOwnCap = error instanceof CapReachedError && options.maxUsd;
    stop = isOwnCap ? `Stopped at --max-usd ${options.maxUsd}.` : messageOf(error);
  }
  return { judged, left: total - judged, usd: usdSpent(run.dir, before), stop };
}

/** Prints the cost and where the report is, and fails if any episode still has no verdict. */
export function finishJudging(run: RunFolder, { left, usd, stop }: JudgingResult): void {
  console.log(`\nCost of this command: ${dollars(usd)}\nReport: ${displayPath(run.path('report.html'))}`);
  const rest = `${plural(left, 'episode')} left without a verdict. The same command tries only those.`;
  if (left > 0) throw new InputError(`\n${stop ? `${stop}\n` : ''}${rest}`);
}
