import type { Scale } from '../protocol.ts';
import { el, set } from './dom.ts';
import type { Shortcut } from './keys.ts';

export interface RatingForm<Name extends string> {
  element: HTMLElement;
  shortcuts: Shortcut[];
  values: Partial<Record<Name, number>>;
}

/** A digit grades the marked question and moves to the next, so three keys fill in three questions. */
export function ratingForm<Name extends string>(
  scale: Scale<Name>,
  given: RatingForm<Name>['values'] = {},
): RatingForm<Name> {
  const { questions, grades } = scale;
  const values = { ...given };
  const element = el('div');
  let marked = 0;

  const mark = (row: number): void => {
    marked = (row + questions.length) % questions.length;
    element.replaceChildren(...questions.map(drawRow), el('small.hint', questions[marked]?.hint));
  };
  const rate = (row: number, grade: number): void => {
    const question = questions[row];
    if (question) values[question.name] = grades[grade]?.value;
    mark(row + 1);
    element.dispatchEvent(new Event('input', { bubbles: true }));
  };
  function drawRow({ name, title }: Scale<Name>['questions'][number], row: number): HTMLElement {
    const buttons = grades.map((grade, column) =>
      set(el('button', grade.title), {
        ariaPressed: `${values[name] === grade.value}`,
        onclick: () => rate(row, column),
      }),
    );
    const state = { role: 'group', ariaLabel: title, ariaCurrent: `${row === marked}` };
    return set(el('div.rating', el('span', title), ...buttons), state);
  }

  mark(0);
  const shortcuts: Shortcut[] = [
    { keys: grades.map((_, index) => `${index + 1}`), name: 'rate', run: (grade) => rate(marked, grade) },
    { keys: ['ArrowUp', 'ArrowDown'], name: 'question', run: (down) => mark(marked + (down ? 1 : -1)) },
  ];
  return { element, shortcuts, values };
}
