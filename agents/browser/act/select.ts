import type { ElementHandle } from '@playwright/test';
import { listOptions } from '../observe/snapshot.ts';
import { optionsOf } from '../page/selects.ts';
import { quote } from '../record/words.ts';
import type { BrowserSession } from '../session/session.ts';
import { requireUncovered } from './pointer.ts';

/** Takes the option's label or value, or a part of the label that only one option has. */
export async function chooseOption(
  session: BrowserSession,
  element: ElementHandle<Element>,
  wanted: string,
): Promise<void> {
  const select = await element.evaluate(optionsOf);
  if (!select) throw new Error('It is not a native select. Click it, then click the option.');
  if (select.isDisabled) throw new Error('It is disabled.');
  const { options } = select;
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
  await requireUncovered(session, element);
  // Sites often hide the real select under a styled one.
  await element.selectOption({ index: options.indexOf(option) }, { timeout: session.pageTimeoutMs, force: true });
}
