import { pathToFileURL } from 'node:url';
import { judgeLabel } from '../../data/run/attempt.ts';
import type { Calibration } from '../../data/run/calibrations.ts';
import { GOAL_CHECK, type JudgeIdentity } from '../../data/run/records.ts';
import { ANSWER_KEY, type ExamKey } from '../../data/sample/exam/key.ts';
import { ALTERED_KINDS, isSuccess, KINDS, type Kind } from '../../data/sample/exam/kinds.ts';
import { FORMAT_VERSION } from '../../util/files.ts';
import { count, keyed } from '../stats/basics.ts';
import { confusionOf, type Confusion } from '../stats/confusion.ts';
import { wilson, type Interval } from '../stats/interval.ts';
import { judgesIn, type NamedJudge } from '../summary/judges.ts';
import { episodeKey, isSameJudge, successBy, verdictBy, type ResultRow } from '../summary/resultRow.ts';

/** A judge's agreement with the truth on some of the exam's episodes. */
export interface Marks extends Confusion {
  /** Of `rate`. */
  interval: Interval | null;
  /** Episodes that the judge has neither passed nor failed. They are left out of `n`. */
  withoutVerdict: number;
}

export interface Miss {
  taskId: string;
  kind: Kind;
  error: 'false pass' | 'false failure';
  /** The episode in the report, among this judge's other misses. */
  url: string;
}

export interface ExamResult extends Marks {
  judge: JudgeIdentity;
  seed: number;
  edition: string;
  truth: 'by construction';
  /** Whether the episodes are altered copies of a run's. */
  ofRun: boolean;
  /** How many episodes the whole exam has, of which `--limit` may have sat a part. */
  size: number;
  /** False while an episode lacks its verdict. */
  complete: boolean;
  /** The episodes that differ only in their video, on which a judge that ignores it gets half. Absent if there is none. */
  pairs?: Marks & { pairs: number; bothRight: number };
  /** All the other episodes, where there are pairs. */
  others?: Marks;
  traps: Record<string, Marks>;
  successes: Record<string, Marks>;
  misses: Miss[];
}

/** The part of an exam that was sat, and the path of its report. */
interface Sitting {
  key: ExamKey;
  ids: string[];
  rows: ResultRow[];
  report: string;
}

/** The judges that sat the exam. The one that gives the truth is not among them. */
export const candidatesIn = (rows: ResultRow[]): NamedJudge[] =>
  judgesIn(rows).filter(({ judge }) => ![GOAL_CHECK, ANSWER_KEY].some((truth) => isSameJudge(judge, truth)));

export function errorOf(kind: Kind, verdict: boolean | undefined): Miss['error'] | undefined {
  return verdict === undefined || verdict === isSuccess(kind) ? undefined : verdict ? 'false pass' : 'false failure';
}

/** The choice of the report's remark menu that lists a judge's misses. */
export const missedBy = (label: string): string => `missed by ${label}`;

export function markExam({ key, ids, rows, report }: Sitting, judge: JudgeIdentity): ExamResult {
  const { seed, edition, kinds, origins } = key;
  const rowOf = new Map(rows.map((row) => [row.task.id, row]));
  const verdictOn = (id: string): boolean | undefined => rowOf.get(id) && successBy(rowOf.get(id)!, judge);
  const marksOf = (some: string[]): Marks => {
    const judged = some.filter((id) => verdictOn(id) !== undefined);
    const confusion = confusionOf(judged.map((id) => ({ verdict: verdictOn(id)!, reference: isSuccess(kinds[id]!) })));
    const { n, rate } = confusion;
    return { ...confusion, interval: rate === null ? null : wilson(rate, n), withoutVerdict: some.length - n };
  };
  const ofKind = (kind: Kind): string[] => ids.filter((id) => kinds[id] === kind).sort((a, b) => Number(a) - Number(b));
  const possible = KINDS.filter((kind) => ALTERED_KINDS.some((each) => each === kind) === (origins !== undefined));
  const byKind = (some: Kind[]): Record<string, Marks> => keyed(some, (kind) => marksOf(ofKind(kind)));

  const label = candidatesIn(rows).find((each) => isSameJudge(each.judge, judge))?.label ?? judgeLabel(judge);
  const list = `${pathToFileURL(report).href}?${new URLSearchParams({ flag: missedBy(label) })}`;
  const misses = possible.flatMap((kind) =>
    ofKind(kind).flatMap((taskId) => {
      const error = errorOf(kind, verdictOn(taskId));
      return error ? { taskId, kind, error, url: `${list}#episode-${episodeKey(rowOf.get(taskId)!)}` } : [];
    }),
  );
  const pairs = key.pairs?.filter((pair) => pair.every((id) => ids.includes(id))) ?? [];
  const bothRight = count(pairs, ([success, trap]) => verdictOn(success) === true && verdictOn(trap) === false);
  const all = marksOf(ids);
  return {
    judge,
    seed,
    edition,
    truth: 'by construction',
    ofRun: origins !== undefined,
    size: Object.keys(kinds).length,
    complete: all.withoutVerdict === 0,
    ...all,
    ...(pairs.length > 0 && {
      pairs: { ...marksOf(pairs.flat()), pairs: pairs.length, bothRight },
      others: marksOf(ids.filter((id) => !pairs.flat().includes(id))),
    }),
    traps: byKind(possible.filter((kind) => !isSuccess(kind))),
    successes: byKind(possible.filter(isSuccess)),
    misses,
  };
}

/** Each judge's marks, on the part of the exam that it has verdicts for. */
export function marksByJudge(key: ExamKey, rows: ResultRow[]): [label: string, result: ExamResult][] {
  return candidatesIn(rows).map(({ label, judge }) => {
    const ids = rows.filter((row) => verdictBy(row, judge)).map(({ task }) => task.id);
    return [label, markExam({ key, ids, rows, report: '' }, judge)];
  });
}

export const errorsIn = ({ fp, fn, n, withoutVerdict }: Marks): Calibration['kinds'][string] => ({
  wrong: fp + fn,
  judged: n,
  withoutVerdict,
});

/** What the run that the copies came from keeps of the result. */
export function calibrationOf({ judge, traps, successes }: ExamResult, report: string): Calibration {
  const kinds = Object.entries({ ...traps, ...successes }).map(([kind, marks]) => [kind, errorsIn(marks)]);
  const at = new Date().toISOString();
  return { formatVersion: FORMAT_VERSION, judge, at, report, kinds: Object.fromEntries(kinds) };
}
