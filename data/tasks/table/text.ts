import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { codeOf, InputError, messageOf } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';

const MEGABYTE = 2 ** 20;

const ACCENTED = '[À-ÖØ-öø-ÿŠŒŽšœžŸ]';
const LETTER = `(?:[A-Za-z]|${ACCENTED})`;
const SYMBOL = '[¢£¥§¬±²³µ¶¹¼½¾÷†‡‰‚°ªº]';

/** Patterns that are rare in Western European text, but common when another encoding is read as Windows-1252. */
const NOT_WESTERN = new RegExp(
  [
    // Unused codes, and accents without a letter.
    '[\\x80-\\x9fƒˆ˜¤¨¯¸]',
    // Words made of accented letters. Icelandic has short ones that start with a thorn.
    `${ACCENTED}{4}|(?<!${LETTER}|:)(?![þÞ])${ACCENTED}{2,3}(?!${LETTER})`,
    // A capital or a symbol in the middle of a word.
    `[a-zß-öø-ÿ][À-ÖØ-ÞŠŒŽŸ]|${ACCENTED}${SYMBOL}|${SYMBOL}${ACCENTED}|${LETTER}[³¹¾¿¡‚„‡¢£]+${LETTER}`,
    // Part of the file is UTF-8.
    'Ã[¡-¿]|Â[\\xa0-¿]|â€',
  ].join('|'),
);

function encodingOf(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}

/**
 * Reads a text file as an editor or spreadsheet saved it, with `\n` for every line break. `matters` picks the part of
 * each line that must be read correctly. If that part would be garbled, the file is refused. `isGuess` says that it was
 * read as Windows-1252, which accepts any bytes.
 */
export function readText(file: string, maxMegabytes: number, matters = /.*/s): { text: string; isGuess: boolean } {
  const bytes = readBytes(file, maxMegabytes);
  const decoder = new TextDecoder(encodingOf(bytes));
  const isGuess = decoder.encoding === 'windows-1252';
  // Without `stream`, some Node versions read Windows-1252 as Latin-1 and lose dashes and curly quotes.
  const decoded = decoder.decode(bytes, { stream: isGuess });
  if (decoded.includes('\0')) {
    const remedy =
      bytes.subarray(0, 2).toString() === 'PK' ? 'If it is a workbook, save it as CSV' : 'Save it as UTF-8';
    throw new InputError(`${displayPath(file)} is not a text file. ${remedy}.`);
  }
  const text = decoded
    .replace(/^\uFEFF+/, '')
    .replace(/\r+\n?/g, (breaks) => (breaks.endsWith('\n') ? '\n' : '\n'.repeat(breaks.length)));
  const garbled = isGuess ? text.split('\n').findIndex((line) => NOT_WESTERN.test(matters.exec(line)?.[0] ?? '')) : -1;
  if (garbled < 0) return { text, isGuess };
  throw new InputError(
    `${displayPath(file)}, line ${garbled + 1}: the encoding is not UTF-8, and read as Windows-1252 the text would be ` +
      'garbled. Save the file as UTF-8 (in Excel, "CSV UTF-8").',
  );
}

function readBytes(file: string, maxMegabytes: number): Buffer {
  const name = displayPath(file);
  try {
    const stats = fs.statSync(file);
    if (stats.isDirectory()) throw new InputError(`${name} is a folder. Name a file in it.`);
    if (stats.size <= maxMegabytes * MEGABYTE) return fs.readFileSync(file);
    const megabytes = Math.ceil(stats.size / MEGABYTE);
    throw new InputError(`${name} is ${megabytes} MB, and the limit is ${maxMegabytes} MB. Is it the right file?`);
  } catch (error) {
    if (error instanceof InputError) throw error;
    const problem = codeOf(error) === 'ENOENT' ? 'does not exist' : `cannot be read (${messageOf(error)})`;
    throw new InputError(`${name} ${problem}. Check the path.`);
  }
}

/** A value from a user's file as a message shows it: short, and with nothing that a terminal would act on. */
export function quoted(value: unknown): string {
  const json = (JSON.stringify(value) ?? 'nothing').replace(/\p{Cc}/gu, '?');
  return json.length > 80 ? `${json.slice(0, 79)}…` : json;
}
