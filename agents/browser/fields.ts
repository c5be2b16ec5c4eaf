import type { ElementHandle } from '@playwright/test';
import type { Action } from './actions.ts';
import { kindOfField, optionsOf } from './page/element.ts';
import type { Rig } from './rig.ts';
import { listOptions } from './snapshot.ts';
import { elementFor, onScreen, point } from './targets.ts';
import { quote } from './words.ts';

/** Suggestions and one-box-a-digit codes need real key presses. The start of a longer text is pasted. */
const MOST_KEY_PRESSES = 40;

export async function typeText(
  rig: Rig,
  { target, text, clear, submit }: Extract<Action, { type: 'type' }>,
): Promise<void> {
  const { tabs, passwords, witness, patienceMs } = rig;
  const { page, send } = tabs.current;
  const element = target && (await elementFor(page, target));
  const kind = await element?.evaluate(kindOfField);
  if (kind === 'password') passwords.add(text);
  if (element && kind === 'select') return chooseOption(rig, element, text);

  if (element && kind === 'picker' && 'ref' in target) {
    await element.fill(text, { timeout: patienceMs });
  } else {
    if (target && !('ref' in target)) await page.mouse.click(onScreen(page, target).x, target.y);
    else if (kind === 'text' || kind === 'password') await element?.focus();
    else if (element) await point(rig, element, (options) => element.click({ ...options, noWaitAfter: true }));

    if (clear) for (const key of ['ControlOrMeta+A', 'Delete']) await page.keyboard.press(key);
    else if (target && kind !== 'other') await page.keyboard.press('End');

    if (kind === 'password' || (kind !== 'text' && (await witness.hasPasswordFocus(page.frames(), patienceMs)))) {
      const password = text.replace(/\n$/, '');
      passwords.add(password);
      // Playwright's typing calls show their text in its reports. A CDP command does not.
      await send('Input.insertText', { text: password });
      if (password !== text) await page.keyboard.press('Enter');
    } else {
      const characters = Array.from(text);
      const pasted = characters.splice(0, characters.length - MOST_KEY_PRESSES).join('');
      if (pasted) await page.keyboard.insertText(pasted);
      await page.keyboard.type(characters.join(''));
    }
  }
  if (submit) await page.keyboard.press('Enter');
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
