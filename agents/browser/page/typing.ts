import { focusedElement, listen } from './dom.ts';
import { isPassword } from './passwords.ts';

/** What has become of the text so far. A password is given as that many letters `x`. */
export interface TypingState {
  /** What the field held at first, less any selection that the typing replaces. */
  before: string;
  /** What it holds now. The boxes of a code are joined. Absent if the keys go to something that is no field. */
  value?: string;
  isPassword: boolean;
  maxLength: number;
  hasFocus: boolean;
  /** Whether keys were held back, because something else had taken the focus. */
  wasInterrupted: boolean;
  /** Whether the page put another field in the place of the first. */
  wasSwapped: boolean;
  /** Whether the page used the keys in any way. */
  hasReacted: boolean;
  /** Text that has appeared elsewhere meanwhile, as when a field turns words into tags. */
  echo: string;
}

/** With `isLast`, keys are no longer guarded afterwards. */
type ReadTyping = (isLast: boolean) => TypingState;

const readers = new WeakMap<Element, ReadTyping>();

export const readTyping = (named: Element, isLast: boolean): TypingState => readers.get(named)!(isLast);

/** From now on, keys reach only this field or one that the page puts in its place. */
export function watchTyping(named: Element, { takesFocus }: { takesFocus: boolean }): void {
  type Field = HTMLInputElement;
  const isField = (node: Element): boolean => node.matches(':read-write, input:is([type=range], [type=color])');
  const editorOf = (node: Element): Element =>
    node.parentElement?.isContentEditable && !('value' in node) ? editorOf(node.parentElement) : node;
  const masked = (node: Element, text: string): string => (isPassword(node) ? 'x'.repeat(text.length) : text);
  const valueOf = (node: Field): string => masked(node, String(node.value ?? node.innerText ?? ''));

  let fields = [editorOf((named as HTMLLabelElement).control ?? named) as Field];
  const first = fields[0]!;
  let before = valueOf(first);
  const state = { wasInterrupted: false, wasSwapped: false, hasReacted: false, echo: '' };
  let hasTyped = false;
  let lastKey = '';
  const hidden = new Set([...document.querySelectorAll('input, textarea')].filter((node) => !node.checkVisibility()));
  const known = new Set(document.querySelectorAll('input, textarea'));

  /** A code, a date or a phone number may be split over boxes that hand the focus on. */
  function isNextBox(field: Field, next: Field): boolean {
    const isFull = field.maxLength > 0 && field.value.length >= field.maxLength;
    const [from, to] = [field.getBoundingClientRect(), next.getBoundingClientRect()];
    const isBeside = Math.abs(from.top - to.top) < from.height && Math.abs(from.width - to.width) < 2;
    const isSmall = field.maxLength === 1 || (from.width < 80 && valueOf(field).length <= 1);
    const isInSameGroup = field.closest('dialog, [role$=dialog]') === next.closest('dialog, [role$=dialog]');
    return isInSameGroup && next.localName === 'input' && (isFull || (isBeside && isSmall));
  }

  /** Many search boxes open a larger one, or are drawn anew once their script has loaded. */
  function isStandIn(field: Field, next: Field): boolean {
    if (!isField(field)) return true;
    const isGone = !field.checkVisibility({ visibilityProperty: true });
    if (!isGone && known.has(next) && !hidden.has(next)) return false;
    const isAlike = (['name', 'placeholder', 'ariaLabel'] as const).some(
      (key) => field[key] && field[key] === next[key],
    );
    if (hasTyped) return isAlike || (valueOf(field) !== '' && valueOf(next).includes(valueOf(field)));
    const asksForContact = /mail|tel\b|phone/i.test(`${next.type} ${next.name} ${next.placeholder} ${next.ariaLabel}`);
    return isAlike || isGone || !asksForContact;
  }

  function follows(target: Element | null): boolean {
    const [field, next] = [fields.at(-1)!, target && (editorOf(target) as Field)];
    if (!next || fields.includes(next)) return Boolean(next);
    if (!isField(next) || (hasTyped && isPassword(next) && !isPassword(field))) return false;
    if (field.isConnected && isField(field) && (lastKey === 'Tab' || isNextBox(field, next))) fields.push(next);
    else if (isStandIn(field, next)) {
      if (!hasTyped) before = valueOf(next);
      state.wasSwapped = true;
      fields = [next];
    } else return false;
    return true;
  }

  const guarding = new AbortController();
  const keys: Event[] = [];
  function onKey(event: Event): void {
    if (!event.isTrusted) return;
    state.wasInterrupted ||= !follows(event.composedPath()[0] as Element);
    if (state.wasInterrupted) {
      event.preventDefault();
      return event.stopImmediatePropagation();
    }
    keys.push(event);
    if (event instanceof KeyboardEvent) lastKey = event.key;
    else hasTyped ||= (event as InputEvent).inputType.startsWith('insert');
  }
  for (const type of ['keydown', 'keypress', 'beforeinput'] as const) listen(type, onKey, { signal: guarding.signal });

  const changes = new MutationObserver((records) => {
    state.hasReacted = true;
    const added = records.flatMap(({ type, target, addedNodes }) => (type === 'childList' ? [...addedNodes] : target));
    state.echo = (state.echo + added.map((node) => node.textContent).join(' ')).slice(-5000);
  });
  changes.observe(document, { subtree: true, childList: true, characterData: true });

  if (takesFocus) first.focus();
  // A mask such as (___) ___ puts the caret where the next digit belongs.
  if (takesFocus && follows(focusedElement()) && before && !before.includes('__'))
    getSelection()?.modify('move', 'forward', 'documentboundary');
  if (focusedElement() === first) before = before.replace(masked(first, String(getSelection())), '');

  readers.set(named, (isLast) => {
    const hasFocus = follows(focusedElement());
    if (isLast) guarding.abort();
    if (isLast) changes.disconnect();
    const field = fields[0]!;
    const hasValue = isField(field) || field.matches('input, textarea');
    return {
      ...state,
      before,
      value: hasValue ? fields.map(valueOf).join('') : undefined,
      isPassword: fields.some(isPassword),
      maxLength: field.maxLength ?? -1,
      hasFocus,
      hasReacted: state.hasReacted || hasTyped || keys.some((key) => key.defaultPrevented) || field.matches('canvas'),
    };
  });
}
