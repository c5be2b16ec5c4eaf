import { focusedElement, listen, onOneLine } from './dom.ts';
import { identifyElement } from './identify.ts';
import { watchMessages } from './messages.ts';

interface Named {
  role: string;
  name: string;
}

/** What has happened in a frame since it was last asked. */
export interface Effects {
  /** The state that a checkbox, radio button or switch is still in, although it was pressed. */
  stuckAs?: 'checked' | 'unchecked';
  /** The option that a select shows in place of the one that was chosen. */
  resetTo?: string;
  /** Whether the page changed in some other way after that press or choice. */
  hasReacted?: boolean;
  pressedDisabled?: boolean;
  /** Whether a key that needs a field or a button was pressed with neither in focus. */
  keyWentNowhere?: boolean;
  /** The field for which the browser refused to send a form. */
  invalid?: Named & { reason: string };
  /** Fields that no longer hold what was entered in them in an earlier step. */
  changed: (Named & { was: string; now: string })[];
  /** Texts that were shown and are gone. */
  messages: string[];
  /** When the wheel turned, if no script answered it. */
  wheelAt?: number;
}

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const valueOf = (field: Field): string =>
  field instanceof HTMLSelectElement ? [...field.selectedOptions].map(({ label }) => label).join(', ') : field.value;

function named(element: Element): Named {
  const { role, name } = identifyElement([element]);
  return { role, name };
}

