import { isPassword } from './passwords.ts';

export interface FieldFacts {
  /** An `opener` is a button that leads to a field. `page` is the body, which has the focus when nothing else does. */
  kind: 'text' | 'picker' | 'select' | 'read-only' | 'disabled' | 'button' | 'opener' | 'frame' | 'page' | 'other';
  isPassword: boolean;
  /** An input's type and limits. They are empty for any other element. */
  type: string;
  min: string;
  max: string;
  step: string;
  language: string;
}

export function describeField(element: Element): FieldFacts {
  const BUTTONS = `a[href], button, summary, input:is([type=submit], [type=button], [type=image], [type=reset],
    [type=file], [type=checkbox], [type=radio]), [role=button], [role=link], [role=checkbox], [role=radio], [role=switch]`;
  const input = element instanceof HTMLInputElement ? element : undefined;
  const { type = '', min = '', max = '', step = '' } = input ?? {};

  function kindOf(): FieldFacts['kind'] {
    if (element instanceof HTMLSelectElement) return 'select';
    if (element.matches(':disabled, [aria-disabled=true]')) return 'disabled';
    if (element.matches(BUTTONS)) {
      const opens = element.matches('[aria-haspopup], [aria-expanded], [role=combobox], [role=searchbox]');
      const isSearch = /search/i.test(`${element.ariaLabel} ${element.textContent}`);
      return opens || (isSearch && !(element as HTMLButtonElement).form) ? 'opener' : 'button';
    }
    if (element.matches('input[readonly], textarea[readonly]')) return 'read-only';
    if (/^(date|time|month|week|color|range)/.test(type)) return 'picker';
    if (element.matches(':read-write')) return 'text';
    if (element.matches('iframe, frame')) return 'frame';
    return element.matches('html, body') ? 'page' : 'other';
  }
  return { kind: kindOf(), isPassword: isPassword(element), type, min, max, step, language: navigator.language };
}

/** Tries a value on a copy of a date, time, colour or range field, and gives it as the field would. */
export function acceptedValue(element: Element, text: string): { value?: string; complaint?: string } {
  const copy = element.cloneNode() as HTMLInputElement;
  if (copy.type === 'color') {
    const pen = new OffscreenCanvas(1, 1).getContext('2d')!;
    pen.fillStyle = 'transparent';
    pen.fillStyle = /^[\da-f]{6}$/i.test(text) ? `#${text}` : text;
    return pen.fillStyle.startsWith('#') ? { value: pen.fillStyle } : {};
  }
  copy.value = text;
  if (copy.type === 'range') return text && Number(copy.value) === Number(text) ? { value: copy.value } : {};
  const { rangeOverflow, rangeUnderflow } = copy.validity;
  if (text && !copy.value) return {};
  return { value: copy.value, complaint: rangeOverflow || rangeUnderflow ? copy.validationMessage : undefined };
}
