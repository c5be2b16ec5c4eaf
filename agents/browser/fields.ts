import type { ElementHandle, Page } from '@playwright/test';
import type { Action } from './actions.ts';
import { answeringFrames } from './frames.ts';
import { kindOfField, optionsOf } from './page/element.ts';
import type { Rig } from './rig.ts';
import { listOptions } from './snapshot.ts';
import { elementFor, point } from './targets.ts';
import { quote } from './words.ts';

/** Suggestions and one-box-a-digit codes need real key presses. The start of a longer text is pasted. */
const MOST_KEY_PRESSES = 40;

export async function typeText(
  rig: Rig,
  { target, text, clear, submit }: Extract<Action, { type: 'type' }>,
): Promise<void> {
  const { page } = rig.tabs.current;
  const element = target && (await elementFor(page, target));
  const kind = await element?.evaluate(kindOfField);
  if (kind === 'password') rig.passwords.add(text);
  if (element && kind === 'select') return chooseOption(rig, element, text);

  if (element && kind === 'picker' && 'ref' in target) {
    await element.fill(text, { timeout: rig.patienceMs });
  } else {
    if (target && !('ref' in target)) await page.mouse.click(target.x, target.y);
    else if (kind === 'text' || kind === 'password') await element?.focus();
    else if (element) await point(rig, element, (options) => element.click({ ...options, noWaitAfter: true }));

    if (clear) for (const key of ['ControlOrMeta+A', 'Delete']) await page.keyboard.press(key);
    else if (kind === 'text' || kind === 'password') await page.keyboard.press('End');

    const isPassword = kind === 'password' || (await isPasswordFocused(rig));
    await (isPassword ? insertPassword(rig, text) : pressKeys(page, text));
  }
  if (submit) await page.keyboard.press('Enter');
}

async function pressKeys({ keyboard }: Page, text: string): Promise<void> {
  const characters = Array.from(text);
  const pasted = characters.splice(0, characters.length - MOST_KEY_PRESSES).join('');
  if (pasted) await keyboard.insertText(pasted);
  await keyboard.type(characters.join(''));
}

export async function isPasswordFocused({ tabs, witness, patienceMs }: Rig): Promise<boolean> {
  return witness.hasPasswordFocus(await answeringFrames(tabs.current.page, patienceMs / 2), patienceMs);
}

/** Playwright's typing calls show their text in its reports. A CDP command does not. */
export async function insertPassword({ tabs, passwords }: Rig, text: string): Promise<void> {
  const password = text.replace(/\n$/, '');
  if (password.length > 1) passwords.add(password);
  await tabs.current.send('Input.insertText', { text: password });
  if (password !== text) await tabs.current.page.keyboard.press('Enter');
}

/** Takes the option's label or value, or a part of the label that only one option has. */
export async function chooseOption(
  { patienceMs }: Rig,
  element: ElementHandle<Element>,
  wanted: string,
): Promise<void> {
  const options = await element.evaluate(optionsOf);
  if (!options) throw new Error('It is not a native select. Click it, then click the option.');
  const plain = (text: string): string => text.replace(/\s+/g, ' ').trim().toLowerCase();
  const partial = options.filter(({ label }) => plain(label).includes(plain(wanted)));
  const option =
    options.find(({ label }) => plain(label) === plain(wanted)) ??
    options.find(({ value }) => value === wanted) ??
    (partial.length === 1 ? partial[0] : undefined);
  if (!option) {
    const labels = options.map(({ label }) => label);
    throw new Error(`There is no option ${quote(wanted)}. The options are ${listOptions(labels, 60)}.`);
  }
  if (option.disabled) throw new Error(`The option ${quote(option.label)} is disabled.`);
  // Sites often hide the real select under a styled one.
  await element.selectOption({ index: options.indexOf(option) }, { timeout: patienceMs, force: true });
}
