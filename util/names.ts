import { createHash } from 'node:crypto';
import { redact } from './secrets.ts';

function withSortedKeys(_key: string, value: unknown): unknown {
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Sixteen hex digits that name bytes, or a JSON value whatever the order of its keys. */
export function hashOf(value: unknown): string {
  const bytes = value instanceof Uint8Array ? value : JSON.stringify(value ?? null, withSortedKeys);
  return createHash('sha256').update(bytes).digest('hex').slice(0, 16);
}

/** `Local / Maps` becomes `local-maps`. */
export function slug(text: string): string {
  return text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '');
}

/** A short file name that is safe everywhere, and distinct for distinct texts. */
export function fileNameFor(text: string): string {
  const readable = slug(text.replace(/[^ -~]/g, ' ')).slice(0, 40);
  return readable && readable === text ? text : `${readable || 'x'}-${hashOf(text).slice(0, 8)}`;
}

/** Any text as one line of at most `length` characters, without control characters. */
export function oneLine(text: string, length: number): string {
  // Keys are removed first, so that shortening cannot leave half of one.
  const line = (text.length > length ? redact(text) : text).replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.length > length ? `${line.slice(0, length - 1).replace(/\p{Surrogate}$/u, '')}…` : line;
}

/** One word of a command that is printed for a person to paste into a shell. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
