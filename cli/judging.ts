import { InvalidArgumentError, type Command } from 'commander';
import { judgeLabel } from '../data/run/attempt.ts';
import { openLedger } from '../data/run/ledger.ts';
import type { RunFolder } from '../data/run/runFolder.ts';
import { readSettings } from '../data/settings.ts';
import { InputError, messageOf } from '../util/errors.ts';
import { displayPath } from '../util/files.ts';
import { oneLine } from '../util/names.ts';
import { identityOf } from '../judge/judgeEpisode.ts';
import { judgeRun, type Job, type JudgeRunOptions } from '../judge/judgeRun.ts';
import { CapReachedError } from '../models/errors.ts';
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

/** Judges the episodes that have no verdict yet, and prints a line for each. */
export async function judgeAll(run: RunFolder, jobs: Job[], options: JudgingOptions): Promise<JudgingResult> {
  const pending = jobs.filter((job) => !job.isSettled);
  const judges = [...new Set(jobs.map(({ judge, model }) => judgeLabel(identityOf(judge, model?.id))))].join(', ');
  const total = pending.length;
  console.log(`${judges}: ${plural(total, 'episode')} to judge, ${jobs.length - total} already judged`);

  const before = openLedger(run.dir).spend();
  let [seen, judged] = [0, 0];
  const onResult: JudgeRunOptions['onResult'] = ({ planned, task, repeat }, { outcome, reasoning }) => {
    const count = `${String(++seen).padStart(String(total).length)}/${total}`;
    const name = oneLine(`${planned.project} #${task.id}${repeat > 0 ? ` repeat ${repeat + 1}` : ''}`, 60);
    console.log(`  ${count}  ${outcome.padEnd(8)}  ${name}  (cost so far: ${dollars(usdSpent(run.dir, before))})`);
    if (outcome === 'passed' || outcome === 'failed') judged++;
    else console.log(`  ${' '.repeat(count.length)}  ${oneLine(reasoning, 400)}`);
  };
  const maxUsd = options.maxUsd ? before.usd + options.maxUsd : readSettings().maxUsd;
  const modelIds = pending.flatMap(({ model }) => model?.id ?? []);
  const signal = interruption();
  let stop: string | undefined;
  try {
    await requireModels(modelIds, maxUsd);
    await judgeRun(run, pending, { concurrency: options.concurrency, maxUsd, signal, onResult });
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
