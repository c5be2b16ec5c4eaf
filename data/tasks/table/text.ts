import fs from 'node:fs';
import { codeOf, InputError, messageOf } from '../../../util/errors.ts';
import { displayPath } from '../../../util/files.ts';
import { decode, isWesternText, type DecodedText } from './encoding.ts';

const MEGABYTE = 2 ** 20;

/**
 * Reads a text file as an editor or spreadsheet saved it, with `\n` for every line break. `matters` picks the part of
 * each line that must be read correctly. If that part would be garbled, the file is refused.
 */
export function readDecodedText(file: string, maxMegabytes: number, matters = /.*/s): DecodedText {
  const bytes = readBytes(file, maxMegabytes);
  const { text: decoded, isGuess } = decode(bytes);
  if (decoded.includes('\0')) {
    const remedy =
      bytes.subarray(0, 2).toString() === 'PK' ? 'If it is a workbook, save it as CSV' : 'Save it as UTF-8';
    throw new InputError(`${displayPath(file)} is not a text file. ${remedy}.`);
  }
  const text = decoded
    .replace(/^\uFEFF+/, '')
    .replace(/\r+\n?/g, (breaks) => (breaks.endsWith('\n') ? '\n' : '\n'.repeat(breaks.length)));
  const garbled = isGuess ? text.split('\n').findIndex((line) => !isWesternText(matters.exec(line)?.[0] ?? '')) : -1;
  if (garbled < 0) return { text, isGuess };
  throw new InputError(
    `${displayPath(file)}, line ${garbled + 1}: the encoding is not UTF-8, and read as Windows-1252 the text would be ` +
      'garbled. Save the file as UTF-8 (in Excel, "CSV UTF-8").',
  );
}

/** For `.env`, whose comments may be in any encoding. */
export function readText(file: string, maxMegabytes: number): string {
  return readDecodedText(file, maxMegabytes, /^\s*(export\s+)?(EGO|PERSONA)2WEB_[^#]*/).text;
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
