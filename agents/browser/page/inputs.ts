import { CAPTCHA_FRAME, CAPTCHA_SELECTOR } from '../guards/captchas.ts';
import { CARD_FIELD, PRODUCT_LINK, PURCHASE_LABEL } from '../guards/purchases.ts';
import { listen, PRESS_EVENTS } from './dom.ts';
import { identifyElement } from './identify.ts';
import { isPassword, passwordIn } from './passwords.ts';

let isChallenge = false;

/** While the whole page is a CAPTCHA, only its links can be used. */
export const markChallenge = (isOn: boolean): void => void (isChallenge = isOn);

/** Reports input, and stops any that would pay or work on a CAPTCHA. */
export function watchInputs(allowPurchases: boolean, send: (message: object) => void): void {
  const REPORTED: Record<string, 'click' | 'type' | 'key'> = { pointerdown: 'click', input: 'type', keydown: 'key' };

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
    if (event.type === 'input' && seen.isPassword) send({ kind: 'password', ...passwordIn(target as Element) });
    const kind = REPORTED[event.type];
    if (kind === 'type' && target instanceof HTMLSelectElement) send({ kind: 'select', ...seen });
    else if (kind === 'type' && /^(checkbox|radio)$/.test(seen.role)) return;
    else if (kind) send({ kind, ...seen });
    // `element.click()` comes without a press.
    else if (event.type === 'click' && !event.isTrusted) send({ kind: 'click', ...seen });
  }

  for (const type of [...PRESS_EVENTS, 'keydown', 'beforeinput', 'input', 'submit'] as const) listen(type, onInput, {});
}
