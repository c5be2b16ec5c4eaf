// What the survey says of an element's role, name, value and states, where Playwright's tree says less or nothing.
import { onOneLine } from '../dom.ts';
import { identifyElement } from '../identify.ts';
import type { ElementPart } from './parts.ts';

const SHORT_VALUE = 200;
const STATES = ['checked', 'selected', 'expanded', 'pressed', 'disabled', 'readonly', 'invalid', 'current', 'sort'];
/** The roles that shape the page's text. */
const STRUCTURE = Object.entries({
  heading: 'h1, h2, h3, h4, h5, h6',
  iframe: 'iframe, frame',
  table: 'table',
  row: 'tr',
  columnheader: 'th:not(:has(~ td))',
  cell: 'td, th',
  img: 'img[alt]:not([alt=""])',
});
const clock = (seconds: number): string =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;

export function statesOf(element: Element): string[] {
  const states = STATES.flatMap((state) => {
    const value = element.getAttribute(`aria-${state}`) ?? '';
    if (!/^[a-z]+$/.test(value) || value === 'false' || value === 'none') return [];
    return value === 'true' ? state : `${state}=${value}`;
  });
  if (element.matches('input[readonly], textarea[readonly]')) states.push('readonly');
  if (element.matches('details[open] > summary')) states.push('expanded');
  if (element.matches(':disabled')) states.push('disabled');
  if (element.matches('input:checked')) states.push('checked');
  if (element.matches('input[type=checkbox]:indeterminate')) states.push('checked=mixed');
  if (element.matches('[draggable=true]')) states.push('draggable');
  if (element instanceof HTMLMediaElement) states.push(element.paused ? 'paused' : 'playing');
  if (element instanceof HTMLMediaElement && element.muted) states.push('muted');
  return states;
}

/** Stands in for Playwright's node, which is not found for an element that moves or that has no box. */
export function spareNodeOf({ isControl }: ElementPart, element: Element): ElementPart['node'] {
  if (isControl && element.matches('a[href], button, input, select, textarea, [role]')) {
    const { href, value, options } = element as HTMLAnchorElement & HTMLSelectElement;
    const role = /^[a-z]+/.exec(identifyElement([element]).role)?.[0] ?? 'generic';
    const text = /^((text|search|combo)box|slider)$/.test(role) ? value : undefined;
    const children = [...(element instanceof HTMLSelectElement ? options : [])].map(({ label, selected }) => ({
      role: 'option',
      name: label,
      selected,
    }));
    return { role, text, children, url: typeof href === 'string' ? href : undefined };
  }
  const heading = element.matches('h1, h2, h3, h4, h5, h6') ? onOneLine((element as HTMLElement).innerText) : '';
  const name = element.ariaLabel ?? element.getAttribute('alt') ?? heading;
  const role = element.role ?? STRUCTURE.find(([, tags]) => element.matches(tags))?.[0];
  return role && !/^(none|presentation)$/.test(role) ? { role, name } : undefined;
}

/**
 * Adds the role, value and states that Playwright's tree leaves out. A field's value may be a password, and is masked
 * along with those of that tree.
 */
export function addValue(part: ElementPart, element: Element): void {
  if (part.isControl) part.states = statesOf(element);
  if (element instanceof HTMLMediaElement) {
    part.role = element.localName;
    const { currentTime, duration } = element;
    part.value = clock(currentTime) + (Number.isFinite(duration) ? ` of ${clock(duration)}` : '');
  } else if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    if (element.hasAttribute('value')) part.value = `${element.value} of ${element.max}`;
  } else if (element instanceof HTMLInputElement) {
    if (element.type === 'file') part.value = [...(element.files ?? [])].map(({ name }) => name).join(', ');
    if (element.type === 'range') part.value = element.ariaValueText ?? undefined;
  } else if (element.matches(':read-write:not(textarea, :read-write *), [role=textbox]:not(textarea)')) {
    if (!element.role) part.role = 'textbox';
    const text = onOneLine((element as HTMLElement).innerText);
    // A longer text is listed line by line under the field.
    if (text.length <= SHORT_VALUE) part.value = text;
  } else if (element.ariaValueText ?? element.ariaValueNow) {
    const { ariaValueText, ariaValueNow, ariaValueMin: min, ariaValueMax: max } = element;
    part.value = ariaValueText ?? ariaValueNow!;
    if (min && max) part.states = [...(part.states ?? []), `range=${Number(min)}..${Number(max)}`];
  } else if (part.isControl && !element.role) {
    part.role = { summary: 'button', canvas: 'canvas' }[element.localName];
  }
}

export function addName(part: ElementPart, element: Element): void {
  if (element.matches('input, select, textarea')) part.spareName = identifyElement([element]).name;
  const own = ['aria-label', 'alt', 'title', 'aria-placeholder', 'placeholder', 'data-placeholder', 'data-tooltip'];
  const inner = element.querySelector('[aria-label], [alt], [title], title');
  const names = [element, part.value === undefined && inner].flatMap((one) =>
    one ? [...own.map((name) => one.getAttribute(name)), one.localName === 'title' && one.textContent] : [],
  );
  part.spareName ||= names.find((name) => name && name.trim()) || undefined;
}
