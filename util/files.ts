import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { redact, redactFields } from './secrets.ts';
import { codeOf, InputError } from './errors.ts';

/** The version of every record that this package stores. */
export const FORMAT_VERSION = 1;
export const formatVersion = z.literal(FORMAT_VERSION);

/** Records are found and matched by these fields, so nothing is removed from them. No agent may write to one. */
const IDENTIFYING_FIELDS =
  /^(id|vid|tasks?|project|dataset|judges?|replacedPrompts|ending|screenshot|file|uri|at|hash|taskKey|\w+(Id|Hash|At))$/;

/** A record as it is written: without keys. */
export const storedForm = (record: unknown): unknown => redactFields(record, IDENTIFYING_FIELDS);

/** Readers see the old file or the whole new one, even after a kill or on a full disk. */
export function replaceFile(file: string, writeTo: (temporary: string) => void): void {
  const temporary = path.join(path.dirname(file), `.${randomUUID()}.tmp`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    writeTo(temporary);
    fs.renameSync(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** Keys are removed from text, and bytes are written as they are. */
export function writeAtomically(file: string, content: string | Uint8Array): void {
  replaceFile(file, (temporary) =>
    fs.writeFileSync(temporary, typeof content === 'string' ? redact(content) : content),
  );
}

/** For a user's own data, such as a dataset, of which no letter may change. */
export function writeJsonAsGiven(file: string, value: unknown): void {
  writeAtomically(file, Buffer.from(`${JSON.stringify(value, null, 2)}\n`));
}

export function writeRecord(file: string, record: unknown): void {
  writeJsonAsGiven(file, storedForm(record));
}

/** The line break comes first, so that a line torn by a crash cannot swallow the next one. */
const lineOf = (record: unknown): string => `\n${JSON.stringify(storedForm(record))}`;

export function appendRecord(file: string, record: unknown): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, lineOf(record));
}

/** Replaces all that `appendRecord` wrote. */
export function writeRecordLines(file: string, records: unknown[]): void {
  writeAtomically(file, Buffer.from(records.map(lineOf).join('')));
}

function readIfPresent(file: string): string | undefined {
  // A report asks for many files that are absent, and an error is slow to make.
  if (!fs.statSync(file, { throwIfNoEntry: false })) return undefined;
  try {
    return fs.readFileSync(file, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Incomplete JSON is treated as absent. Valid JSON of another shape may be somebody's data, so that is an error. */
export function parseRecord<T>(json: string, schema: z.ZodType<T>, file: string): T | undefined {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    return undefined;
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const stored = z.object({ formatVersion: z.number() }).safeParse(value).data?.formatVersion;
  if (stored !== undefined && stored > FORMAT_VERSION) {
    throw new InputError(`${file} has format version ${stored}. Upgrade playwright-ego2web to open it.`);
  }
  throw new InputError(`${file} is not a valid record. Restore it or move it away.\n${z.prettifyError(parsed.error)}`);
}

export function readRecord<T>(file: string, schema: z.ZodType<T>): T | undefined {
  return parseRecord(readIfPresent(file) ?? '', schema, file);
}

/** Reads what `appendRecord` wrote. */
export function readRecordLines<T>(file: string, schema: z.ZodType<T>): T[] {
  const lines = (readIfPresent(file) ?? '').split('\n').filter(Boolean);
  return lines.map((line) => parseRecord(line, schema, file)).filter((record) => record !== undefined);
}

export const isFolder = (file: string): boolean => fs.existsSync(file) && fs.statSync(file).isDirectory();

/** The sorted paths in a folder that may not exist, without hidden and temporary files. */
export function listFolder(dir: string): string[] {
  if (!fs.existsSync(dir)) return [];
  const names = fs.readdirSync(dir).filter((name) => !name.startsWith('.'));
  return names.sort().map((name) => path.join(dir, name));
}

/** A path as a person would type it from the current folder. */
export function displayPath(file: string): string {
  const relative = path.relative(process.cwd(), file) || '.';
  return relative.startsWith(path.join('..', '..')) ? path.resolve(file) : relative;
}
