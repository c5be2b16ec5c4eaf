import fs from 'node:fs';
import { codeOf, InputError, messageOf } from '../errors.ts';
import { displayPath } from '../files.ts';

const MEGABYTE = 2 ** 20;

/** Reads a text file in whichever encoding an editor or spreadsheet saved it, with `\n` for every line break. */
export function readText(file: string, maxMegabytes: number): string {
  const bytes = readBytes(file, maxMegabytes);
  const text = decode(bytes);
  if (text.includes('\0')) {
    const remedy =
      bytes.subarray(0, 2).toString() === 'PK' ? 'If it is a workbook, save it as CSV' : 'Save it as UTF-8';
    throw new InputError(`${displayPath(file)} is not a text file. ${remedy}.`);
  }
  return text
    .replace(/^\uFEFF+/, '')
    .replace(/\r+\n?/g, (breaks) => (breaks.endsWith('\n') ? '\n' : '\n'.repeat(breaks.length)));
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

function decode(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) {
    return new TextDecoder('utf-16le').decode(bytes);
  }
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) {
    return new TextDecoder('utf-16be').decode(bytes);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    // Without `stream`, some Node versions read this as Latin-1 and lose dashes and curly quotes.
    return new TextDecoder('windows-1252').decode(bytes, { stream: true });
  }
}

/** A value from a user's file as a message shows it: short, and with nothing that a terminal would act on. */
export function quoted(value: unknown): string {
  const json = (JSON.stringify(value) ?? 'nothing').replace(/\p{Cc}/gu, '?');
  return json.length > 80 ? `${json.slice(0, 79)}…` : json;
}
