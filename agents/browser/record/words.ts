import { redact } from '../../../util/secrets.ts';
import type { Point } from '../actions.ts';
import { bareMessage, wasCovered } from '../playwrightInternals.ts';

/** Keys go first, so that shortening cannot leave half of one. */
export function clip(whole: string, length: number): string {
  const text = whole.length > length ? redact(whole) : whole;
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
  if (wasCovered(error)) return 'Another element covers it. Close or scroll past that first.';
  return bareMessage(error);
}
