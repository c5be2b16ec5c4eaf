import type { ElementHandle } from '@playwright/test';
import { describeField } from '../page/element.ts';
import { type TypingState, watchTyping } from '../page/typing.ts';
import { isInputDevice, isLocator, isPageOrFrame } from '../playwrightInternals.ts';
import type { PlaywrightCall } from '../record/describeCall.ts';
import type { BrowserSession } from '../session/session.ts';
import { TypedText } from './typedText.ts';
import { focusedIn, insertPassword, isPasswordFocused } from './typing.ts';

type TimeoutOption = { timeout?: number } | undefined;

export const TYPING_METHODS = new Set(['fill', 'clear', 'type', 'pressSequentially', 'insertText', 'press']);

/** Runs an agent's own typing call. Its keys reach only the field that it names, and a password stays out of reports. */
export async function typeChecked(
  session: BrowserSession,
  { target, method, args }: PlaywrightCall,
  run: () => unknown,
): Promise<unknown> {
  const { page } = session.tabs.current;
  const takesSelector = isPageOrFrame(target);
  const rest = takesSelector ? args.slice(1) : args;
  const [given, options] = (method === 'clear' ? ['', ...rest] : rest) as [string, TimeoutOption];
  const replaces = method === 'fill' || method === 'clear';
  const named = takesSelector ? target.locator(String(args[0])).first() : target;
  const isKeyboard = isInputDevice(named);
  if (isKeyboard && method === 'press') return run();
  const element = isKeyboard
    ? (await focusedIn(page.mainFrame())).element
    : ((isLocator(named) ? await named.elementHandle(options) : named) as ElementHandle<Element>);
  const field = isKeyboard ? undefined : await element.evaluate(describeField);
  // A key that is pressed on anything but a field, such as the body, is meant for whatever has the focus.
  if (method === 'press' && field?.kind !== 'text') return run();
  const isPassword = method !== 'press' && (field ? field.isPassword : await isPasswordFocused(session));
  const text = given.replace(/\n$/, '');
  if (isPassword && !isKeyboard) session.passwords.add(text);

  const watcher = await element.evaluateHandle(watchTyping, { takesFocus: false });
  const typing = new TypedText(session, watcher, { text, replaces });
  typing.isPassword = isPassword;
  let state: TypingState | undefined;
  try {
    if (isPassword) {
      if (!isKeyboard) await (replaces ? element.fill('', options) : element.focus());
      await insertPassword(session, text);
      if (text !== given) await page.keyboard.press('Enter');
    } else await run();
  } finally {
    state = await typing.read({ isLast: true });
  }
  if (state?.wasInterrupted) throw new Error(typing.errorIn(state));
  // Text that was sent with Enter may rightly be gone from its field.
  if (method !== 'press' && (text === given || replaces)) typing.checkLater(state);
  return undefined;
}
