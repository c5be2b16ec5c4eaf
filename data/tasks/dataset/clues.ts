import { InputError } from '../../../util/errors.ts';
import type { Span } from '../task.ts';

const CLOCK = String.raw`\d+(?::\d+){1,2}(?:\.\d+)?`;
const TO = String.raw`\s*(?:[-\u2010-\u2015\u2212~〜]+>?|→|to|until|through)\s*`;
const CLOCK_SPAN = new RegExp(
  `(?<![\\d:])(?:between\\s+(${CLOCK})\\s+and\\s+(${CLOCK})|(${CLOCK})(?:s?${TO}(${CLOCK}))?)`,
  'gi',
);
const UNIT = String.raw`\s*(?:s|secs?|seconds?)`;
/** `1.05` could mean 1:05, so seconds take one decimal at most. */
const SECONDS_SPAN = new RegExp(String.raw`^(\d+(?:\.\d)?)(?:${UNIT})?${TO}(\d+(?:\.\d)?)(?:${UNIT})?\.?$`, 'i');
/** One item of a list, which may be written as prose or as Python prints it. */
const ITEM = /(?:[^,;|&+/\n、[\]'"]|(?<=\d)\/(?=\d))+/g;
const RANGE = String.raw`(?<![\d.])\d[\d.]*(?:${UNIT})?${TO}\d[\d.]*`;
/** An item that holds a time in some other form. `@` stands for a span that was read. */
const UNREAD_TIME = new RegExp(
  [
    String.raw`^\d[\d.]*-?$|^[^@]*\b(?:(?<!for )\d{1,3}(?:\.\d+)?${UNIT}|\d+\s*m(?:in)?\s*\d+s?|(?:at|from) \d[\d.]*$)\b[^@]*$`,
    String.raw`${RANGE}${UNIT}\b|(?:^|@)[\s(]*${RANGE}(?![\d.]|\s*\p{L})|\b(?:at|from) ${RANGE}`,
  ].join('|'),
  'iu',
);
const HALF_A_SPAN = new RegExp(`@${TO}(\\d|$)|\\d${TO}@|@:`, 'i');

function secondsOf(clock: string): number {
  const parts = clock.split(':');
  if (parts.slice(1).some((part) => !/^[0-5]\d(\.|$)/.test(part))) throw new InputError(`has no such time as ${clock}`);
  return parts.reduce((seconds, part) => seconds * 60 + Number(part), 0);
}

function spanBetween(from: string, to: string): Span {
  const span = { start: secondsOf(from), end: secondsOf(to) };
  if (span.end < span.start) throw new InputError(`ends at ${to}, before it starts at ${from}`);
  return span;
}

/**
 * Finds the spans in text such as `01:05-01:10` or `the cup, 1:05 to 1:10 and at 00:02:00`. A single time is a span
 * too. `doubtful` is a range that was not read as a time, but may be one: `size 8-10` is not, but `lid 65-70` is.
 */
export function readSpans(written: string): { spans: Span[]; doubtful?: string } {
  // Every worker reads every row, and the official form needs none of the searches below.
  const [, plainStart, plainEnd] = /^(\d+:\d\d)-(\d+:\d\d)$/.exec(written) ?? [];
  if (plainStart && plainEnd) return { spans: [spanBetween(plainStart, plainEnd)] };
  const text = written.normalize('NFKC').replace(/\s+/g, (space) => (space.includes('\n') ? '\n' : ' '));
  const found = [...text.matchAll(CLOCK_SPAN)].map((match) => {
    const [start = '', end = start] = match.slice(1).filter(Boolean);
    return { index: match.index, span: spanBetween(start, end) };
  });
  const rest = text.trim().replace(CLOCK_SPAN, (span) => (new RegExp(TO, 'i').test(span) ? '|' : '@'));
  if (HALF_A_SPAN.test(rest)) throw new InputError('has only half of a span');
  // Padding keeps each item's place in the text.
  const marked = text.replace(CLOCK_SPAN, (span) => '@'.padEnd(span.length));
  const items = [...marked.replace(/\b(and|then)\b/gi, (word) => ','.padEnd(word.length)).matchAll(ITEM)];
  const unread = items.flatMap(({ 0: item, index }) => {
    const [, from, to] = SECONDS_SPAN.exec(item.trim()) ?? [];
    if (from && to) found.push({ index, span: spanBetween(from, to) });
    return from ? [] : item.trim();
  });
  if (found.length === 0) throw new InputError('holds no time');
  if (unread.some((item) => UNREAD_TIME.test(item))) throw new InputError('has a number that may be another time');
  const spans = found.sort((a, b) => a.index - b.index).map(({ span }) => span);
  return { spans, doubtful: new RegExp(RANGE, 'i').exec(unread.join())?.[0] };
}

/** Reads a field that should hold only spans, so a range that may or may not be a time is an error. */
export function parseSpans(written: string): Span[] {
  const { spans, doubtful } = readSpans(written);
  if (doubtful) throw new InputError(`has ${doubtful}, which may be another time`);
  return spans;
}

/** 65 becomes `01:05`, and 65.5 `01:05.5`. */
export function formatTime(seconds: number): string {
  const tenths = Math.round(seconds * 10);
  const pad = (value: number): string => String(Math.floor(value)).padStart(2, '0');
  return `${pad(tenths / 600)}:${pad((tenths % 600) / 10)}${tenths % 10 ? `.${tenths % 10}` : ''}`;
}

/** As the official file writes it: `01:05-01:10`. */
export function formatSpan({ start, end }: Span): string {
  return `${formatTime(start)}-${formatTime(end)}`;
}
