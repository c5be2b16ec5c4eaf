import { setTimeout as sleep } from 'node:timers/promises';
import type { Tab } from '../session/tab.ts';

const COMPOSED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]`;
const RUNS = new RegExp(String.raw`(?<plain>[ -~\n]+)|(?<composed>${COMPOSED})|.`, 'gsu');
/** The key that a page sees while an input method is at work. */
const PROCESS_KEY = { key: 'Process', windowsVirtualKeyCode: 229 };

/**
 * Types with the events that a person's typing sends. Playwright presses only the keys of a US keyboard, and inserts
 * any other letter without a key, so suggestions that wait for one would never open.
 */
export async function pressKeysFor({ page, send }: Tab, words: string, delay?: number): Promise<void> {
  for (const { 0: text, groups } of words.matchAll(RUNS)) {
    if (groups?.plain || text === '\t' || text === '\r') {
      await page.keyboard.type(text, { delay });
      continue;
    }
    const key = groups?.composed ? PROCESS_KEY : { key: text };
    if (groups?.composed) {
      await send('Input.dispatchKeyEvent', { type: 'rawKeyDown', ...key });
      await send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length });
      await send('Input.insertText', { text });
    } else await send('Input.dispatchKeyEvent', { type: 'keyDown', text, ...key });
    await send('Input.dispatchKeyEvent', { type: 'keyUp', ...key });
    if (delay) await sleep(delay);
  }
}
