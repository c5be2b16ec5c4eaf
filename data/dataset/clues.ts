import { InputError } from '../errors.ts';
import type { Span } from '../task.ts';

const CLOCK = String.raw`\d+(?::\d+){1,2}(?:\.\d+)?`;
const TO = String.raw`\s*(?:[-\u2010-\u2015\u2212~〜]+>?|→|to|until|through)\s*`;
const CLOCK_SPAN = new RegExp(
  `(?<![\\d:])(?:between\\s+(${CLOCK})\\s+and\\s+(${CLOCK})|(${CLOCK})(?:${TO}(${CLOCK}))?)`,
  'gi',
);
/** `1.05` could mean 1:05, so seconds take one decimal at most. */
const SECONDS_SPAN = new RegExp(String.raw`^(\d+(?:\.\d)?)\s*s?${TO}(\d+(?:\.\d)?)\s*s?$`, 'i');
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

/** The spans in text such as `01:05-01:10` or `the cup, 1:05 to 1:10 and at 00:02:00`. A lone time is a span too. */
export function parseSpans(written: string): Span[] {
  const text = written.normalize('NFKC').replace(/\s+/g, ' ').trim();
  const [, from, to] = SECONDS_SPAN.exec(text) ?? [];
  if (from && to) return [spanBetween(from, to)];
  const spans = [...text.matchAll(CLOCK_SPAN)].map((match) => {
    const [start = '', end = start] = match.slice(1).filter(Boolean);
    return spanBetween(start, end);
  });
  if (spans.length === 0) throw new InputError('holds no time');
  const rest = text.replace(CLOCK_SPAN, (span) => (new RegExp(TO, 'i').test(span) ? '|' : '@'));
  if (HALF_A_SPAN.test(rest)) throw new InputError('has only half of a span');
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
