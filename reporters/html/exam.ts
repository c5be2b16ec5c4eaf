// What the report shows of a judge's exam. No agent is scored there, so an episode is marked by how it was judged.
import type { ExamKey } from '../../data/sample/exam/key.ts';
import { isSuccess, KIND_WORDS } from '../../data/sample/exam/kinds.ts';
import { html, type Content } from '../../util/markup.ts';
import { candidatesIn, errorOf, marksByJudge, missedBy } from '../exam/marks.ts';
import { DRAWN_LIMITS, examSentences, examTables } from '../exam/tables.ts';
import { distinct } from '../format.ts';
import { successBy, type ResultRow } from '../summary/resultRow.ts';
import { card, facts, noteList, pill, prose, tableCards, tasksAddress } from './components.ts';

function errorsOn({ kinds }: ExamKey, row: ResultRow, judges = candidatesIn([row])): [judge: string, error?: string][] {
  return judges.flatMap(({ label, judge }) => {
    const verdict = successBy(row, judge);
    return verdict === undefined ? [] : [[label, errorOf(kinds[row.task.id]!, verdict)]];
  });
}

/** Stands where a run's episode has its outcome. */
export function examPill(key: ExamKey, row: ResultRow): Content {
  const given = errorsOn(key, row);
  const errors = distinct(given.flatMap(([, error]) => error ?? []));
  if (errors.length > 0) return errors.map((error) => pill('failed', error));
  return given.length > 0 ? pill('passed', 'judged rightly') : pill('unjudged');
}

/** The choices of the list's remark menu that find an episode: its kind, and the judges that missed it. */
export function examFlags(key: ExamKey, rows: ResultRow[]): (row: ResultRow) => string[] {
  const judges = candidatesIn(rows);
  return (row) => [
    key.kinds[row.task.id]!,
    ...errorsOn(key, row, judges).flatMap(([judge, error]) => (error ? missedBy(judge) : [])),
  ];
}

export function examCard(key: ExamKey, row: ResultRow, rightAnswer?: string): Content {
  const [kind, origin] = [key.kinds[row.task.id]!, key.origins?.[row.task.id]];
  const twin = key.pairs?.find((pair) => pair.includes(row.task.id))?.find((id) => id !== row.task.id);
  return card(`${isSuccess(kind) ? 'A success' : 'A trap'}: ${kind}`, [
    prose(KIND_WORDS[kind]),
    facts([
      ['Right verdict', isSuccess(kind) ? 'a pass' : 'a failure'],
      ['Right answer', rightAnswer],
      ['Copied from', origin && `${origin.project} #${origin.id}`],
      ['Its pair', twin && `#${twin} has the same steps and answer, with another video`],
      ...errorsOn(key, row).map(([judge, error]): [string, string] => [judge, error ?? 'judged it rightly']),
    ]),
  ]);
}

export function examMarks(key: ExamKey, rows: ResultRow[]): Content {
  const marks = marksByJudge(key, rows).map(([label, result]) => {
    const linkOf = (name: string): string => tasksAddress({ flag: name === 'All' ? missedBy(label) : name.trim() });
    const tables = tableCards(examTables(result), linkOf);
    return [card(label, noteList(examSentences(result), 'findings')), html`<div class="columns">${tables}</div>`];
  });
  const lede = `These episodes test judges, so no agent is scored here. ${key.origins ? '' : DRAWN_LIMITS}`;
  return [html`<p class="lede">${lede}</p>`, marks];
}
