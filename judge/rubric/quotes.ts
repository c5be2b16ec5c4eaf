import { visible } from '../parts/untrusted.ts';

/** Lower-case words with one space around each. Models do not copy spacing, case or punctuation faithfully. */
function spaced(text: string): string {
  const unspaced = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
  const word = new RegExp(String.raw`\d+(?:[.,:]\d+)*|[${unspaced}]|(?:(?![${unspaced}])[\p{L}\p{M}])+`, 'gu');
  return ` ${(visible(text).toLowerCase().match(word) ?? []).join(' ')} `;
}

/** Whether one of the texts has these whole words in this order. `12` does not match `120` or `12.50`. */
export function isQuoteOf(words: string, texts: string[]): boolean {
  const wanted = spaced(words);
  return wanted.trim() !== '' && texts.some((text) => spaced(text).includes(wanted));
}
