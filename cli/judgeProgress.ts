import { oneLine } from '../util/names.ts';
import { judgeLabel } from '../data/run/attempt.ts';
import { openLedger, type Spend } from '../data/run/ledger.ts';
import type { RunFolder } from '../data/run/runFolder.ts';
import { identityOf } from '../judge/judgeEpisode.ts';
import type { Job } from '../judge/judgeRun.ts';
import { dollars, plural } from '../reporters/format.ts';

/** The lines that `ego2web judge` and `ego2web calibrate` print as they go. */
export class JudgeProgress {
  readonly #run: RunFolder;
  readonly #total: number;
  readonly #before: Spend;
  #seen = 0;
  #settled = 0;

  constructor(run: RunFolder, jobs: Job[]) {
    this.#run = run;
    this.#total = jobs.filter((job) => !job.isSettled).length;
    this.#before = openLedger(run.dir).spend();
    const labels = new Set(jobs.map(({ judge, model }) => judgeLabel(identityOf(judge, model?.id))));
    const done = jobs.length - this.#total;
    console.log(`${[...labels].join(', ')}: ${plural(this.#total, 'episode')} to judge, ${done} already judged`);
  }

  /** Episodes that this command was to judge, and that still have no verdict. */
  get left(): number {
    return this.#total - this.#settled;
  }

  /** What this command has spent, or null if a price is unknown. */
  usd(): number | null {
    const { usd, unpricedCalls } = openLedger(this.#run.dir).spend();
    return unpricedCalls > this.#before.unpricedCalls ? null : usd - this.#before.usd;
  }

  cost(): string {
    return dollars(this.usd());
  }

  add({ planned, task, repeat }: Job, { outcome, reasoning }: { outcome: string; reasoning: string }): void {
    const isSettled = outcome === 'passed' || outcome === 'failed';
    if (isSettled) this.#settled++;
    const count = `${String(++this.#seen).padStart(String(this.#total).length)}/${this.#total}`;
    const name = oneLine(`${planned.project} #${task.id}${repeat > 0 ? ` repeat ${repeat + 1}` : ''}`, 60);
    console.log(`  ${count}  ${outcome.padEnd(8)}  ${name}  (cost so far: ${this.cost()})`);
    if (!isSettled) console.log(`  ${' '.repeat(count.length)}  ${oneLine(reasoning, 400)}`);
  }
}
