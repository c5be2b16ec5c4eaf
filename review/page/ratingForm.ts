import type { Scale } from '../protocol.ts';
import { el, set } from './dom.ts';
import type { Shortcut, Widget } from './keys.ts';

type Ratings<Name extends string> = Partial<Record<Name, number>>;

/** A digit grades the marked question and moves to the next, so three keys fill in three questions. */
export function ratingForm<Name extends string>(
  { questions, grades }: Scale<Name>,
  given: Ratings<Name> = {},
): Widget & { values: Ratings<Name> } {
  const values = { ...given };
  const element = el('div');
  let marked = 0;

  const mark = (row: number): void => {
    marked = (row + questions.length) % questions.length;
    element.replaceChildren(...questions.map(drawRow), el('small.hint', questions[marked]?.hint));
  };
  /** With no grade, it clears the question and stays on it. */
  const rate = (row: number, grade?: number): void => {
    const question = questions[row];
    if (!question) return;
    if (grade === undefined) delete values[question.name];
    else values[question.name] = grade;
    mark(grade === undefined ? row : row + 1);
    element.dispatchEvent(new Event('input', { bubbles: true }));
  };
  function drawRow({ name, title }: Scale<Name>['questions'][number], row: number): HTMLElement {
    const buttons = grades.map((grade) =>
      set(el('button', grade.title), {
        ariaPressed: `${values[name] === grade.value}`,
        // A click on the chosen grade clears it, unless it is the second half of a double click.
        onclick: ({ detail }) => rate(row, values[name] === grade.value && detail < 2 ? undefined : grade.value),
      }),
    );
    const state = { role: 'group', ariaLabel: title, ariaCurrent: `${row === marked}` };
    return set(el('div.rating', el('span', title), ...buttons), state);
  }

  mark(0);
  const shortcuts: Shortcut[] = [
    { keys: grades.map((_, index) => `${index + 1}`), name: 'rate', run: (at) => rate(marked, grades[at]?.value) },
    { keys: ['Backspace'], name: 'clear', run: () => rate(marked) },
    { keys: ['Delete', '0'], run: () => rate(marked) },
    { keys: ['ArrowUp', 'ArrowDown'], name: 'question', run: (down) => mark(marked + (down ? 1 : -1)) },
  ];
  return { element, shortcuts, values };
}
