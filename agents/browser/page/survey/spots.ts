import { ancestry } from '../dom.ts';
import { CONTROL_ROLES, type Spot } from './parts.ts';

const CONTROL_TAGS = 'a[href], button, input, select, textarea, option';
const HAS_ROLE_OR_NAME = `h1, h2, h3, h4, h5, h6, p, ul, ol, menu, li, dt, dd, table, caption, thead, tbody, tfoot, tr,
  th, td, article, aside, main, nav, search, dialog, details, fieldset, optgroup, figure, blockquote, hr,
  code, del, dfn, em, ins, mark, strong, sub, sup, time, math, meter, output, progress, svg:has(> title),
  :is(header, footer):not(:is(article, aside, main, nav, section) *), [alt]:not([alt=""]),
  [aria-label]:not([aria-label=""]), [aria-labelledby], [title]:not([title=""])`;
const CONTENTS = ':scope > :not(head, script, style, link, template)';

/** It must agree with `kindOf` in readOutline.ts, which sorts Playwright's nodes. */
function kindOf(element: Element): 'control' | 'plain' | 'other' {
  const role = element.matches('iframe, frame') ? 'iframe' : (element.role ?? '');
  if (!/^(none|presentation|generic|)$/.test(role)) return CONTROL_ROLES.test(role) ? 'control' : 'other';
  if (element.matches(CONTROL_TAGS)) return 'control';
  return !role && element.matches(HAS_ROLE_OR_NAME) ? 'other' : 'plain';
}

/** Call the result for every drawn element in order, whether or not a person can see it. */
export function spots(): (element: Element, box: DOMRect) => Spot | undefined {
  const latest = new Map<string, Spot & { element: Element }>();
  return (element, { x, y, width, height }) => {
    const kind = kindOf(element);
    const key = [kind, ...[x, y, width, height].map(Math.round)].join();
    const last = latest.get(key);
    const twins = last?.twins ?? { key, count: 0 };
    const around = kind === 'plain' && last ? ancestry(element) : [];
    const wrappers = around.slice(1, around.indexOf(last?.element ?? element) + 1);
    // Playwright makes one node of a plain element and the wrappers that it fills. If they hold more, it is theirs.
    if (wrappers.some((wrapper) => wrapper.querySelectorAll(CONTENTS).length > 1)) return undefined;
    const index = last && wrappers.length > 0 ? last.index : twins.count++;
    latest.set(key, { twins, index, element });
    return { twins, index };
  };
}
