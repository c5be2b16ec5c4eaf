import { styleText } from 'node:util';
import { oneLine } from '../util/names.ts';
import type { Spend } from '../data/run/ledger.ts';
import { describeSetup } from '../data/run/projects.ts';
import type { Outcome, TaskResult } from '../data/run/results.ts';
import type { NewPlan } from '../data/run/runFolder.ts';
import { dollars, dotted, plural } from './format.ts';
import { roughDollars } from './text/estimate.ts';

const COLOURS = {
  passed: 'green',
  failed: 'red',
  blocked: 'yellow',
  error: 'magenta',
  unjudged: 'magenta',
  missing: 'gray',
} as const satisfies Record<Outcome, string>;

const [OUTCOME_WIDTH, NAME_WIDTH, LINE_WIDTH] = [10, 56, 100];

export function describePlan({ project, dataset, setup, tasks, repeats, subset }: NewPlan): string {
  const count = plural(tasks.filter(({ excluded }) => excluded === undefined).length, 'task');
  const { agent, model, perception, judge } = describeSetup(setup);
  const withoutModel = `${tasks.some(({ goal }) => goal) ? 'goal check' : 'your checks'} (no model)`;
  const judgeName = judge === 'goal' ? withoutModel : judge;
  const settings = Object.entries({ agent, model, perception, judge: judgeName }).map(
    ([name, value]) => value && `${name} ${value}`,
  );
  const part = subset && tasks.length < dataset.size ? ` (a subset, seed ${subset.seed})` : '';
  const times = repeats > 1 ? `, ${repeats} times each` : '';
  return `${styleText('bold', project)}: ${count} of ${dataset.name}${part}${times}\n  ${dotted(settings)}`;
}

interface Finish {
  isFirstTry: boolean;
  /** Absent for a stored result, which costs nothing. */
  spend?: Spend;
  projectedUsd?: number;
  note?: string;
}

/** One line for each finished task, which reads the same in a terminal and in a CI log. */
export class Progress {
  private done = 0;
  private readonly total: number;
  private readonly showsProject: boolean;

  constructor(start: { total: number; showsProject: boolean }) {
    this.total = start.total;
    this.showsProject = start.showsProject;
  }

  finished(result: TaskResult, { isFirstTry, spend, projectedUsd, note }: Finish): string {
    if (isFirstTry) this.done++;
    const { project, task, outcome } = result;
    const count = `${this.done}/${this.total}`.padStart(this.countWidth);
    const name = oneLine(`${this.showsProject ? `${project} ` : ''}#${task.id} ${task.instruction}`, NAME_WIDTH);
    const aside = dotted([note, spend && this.money(spend, projectedUsd)]);
    const line = `${count}  ${styleText(COLOURS[outcome], outcome.padEnd(OUTCOME_WIDTH))}`;
    return aside ? `${line}${name.padEnd(NAME_WIDTH)}  ${styleText('dim', aside)}` : `${line}${name}`;
  }

  /** A remark under the task's name. */
  aside(text: string): string {
    const indent = this.countWidth + 2 + OUTCOME_WIDTH;
    return ' '.repeat(indent) + styleText('dim', oneLine(text, LINE_WIDTH - indent));
  }

  private get countWidth(): number {
    return 2 * String(this.total).length + 3;
  }

  private money({ usd, unpricedCalls }: Spend, projectedUsd = 0): string | undefined {
    if (unpricedCalls > 0) return usd > 0 ? `over ${dollars(usd)}` : 'cost unknown';
    if (usd === 0) return undefined;
    const isProjectable = projectedUsd > usd && this.done < this.total;
    return isProjectable ? `${dollars(usd)} of about ${roughDollars(projectedUsd)}` : `${dollars(usd)} so far`;
  }
}

/** Why a task did not pass, in a line: the reports have the rest. */
export function briefReason({ outcome, episode, verdict }: TaskResult): string | undefined {
  if (outcome === 'blocked' && episode?.block) return `${episode.block.kind} at ${episode.block.url}`;
  if (!verdict || outcome === 'passed') return undefined;
  if (episode?.endingDetail) return episode.endingDetail;
  const unmet = verdict.keyPoints?.find(({ met }) => !met);
  if (verdict.judge.isCheck) return `${verdict.judge.name}: ${verdict.reasoning}`;
  return unmet ? `Not met: ${unmet.text}` : verdict.reasoning;
}
