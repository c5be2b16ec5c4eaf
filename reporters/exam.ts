import { pathToFileURL } from 'node:url';
import { judgeLabel } from '../data/run/attempt.ts';
import type { JudgeIdentity } from '../data/run/records.ts';
import type { TaskResult } from '../data/run/results.ts';
import type { ExamKey } from '../data/sample/exam/key.ts';
import { isSuccess, KINDS, SUCCESS_KINDS, TRAP_KINDS, type Kind } from '../data/sample/exam/kinds.ts';
import { decimal, NONE, percent, plural, range } from './format.ts';
import { episodeKey } from './html/episode.ts';
import { sum } from './stats/basics.ts';
import { confusionOf, type Confusion } from './stats/confusion.ts';
import { wilson, type Interval } from './stats/interval.ts';
import type { Table } from './tables/table.ts';
import { textTable } from './text/terminal.ts';

/** A judge's agreement with the truth on some of the exam's episodes. */
interface Marks extends Confusion {
  /** Of `rate`. */
  interval: Interval | null;
  /** Episodes that the judge has neither passed nor failed. They are left out of `n`. */
  withoutVerdict: number;
}

interface Miss {
  taskId: string;
  kind: Kind;
  error: 'false pass' | 'false failure';
  /** The episode in the report. */
  url: string;
}

interface ExamResult extends Marks {
  judge: JudgeIdentity;
  seed: number;
  edition: string;
  truth: 'by construction';
  /** False while an episode lacks its verdict. */
  complete: boolean;
  traps: Record<string, Marks>;
  successes: Record<string, Marks>;
  misses: Miss[];
}

interface Answer {
  kind: Kind;
  verdict?: boolean;
  result: TaskResult;
}

function marksOf(answers: Answer[]): Marks {
  const confusion = confusionOf(
    answers.flatMap(({ kind, verdict }) => (verdict === undefined ? [] : { verdict, reference: isSuccess(kind) })),
  );
  const { n, rate } = confusion;
  return { ...confusion, interval: rate === null ? null : wilson(rate, n), withoutVerdict: answers.length - n };
}

function missOf({ kind, verdict, result }: Answer): Miss[] {
  if (verdict === undefined || verdict === isSuccess(kind)) return [];
  const url = `${pathToFileURL(result.run.path('report.html')).href}#episode-${episodeKey(result)}`;
  return [{ taskId: result.task.id, kind, error: verdict ? 'false pass' : 'false failure', url }];
}

/** `results` must be scored by `judge`. */
export function markExam({ seed, edition, kinds }: ExamKey, judge: JudgeIdentity, results: TaskResult[]): ExamResult {
  const answers = KINDS.flatMap((kind) =>
    results
      .filter(({ task }) => kinds[task.id] === kind)
      .map((result): Answer => {
        const outcome = result.verdict?.outcome ?? 'unjudged';
        return { kind, result, verdict: outcome === 'unjudged' ? undefined : outcome === 'passed' };
      }),
  );
  const byKind = (names: readonly Kind[]): Record<string, Marks> =>
    Object.fromEntries(names.map((name) => [name, marksOf(answers.filter(({ kind }) => kind === name))]));
  const all = marksOf(answers);
  return {
    judge,
    seed,
    edition,
    truth: 'by construction',
    complete: all.withoutVerdict === 0,
    ...all,
    traps: byKind(TRAP_KINDS),
    successes: byKind(SUCCESS_KINDS),
    misses: answers.flatMap(missOf),
  };
}

function errorTable(title: string, header: [string, string], kinds: Record<string, Marks>): Table {
  const row = (name: string, group: Marks[]): string[] => {
    const [wrong, n] = [sum(group.map(({ fp, fn }) => fp + fn)), sum(group.map((marks) => marks.n))];
    const rate = n > 0 ? [percent(wrong / n), range(wilson(wrong / n, n))] : [NONE, NONE];
    return [name, `${wrong}/${n}`, ...rate, String(sum(group.map(({ withoutVerdict }) => withoutVerdict)))];
  };
  const each = Object.entries(kinds).map(([name, one]) => row(`  ${name}`, [one]));
  const rows = [row('All', Object.values(kinds)), ...each];
  return { title, header: [...header, 'Rate', '95% interval', 'No verdict'], rows, notes: [] };
}

export function renderExam(result: ExamResult): string {
  const { judge, seed, n, tp, tn, rate, interval, kappa, withoutVerdict, misses } = result;
  const partial = withoutVerdict > 0 ? `\nPartial: ${plural(withoutVerdict, 'episode')} without a verdict.` : '';
  const missLines = misses.map(({ taskId, kind, error, url }) => `  #${taskId} ${kind}, ${error}: ${url}`);
  return [
    ...(misses.length > 0 ? [['Misses', ...missLines].join('\n')] : []),
    textTable(errorTable('False passes', ['Trap', 'Passed'], result.traps)),
    textTable(errorTable('False failures', ['Success', 'Failed'], result.successes)),
    `${judgeLabel(judge)} is right on ${tp + tn} of ${plural(n, 'episode')} (seed ${seed}): ` +
      `${percent(rate)} (${range(interval)}), kappa ${decimal(kappa, 2)}.${partial}\n` +
      'The truth is known by construction, on drawn clips and sites.\nThis is not agreement with people on live sites.',
  ].join('\n\n');
}
