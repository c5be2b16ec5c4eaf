import { existsSync } from 'node:fs';
import { unescape as percentDecoded } from 'node:querystring';

const REDACTED = '[redacted]';

const SECRET_NAME = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_|$)/i;
const PASSWORD_IN_URL = /^\w+:\/\/([^/:@]*):([^/]+)@/;
/** Shorter values, such as `1` or `none`, are switches and placeholders, and would match ordinary text. */
const SHORTEST_SECRET = 8;
const ORDINARY_WORD = /^([A-Z]?[a-z]{1,12}|[A-Z]{1,12})$/;
/** Only `KEY` makes such a name suspect, and caches, tables and sort orders have keys too. */
const MAY_BE_AN_ID = /^(?!.*(API|ACCESS|PRIVATE|LICEN[CS]E|TOKEN|SECRET|PASS|CREDENTIAL|2WEB_))/i;
const DATE_OR_VERSION =
  /\b((19|20)\d\d([-/.]?)[01]\d\3[0-3]\d([T ][\d:.+-]+Z?)?|(19|20)\d\d|\d\d?([-/.])\d\d?\6\d{4}|v?\d{1,4}(\.\d{1,4}){1,3}|v?\d\d?)\b/g;
/** Random letters soon have a run of consonants that no word has. */
const WORD = /^(?!.*[b-df-hj-np-tv-xz]{5})(\p{Lu}?\p{Ll}{1,20}(\p{Lu}\p{Ll}{1,12})?|\p{Lu}{1,20})$/u;
/** A key as a provider issues it: one token, with a long run of letters and digits. */
const GENERATED = /^(?=.*\d)(?=.*[a-z\d]{12})[\w+/=.-]{20,}$/i;
/** This much of a generated key is removed too, so it does not matter who shortened the text around it. */
const SHORTEST_PIECE = 12;

let known: { source: string; pattern?: RegExp } = { source: '' };

const escaped = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

/** A pattern for a character as itself, in a URL, in a URL inside a URL, and in JSON. */
export function spellingsOf(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const encoded = Buffer.from(character).toString('hex').replace(/../g, '%$&').toUpperCase();
  const inUrls = [encoded, encoded.toLowerCase(), ...(character === ' ' ? ['+'] : [])];
  const units = character.split('').map((unit) => unit.charCodeAt(0).toString(16).padStart(4, '0'));
  const inJson = [
    JSON.stringify(character).slice(1, -1),
    units.map((unit) => `\\u${unit}`).join(''),
    units.map((unit) => `\\u${unit.toUpperCase()}`).join(''),
    ...(character === '/' ? ['\\/'] : []),
  ];
  return `(?:${[...new Set([...inUrls.map(encodeURIComponent), ...inUrls, ...inJson, character])].map(escaped).join('|')})`;
}

/** A date, a version or a word or two also stand in pages and answers. Removing them would change the evidence. */
function isOrdinary(name: string, value: string): boolean {
  if (/PASS/i.test(name)) return false;
  const parts = value.replaceAll('_', ' ');
  const words = parts.replace(DATE_OR_VERSION, ' ').match(/[^\s.,:/+-]+/g) ?? [];
  if (!MAY_BE_AN_ID.test(name)) return words.length === 0;
  return words.length <= 2 && words.every((word) => WORD.test(word) && !SECRET_NAME.test(word));
}

function secretsOf(name: string, value = ''): string[] {
  if (SECRET_NAME.test(name)) return isOrdinary(name, value) ? [] : [value.trim()];
  const [, user = '', password = ''] = PASSWORD_IN_URL.exec(value) ?? [];
  // A short or plain password is found by the address around it.
  return password ? [`//${user}:${password}@`, password, percentDecoded(password)] : [];
}

function piecesOf(secret: string): string {
  const starts = Array.from({ length: secret.length - SHORTEST_PIECE + 1 }, (_, start) => start);
  const piece = starts.map((start) => escaped(secret.slice(start, start + SHORTEST_PIECE))).join('|');
  return `(?:(?=${piece}).)+.{${SHORTEST_PIECE - 1}}`;
}

function patternOf(values: string[], folders: string): RegExp | undefined {
  // A path is no secret, and the command that resumes a run must name its folders.
  const secrets = values
    .filter((value) => !ORDINARY_WORD.test(value) && !folders.includes(value) && !existsSync(value))
    .sort((a, b) => b.length - a.length);
  const whole = secrets.map((secret) =>
    secret.startsWith('//') && secret.endsWith('@')
      ? `(?<=//)${escaped(secret.slice(2, -1))}(?=@)`
      : Array.from(secret, spellingsOf).join(''),
  );
  const pieces = secrets.filter((secret) => GENERATED.test(secret)).map(piecesOf);
  // A browser writes a host name in small letters.
  return secrets.length > 0 ? new RegExp([...whole, ...pieces].join('|'), 'gi') : undefined;
}

/** Gives `redact` for many texts, having read the environment once. */
export function redactor(): (text: string) => string {
  const { env } = process;
  const values = Object.entries(env)
    .flatMap(([name, value]) => secretsOf(name, value))
    .filter((value) => value.length >= SHORTEST_SECRET);
  const folders = [process.cwd(), env.EGO2WEB_RUN, env.EGO2WEB_DATA, env.PERSONA2WEB_DATA].join('\0');
  const source = [folders, ...values].join('\0');
  if (source !== known.source) known = { source, pattern: patternOf(values, folders) };
  const { pattern } = known;
  return (text) => (pattern ? text.replace(pattern, REDACTED) : text);
}

/** Removes the value of every key-like environment variable. Files and output go through it as they are written. */
export function redact(text: string): string {
  return redactor()(text);
}

/** A copy of a JSON value without keys in its texts. Fields whose name matches `kept` stay whole. */
export function redactFields(value: unknown, kept: RegExp, clean: (text: string) => string = redactor()): unknown {
  if (typeof value === 'string') return clean(value);
  if (Array.isArray(value)) return value.map((item) => redactFields(item, kept, clean));
  if (value === null || typeof value !== 'object' || 'toJSON' in value) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, field]) => [name, kept.test(name) ? field : redactFields(field, kept, clean)]),
  );
}

/** Whether `stored` is `text`, as it was written under whichever keys were set then. */
export function isStoredFormOf(stored: string | undefined, text: string | undefined): boolean {
  if (stored === text || stored === undefined || text === undefined) return stored === text;
  return new RegExp(`^${stored.split(REDACTED).map(escaped).join('.+')}$`, 's').test(text);
}

/** Removes keys from all that this process prints. */
export function redactTerminal(withoutKeys: (text: string) => string = redact): void {
  for (const stream of [process.stdout, process.stderr]) {
    const write = stream.write.bind(stream) as (chunk: unknown, ...rest: unknown[]) => boolean;
    stream.write = (chunk: unknown, ...rest: unknown[]): boolean => {
      const text = String(chunk);
      const clean = withoutKeys(text);
      return write(clean === text ? chunk : clean, ...rest);
    };
  }
}
