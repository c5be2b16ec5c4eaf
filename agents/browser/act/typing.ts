import type { ElementHandle, Frame, Page } from '@playwright/test';
import type { Action, Target } from '../actions.ts';
import { ifAnswered, ignore } from '../../../util/timeouts.ts';
import type { FieldFacts } from '../page/element.ts';
import type { TypingState } from '../page/typing.ts';
import { answeringFrames } from '../session/frames.ts';
import type { BrowserSession } from '../session/session.ts';
import { settle } from '../session/settle.ts';
import { requirePickerValue } from './pickers.ts';
import { clickOn, requireUncovered } from './pointer.ts';
import { pressKeysFor } from './keyboard.ts';
import { elementFor } from './target.ts';
import { TypedText } from './typedText.ts';
import { listOptions } from '../observe/snapshot.ts';
import { elementInPage, inPage } from '../session/pageScript.ts';
import { quote } from '../record/words.ts';

/** Suggestions and one-box-a-digit codes need real key presses. The start of a longer text is pasted. */
const MOST_KEY_PRESSES = 40;
/** A box for at most this many characters gets time to hand the focus on to the next. */
const SMALL_BOX = { length: 4, delayMs: 40 };

interface Receiver {
  element: ElementHandle<Element>;
  field: FieldFacts;
}

export async function typeText(session: BrowserSession, action: Extract<Action, { type: 'type' }>): Promise<void> {
  const { page } = session.tabs.current;
  const { element, field } = await receiverOf(session, action);
  if (field.kind === 'select') return chooseOption(session, element, action.text);
  // In a field of one line, a line break is the Enter key.
  const written = field.type ? action.text.replace(/\n$/, '') : action.text;
  const submits = action.submit || written !== action.text;
  // Digits may also be typed into the part of a date that has the focus.
  const isKeyed =
    /^\d+$/.test(written) && /^(date|time)/.test(field.type) && !(action.target && 'ref' in action.target);
  const isFilled = field.kind === 'picker' && !isKeyed;
  const text = isFilled ? await requirePickerValue(element, field, written) : written;

  await inPage(element, 'watchTyping', { takesFocus: action.target !== undefined });
  const typing = new TypedText(session, element, { text, replaces: Boolean(action.clear) || isFilled });
  let state: TypingState | undefined;
  try {
    if (isFilled) await element.fill(text, { timeout: session.pageTimeoutMs, force: true });
    else await enter(session, typing, text, action.clear);
    if (submits) await submit(session, page, typing);
  } finally {
    state = await typing.read({ isLast: true });
  }
  if (submits && state?.wasInterrupted) throw new Error('The page moved the focus away, so Enter was not pressed.');
  if (!submits) typing.checkLater(state);
}

/** The element that will get the keys. Throws if it does not take text. */
async function receiverOf(
  session: BrowserSession,
  { target, text }: { target?: Target; text: string },
): Promise<Receiver> {
  const { page } = session.tabs.current;
  if (!target) return requireWritable(await focusedIn(page.mainFrame()), 'What has the focus');
  const element = await elementFor(session, target, true);
  const field = await inPage(element, 'describeField');
  if (field.isPassword) session.passwords.add(text);
  if (field.kind === 'select') return { element, field };
  if (field.kind === 'disabled' || (field.kind === 'button' && 'ref' in target))
    requireWritable({ element, field }, 'It');
  if ('ref' in target && (field.kind === 'text' || field.kind === 'picker')) {
    await requireUncovered(session, element);
    return { element, field };
  }

  // A click may unlock a field, or open one.
  const hadFocus = await focusedIn(page.mainFrame());
  await ('ref' in target ? clickOn(session, target) : page.mouse.click(target.x, target.y));
  if (field.kind === 'text' || field.kind === 'picker') return { element, field };
  await settle(session);
  const receiver = await focusedIn(session.tabs.current.page.mainFrame());
  const isElsewhere = await receiver.element
    .evaluate(
      (now, [earlier, clicked]) => now === earlier && !clicked!.parentElement?.contains(now),
      [hadFocus.element, element],
    )
    .catch(() => false);
  if (isElsewhere || receiver.field.kind === 'page' || (receiver.field.kind !== 'text' && field.kind === 'read-only')) {
    const what = field.kind === 'read-only' ? 'It is read-only' : 'It is not a field';
    throw new Error(`${what}, so nothing was typed. It was clicked: see whether that opened something to choose from.`);
  }
  return requireWritable(receiver, 'It was clicked, but what then had the focus');
}