/** Sends `check` whenever there may be something to read, so that other steps skip the call. */
export function watchEffects(send: (message: object) => void): {
  readEffects: () => Effects;
  scrolledAt: () => number;
} {
  const TOGGLES =
    'input[type=checkbox], input[type=radio], [aria-checked]:is([role$=checkbox], [role$=radio], [role=switch])';
  const KEPT_FIELDS = 'select, textarea, input:not([type=checkbox], [type=radio], [type=password], [type=file])';
  const checks = new Map<string, () => Partial<Effects>>();
  const messages = watchMessages(() => send({ kind: 'check' }));
  /** The fields that have had input. `value` is what each held once the page had settled after that. */
  const entered = new Map<Field, { find: () => Field | undefined; value?: string }>();
  const changed: Effects['changed'] = [];
  let scrolledAt = 0;
  let onRelease: (() => void) | undefined;

  function checkLater(kind: string, check: () => Partial<Effects>): void {
    checks.set(kind, check);
    send({ kind: 'check' });
  }

  function noteChangedFields(): void {
    for (const [first, entry] of entered) {
      const field = entry.find();
      const now = field && valueOf(field);
      if (field && entry.value && entry.value !== now) changed.push({ ...named(field), was: entry.value, now: now! });
      if (!field || (entry.value ??= now) !== now) entered.delete(first);
    }
  }

  /** Finds an element again after the page has drawn it anew. */
  function finderOf<T extends Element>(element: T): () => T | undefined {
    const root = element.getRootNode() as Document | ShadowRoot;
    const isTwin = (other: Element): boolean =>
      ['id', 'name', 'value', 'aria-label'].every((name) => other.getAttribute(name) === element.getAttribute(name));
    return () => {
      const twins = element.isConnected ? [element] : [...root.querySelectorAll<T>(element.localName)].filter(isTwin);
      return twins.length === 1 ? twins[0] : undefined;
    };
  }

  function expectToggle(path: Element[]): (() => void) | undefined {
    const pressed = path.find((node) => node.matches(`${TOGGLES}, label, a[href], button, select`));
    const toggle = pressed instanceof HTMLLabelElement ? pressed.control : pressed;
    if (!toggle?.matches(TOGGLES)) return undefined;
    const stateOf = (node: Element): string =>
      node instanceof HTMLInputElement ? String(node.indeterminate ? 'mixed' : node.checked) : node.ariaChecked!;
    // A list may reuse the same checkbox element for another row.
    const rowOf = (node: Element): unknown => node.closest('li, tr')?.textContent;
    const [before, row, find, changes] = [stateOf(toggle), rowOf(toggle), finderOf(toggle), messages.changeCount()];
    if (before === 'true' && toggle.matches('[type=radio], [role$=radio]')) return undefined;
    return () =>
      checkLater('press', () => {
        const now = find();
        const isStuck = now && stateOf(now) === before && rowOf(now) === row && now.parentElement?.checkVisibility();
        const hasReacted = messages.changeCount() > changes;
        return isStuck ? { stuckAs: before === 'true' ? 'checked' : 'unchecked', hasReacted } : {};
      });
  }

  listen('pointerdown', ({ button }, path) => {
    checks.delete('press');
    onRelease = button === 0 ? expectToggle(path) : undefined;
    if (path.some((node) => node.matches(':is(button, input, select):disabled')))
      checkLater('press', () => ({ pressedDisabled: true }));
  });
  listen('pointerup', () => onRelease?.());
  listen('keydown', (event, path) => {
    if (event.key === ' ') expectToggle(path)?.();
    const isOnPage = path[0]?.matches(':is(html, body):read-only');
    if (event.isTrusted && isOnPage && /^(\S|Enter|Backspace|Delete)$/u.test(event.key))
      checkLater('key', () => ({ keyWentNowhere: !event.defaultPrevented && document.activeElement === path[0] }));
  });
  listen('input', (_, [target]) => {
    if (!target?.matches(KEPT_FIELDS)) return;
    const field = target as Field;
    const [chosen, find, changes] = [valueOf(field), finderOf(field), messages.changeCount()];
    const was = entered.get(field)?.value;
    // A plain click in a list that takes several choices drops the earlier ones.
    if (field.matches('select[multiple]') && was && !was.split(', ').every((label) => chosen.includes(label)))
      changed.push({ ...named(field), was, now: chosen });
    if (entered.size === 0) send({ kind: 'check' });
    entered.set(field, { find });
    if (!(field instanceof HTMLSelectElement)) return;
    checkLater('select', () => {
      const now = find();
      const hasReacted = messages.changeCount() > changes;
      return now && valueOf(now) !== chosen ? { resetTo: valueOf(now), hasReacted } : {};
    });
  });
  // What has been sent may rightly be gone from its field.
  const onSend = (): void => {
    noteChangedFields();
    entered.clear();
  };
  listen('submit', onSend);
  listen('keydown', ({ key }) => key === 'Enter' && onSend());
  listen('invalid', (_, [target]) => {
    const field = target as Field;
    // A script may test a field without a word to the user. The browser's own refusal puts the focus on it.
    const isRefused = (): boolean => focusedElement() === field && field.matches(':user-invalid');
    const reason = onOneLine(`${field.validationMessage} ${field.validity.patternMismatch ? field.title : ''}`);
    checkLater(`invalid ${checks.size}`, () => (isRefused() ? { invalid: { ...named(field), reason } } : {}));
  });
  // A message that a page shows as it leaves could not be asked for later.
  navigation.addEventListener('navigate', ({ destination }) => {
    if (!destination.sameDocument) for (const text of messages.take(true)) send({ kind: 'message', text });
  });

  const onScroll = (): unknown => (scrolledAt = Date.now());
  listen('scroll', onScroll);
  listen('wheel', (event, path) => {
    // Scroll events do not leave a shadow root.
    for (const node of path) node.shadowRoot?.addEventListener('scroll', onScroll, true);
    const wheelAt = Date.now();
    let isAnswered = path[0] instanceof HTMLCanvasElement;
    const styles = new MutationObserver(() => (isAnswered = true));
    styles.observe(document, { subtree: true, attributeFilter: ['style', 'class', 'transform'] });
    checkLater('wheel', () => {
      styles.disconnect();
      return isAnswered || event.defaultPrevented ? {} : { wheelAt };
    });
  });

  function readEffects(): Effects {
    const found = [...checks.values()].map((check) => check());
    checks.clear();
    noteChangedFields();
    if (entered.size > 0) send({ kind: 'check' });
    return Object.assign({ changed: changed.splice(0), messages: messages.take() }, ...found) as Effects;
  }

  return { readEffects, scrolledAt: () => scrolledAt };
}
