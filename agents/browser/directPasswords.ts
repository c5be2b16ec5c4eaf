import type { ElementHandle, Locator, Page } from '@playwright/test';
import type { Call } from './describeCall.ts';
import { insertPassword, isPasswordFocused } from './fields.ts';
import { kindOfField } from './page/element.ts';
import type { Rig } from './rig.ts';

type Options = { timeout?: number } | undefined;

const TYPING_METHODS = new Set(['fill', 'type', 'pressSequentially', 'insertText']);

/** Carries out an agent's own typing call if it would enter a password. Gives false if the call is any other. */
export async function typedPassword(rig: Rig, { target, method, args }: Call): Promise<boolean> {
  if (!TYPING_METHODS.has(method)) return false;
  const takesSelector = 'goto' in target;
  const [text, options] = (takesSelector ? args.slice(1) : args) as [string, Options];
  const field = takesSelector ? (target as Page).locator(String(args[0])).first() : target;
  if ('evaluate' in field) {
    const element = (
      'elementHandle' in field ? await (field as Locator).elementHandle(options) : field
    ) as ElementHandle<Element>;
    if ((await element.evaluate(kindOfField)) !== 'password') return false;
    rig.passwords.add(text);
    await (method === 'fill' ? element.fill('', options) : element.focus());
  } else if (!(await isPasswordFocused(rig))) return false;
  await insertPassword(rig, text);
  return true;
}