function requireWritable(receiver: Receiver, subject: string): Receiver {
  const { kind } = receiver.field;
  if (kind === 'disabled' || kind === 'read-only') throw new Error(`${subject} is ${kind}, so nothing was typed.`);
  if (kind === 'button' || kind === 'opener') throw new Error(`${subject} is not a field, so nothing was typed.`);
  return receiver;
}

export async function focusedIn(frame: Frame): Promise<Receiver> {
  const element = await elementInPage(frame, 'focusedElement');
  const field = await inPage(element, 'describeField');
  const inner = field.kind === 'frame' && (await element.contentFrame());
  return inner ? focusedIn(inner) : { element, field };
}

async function enter(session: BrowserSession, typing: TypedText, text: string, clear?: boolean): Promise<void> {
  const { page } = session.tabs.current;
  const [start, isPassword] = await Promise.all([typing.read({ isLast: false }), isPasswordFocused(session)]);
  if (!start?.hasFocus) throw new Error('The page keeps the focus away from it, so nothing was typed.');
  if (clear && start.value !== '') for (const key of ['ControlOrMeta+A', 'Delete']) await page.keyboard.press(key);
  if (isPassword) return insertPassword(session, text);

  const characters = Array.from(text);
  const pasted = characters.splice(0, characters.length - MOST_KEY_PRESSES).join('');
  if (pasted) await page.keyboard.insertText(pasted);
  const delay = start.maxLength > 0 && start.maxLength <= SMALL_BOX.length ? SMALL_BOX.delayMs : undefined;
  const words = characters.join('').split(/(?=\s)/);
  for (const [index, word] of words.entries()) {
    // The guard cannot see into another frame or a new page, where a space would press a button.
    const state = index > 0 ? await typing.read({ isLast: false }) : start;
    if (!state) throw new Error('The page changed during the typing, so the rest of the text was not typed.');
    if (!state.hasFocus) return;
    await pressKeysFor(session.tabs.current, word, delay);
  }
}

/** Presses Enter only if the field holds the intended text. */
async function submit(session: BrowserSession, page: Page, typing: TypedText): Promise<void> {
  let state = await typing.read({ isLast: false });
  if (state && typing.errorIn(state)) {
    await inPage(page.mainFrame(), 'waitForIdle', session.pageTimeoutMs).catch(ignore);
    state = await typing.read({ isLast: false });
  }
  const error = typing.report(state);
  if (error) throw new Error(`${error} Enter was not pressed.`);
  if (!state) return session.notices.add('Enter was not pressed.');
  if (!state.hasFocus)
    throw new Error('The text went in, but the page moved the focus away, so Enter was not pressed.');
  await page.keyboard.press('Enter');
}

export async function isPasswordFocused({ tabs, pageTimeoutMs }: BrowserSession): Promise<boolean> {
  const frames = await answeringFrames(tabs.current.page, pageTimeoutMs / 2);
  const answers = frames.map((frame) => ifAnswered(pageTimeoutMs, inPage(frame, 'hasPasswordFocus')));
  return (await Promise.all(answers)).includes(true);
}

/** Playwright's typing calls show their text in its reports. A CDP command does not. */
export async function insertPassword({ tabs, passwords }: BrowserSession, password: string): Promise<void> {
  if (password.length > 1) passwords.add(password);
  await tabs.current.send('Input.insertText', { text: password });
}

/** Takes the option's label or value, or a part of the label that only one option has. */
export async function chooseOption(
  session: BrowserSession,
  element: ElementHandle<Element>,
  wanted: string,
): Promise<void> {
  const select = await inPage(element, 'optionsOf');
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
  const chosen = options.flatMap((each, index) => (each === option || each.staysChosen ? { index } : []));
  await element.selectOption(chosen, { timeout: session.pageTimeoutMs, force: true });
}
