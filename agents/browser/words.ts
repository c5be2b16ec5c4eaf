import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '../../data/errors.ts';
import type { Point } from './actions.ts';

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '')}…` : text;
}

/** Text from a page or an agent, on one line and unable to close its own quotes. */
export function quote(text: string, length = 200): string {
  return JSON.stringify(clip(text, length));
}

/** `button "Add to cart"` */
export function nameOf({ role, name }: { role: string; name: string }): string {
  const noun = role === 'generic' ? 'element' : role;
  return name ? `${noun} ${quote(name, 120)}` : noun;
}

export function place({ x, y }: Point): string {
  return `(${Math.round(x)}, ${Math.round(y)})`;
}

/** One line from a Playwright error, without the method's name and the call log. */
export function reasonOf(error: unknown): string {
  const message = stripVTControlCharacters(messageOf(error));
  if (message.includes('intercepts pointer events'))
    return 'Another element covers it. Close or scroll past that first.';
  const [firstLine = ''] = message.split('\n');
  return firstLine.replace(/^\w+\.\w+: (Error: )?/, '');
}
