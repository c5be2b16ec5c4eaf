import type { Span } from '../tasks/task.ts';

const SHORTEST_SPAN_SECONDS = 1;

/** Fits spans into the video: sorted, merged, and at least a second long. An empty list means the whole video. */
export function fitSpans(spans: Span[], seconds: number): Span[] {
  if (spans.length === 0) return [{ start: 0, end: seconds }];
  const inside = spans.map((span) => {
    const start = Math.max(0, Math.min(span.start, seconds - SHORTEST_SPAN_SECONDS));
    return { start, end: Math.min(seconds, Math.max(span.end, start + SHORTEST_SPAN_SECONDS)) };
  });
  const merged: Span[] = [];
  for (const span of inside.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else merged.push(span);
  }
  return merged;
}

/** Where in a span its frames lie, as shares of its length. */
type Spacing = (slot: number, slots: number) => number;

const middles: Spacing = (slot, slots) => (slot + 0.5) / slots;

/** The frame on screen at a span's very end is already outside it, so the last one lies just before. */
export const fromStartToEnd: Spacing = (slot, slots) => (slots === 1 ? 0.5 : (0.999 * slot) / (slots - 1));

/** `count` times, shared out among the spans by length. Each span gets one before any gets a second. */
export function spreadOver(spans: Span[], count: number, spacing = middles): number[] {
  const shares = spans.map(({ start, end }) => ({ start, length: end - start, slots: 0 }));
  for (let given = 0; given < count; given++) {
    const [neediest] = shares.toSorted(
      (a, b) => Math.sign(a.slots) - Math.sign(b.slots) || b.length / (b.slots + 0.5) - a.length / (a.slots + 0.5),
    );
    if (neediest) neediest.slots++;
  }
  return shares.flatMap(({ start, length, slots }) =>
    Array.from({ length: slots }, (_, slot) => Math.round((start + length * spacing(slot, slots)) * 1000) / 1000),
  );
}
