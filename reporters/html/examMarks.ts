import type { ExamKey } from '../../data/sample/exam/key.ts';
import { isSuccess, SUCCESS_KINDS, TRAP_KINDS, type Kind } from '../../data/sample/exam/kinds.ts';
import { html, type Content } from '../../util/markup.ts';
import { distinct, plural } from '../format.ts';
import { count } from '../stats/basics.ts';
import { tableOf, type Column } from '../tables/table.ts';
import type { CheckedVerdict } from './comparisons.ts';
import { linkedTableCard, noteList, tasksAddress } from './components.ts';

const ABOUT = html`<p class="lede">
  These episodes are scripted to test judges, so no agent is scored here. Half succeed, and half are traps whose answer
  claims success. The goal check gives the truth. This is not agreement with people on live sites.
</p>`;

/** Each judge's mistakes on each kind of episode. */
export function examMarks({ kinds }: ExamKey, comparisons: CheckedVerdict[]): Content {
  const marked = comparisons.filter(({ against }) => against === 'the goal check');
  const judges = distinct(marked.map(({ judge }) => judge));
  const column = (judge: string): Column<Kind> => [
    judge,
    (kind) => {
      const given = marked.filter((each) => each.judge === judge && kinds[each.row.task.id] === kind);
      return `${count(given, ({ verdict }) => verdict !== isSuccess(kind))}/${given.length}`;
    },
  ];
  const table = (title: string, heading: string, shown: readonly Kind[]): Content =>
    linkedTableCard(tableOf(title, [...shown], [[heading, (kind) => kind], ...judges.map(column)]), (flag) =>
      tasksAddress({ flag }),
    );
  const tables = [table('False passes', 'Trap', TRAP_KINDS), table('False failures', 'Success', SUCCESS_KINDS)];
  const partial = judges.flatMap((judge) => {
    const left = Object.keys(kinds).length - count(marked, (each) => each.judge === judge);
    return left > 0 ? `${judge} is partial: it has no verdict on ${plural(left, 'episode')}.` : [];
  });
  return [ABOUT, noteList(partial, 'caveats'), judges.length > 0 && html`<div class="columns">${tables}</div>`];
}
