import { InvalidArgumentError, type Command } from 'commander';
import { openLedger } from '../data/run/ledger.ts';
import type { RunFolder } from '../data/run/runFolder.ts';
import { readSettings } from '../data/settings.ts';
import { InputError, messageOf } from '../util/errors.ts';
import { judgeRun, type Job } from '../judge/judgeRun.ts';
import { CapReachedError } from '../models/errors.ts';
import { requirePrice } from '../models/prices.ts';
import { requireKey } from '../models/providers.ts';
import { plural } from '../reporters/format.ts';
import type { JudgeProgress } from './judgeProgress.ts';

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

/** Each model needs its key, and under a cap its price. */
export async function requireModels(ids: string[], options: JudgingOptions): Promise<void> {
  for (const id of new Set(ids)) {
    requireKey(id);
    if ((options.maxUsd ?? readSettings().maxUsd) !== undefined) await requirePrice(id);
  }
}

/** Judges what is left, and says why if it had to stop early. */
export async function judgeAll(
  run: RunFolder,
  jobs: Job[],
  progress: JudgeProgress,
  options: JudgingOptions,
): Promise<string | undefined> {
  const maxUsd = options.maxUsd ? openLedger(run.dir).spend().usd + options.maxUsd : readSettings().maxUsd;
  const signal = interruption();
  try {
    await requireModels(
      jobs.flatMap(({ model }) => model?.id ?? []),
      options,
    );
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
    return messageOf(error);
  }
}

export function unfinished(progress: JudgeProgress, stop: string | undefined): InputError {
  const rest = `${plural(progress.left, 'episode')} left without a verdict. The same command tries only those.`;
  return new InputError(`\n${stop ? `${stop}\n` : ''}${rest}`);
}
