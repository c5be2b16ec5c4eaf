import type { Episode } from '../records.ts';
import { bestPassages } from './passages.ts';

/** Characters that an episode keeps of each text. */
export const KEPT_CHARACTERS = { screen: 12_000, read: 6_000, lastPage: 200_000 };

/** Some of what a page said, as judges, the label page and the reports all show it. */
interface PageExcerpt {
  step: number;
  /** Such as `Read at step 3`. */
  title: string;
  text: string;
}

export interface ExcerptLimits {
  /** The total length of the `read` results that are shown whole. */
  readCharacters: number;
  passages: number;
}

export const EXCERPT_LIMITS: ExcerptLimits = { readCharacters: 20_000, passages: 8 };

/** Every text that an episode kept, in order. Episodes from before texts were kept have none. */
export function pageTextsOf({ steps, lastPageText }: Episode): (PageExcerpt & { isRead?: boolean })[] {
  const texts = steps.flatMap(({ index: step, screenText = '', readText = '' }) => [
    { step, title: `On screen at step ${step}`, text: screenText },
    { step, title: `Read at step ${step}`, text: readText, isRead: true },
  ]);
  const last = steps.at(-1)?.index ?? 0;
  return [...texts, { step: last, title: `On the page at step ${last}`, text: lastPageText ?? '' }].filter(
    ({ text }) => text,
  );
}

/**
 * Gives the texts that the agent read, keeping the latest if not all fit. From all other text, it gives the passages
 * that match the answer best.
 */
export function pageExcerpts(episode: Episode, limits = EXCERPT_LIMITS): PageExcerpt[] {
  const texts = pageTextsOf(episode);
  const whole = new Map<string, PageExcerpt>();
  let room = limits.readCharacters;
  for (const { step, title, text, isRead } of texts.toReversed()) {
    if (!isRead || whole.has(text) || text.length > room) continue;
    room -= text.length;
    whole.set(text, { step, title, text });
  }
  const { answer, task } = episode;
  const rest = texts.filter(({ text }) => !whole.has(text));
  const passages = answer ? bestPassages(rest, { answer, instruction: task.instruction }, limits.passages) : [];
  const excerpts = passages
    .filter(({ text }) => ![...whole.keys()].some((read) => read.includes(text)))
    .map(({ source: { step, title }, text }) => ({ step, title: `${title} (a passage)`, text }));
  return [...whole.values(), ...excerpts].sort((a, b) => a.step - b.step);
}
