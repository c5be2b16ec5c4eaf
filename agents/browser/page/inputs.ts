import { CAPTCHA_FRAME, CAPTCHA_SELECTOR } from '../guards/captchas.ts';
import { CARD_FIELD, PRODUCT_LINK, PURCHASE_LABEL } from '../guards/purchases.ts';
import { focusedElement, listen } from './dom.ts';
import { identifyElement } from './identify.ts';

interface InputWatcher {
  /** While the whole page is a CAPTCHA, only its links can be used. */
  markChallenge(isOn: boolean): void;
  /** The values of all password fields, by field. */
  passwords(): [field: string, value: string][];
  hasPasswordFocus(): boolean;
}

/** Reports input, and stops any that would pay or work on a CAPTCHA. */
export function watchInputs(allowPurchases: boolean, send: (message: object) => void): InputWatcher {
  let isChallenge = false;
  const REPORTED: Record<string, 'click' | 'type' | 'key'> = { pointerdown: 'click', input: 'type', keydown: 'key' };
  const PRESSES = [
    'pointerdown',
    'mousedown',
    'touchstart',
    'pointerup',
    'mouseup',
    'touchend',
    'click',
    'dblclick',
  ] as const;
  const fieldIds = new WeakMap<Element, string>();

  /** A field stays a password field after "show password" has changed its type. */
  function isPassword(node: unknown): node is HTMLInputElement {
    if (!(node instanceof HTMLInputElement)) return false;
    if (!fieldIds.has(node) && (node.type === 'password' || node.autocomplete.endsWith('-password'))) {
      fieldIds.set(node, String(Math.random()));
    }
    return fieldIds.has(node);
  }

  function isCaptcha(path: EventTarget[], role: string): boolean {
    if (CAPTCHA_FRAME.test(location.href)) return true;
    if (role === 'link') return false;
    return isChallenge || path.some((node) => node instanceof Element && node.matches(CAPTCHA_SELECTOR));
  }

  function isPurchase(event: Event, { role, name, control }: ReturnType<typeof identifyElement>): boolean {
    if (event.type === 'beforeinput') {
      return control instanceof HTMLInputElement && CARD_FIELD.test(`${control.autocomplete} ${control.name} ${name}`);
    }
    if (event instanceof KeyboardEvent && !['Enter', ' '].includes(event.key)) return false;
    if (!['button', 'link', 'generic', 'img', 'menuitem'].includes(role) || name.length > 80) return false;
    const isPlainLink =
      control instanceof HTMLAnchorElement && /^(?!#|javascript:)./.test(control.getAttribute('href') ?? '');
    return PURCHASE_LABEL.test(name) && !(isPlainLink && PRODUCT_LINK.test(name));
  }

  function onInput(event: Event): void {
    const submitter =
      event instanceof SubmitEvent &&
      (event.submitter ?? (event.target as Element).querySelector('[type=submit], button:not([type])'));
    const path = submitter ? [submitter] : event.composedPath();
    const [target] = path;
    const identity = identifyElement(path);
    const seen = { role: identity.role, name: identity.name, isPassword: isPassword(target) };
    // A check that clears by itself does so with events of its own making, which must get through.
    const refused =
      event.isTrusted && event.type !== 'submit' && isCaptcha(path, identity.role)
        ? 'captcha'
        : !allowPurchases && isPurchase(event, identity) && 'purchase';
    if (refused) {
      event.preventDefault();
      event.stopImmediatePropagation();
      return send({ kind: refused, ...seen });
    }
    if (event.type === 'input' && isPassword(target))
      send({ kind: 'password', field: fieldIds.get(target)!, value: target.value });
    const kind = REPORTED[event.type];
    if (kind === 'type' && target instanceof HTMLSelectElement) send({ kind: 'select', ...seen });
    else if (kind === 'type' && /^(checkbox|radio)$/.test(seen.role)) return;
    else if (kind) send({ kind, ...seen });
    // `element.click()` comes without a press.
    else if (event.type === 'click' && !event.isTrusted) send({ kind: 'click', ...seen });
  }

  function passwordFields(root: Document | ShadowRoot): HTMLInputElement[] {
    const all = [...root.querySelectorAll('*')];
    return [
      ...all.filter(isPassword),
      ...all.flatMap(({ shadowRoot }) => (shadowRoot ? passwordFields(shadowRoot) : [])),
    ];
  }

  for (const type of [...PRESSES, 'keydown', 'beforeinput', 'input', 'submit'] as const) listen(type, onInput, {});
  return {
    markChallenge: (isOn) => void (isChallenge = isOn),
    passwords: () => passwordFields(document).map((field) => [fieldIds.get(field)!, field.value]),
    hasPasswordFocus: () => isPassword(focusedElement()),
  };
}
