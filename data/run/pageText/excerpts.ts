import type { Episode } from '../records.ts';
import { linesAbove } from './lines.ts';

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

const LONGEST_LINE = 500;
/** Numbers in an answer need checking most. The instruction's words help to find a page that contradicts the answer. */
const WEIGHTS = { figure: 4, word: 1, asked: 0.5 };
/** A line that scores far below the best one shares a word by chance. */
const LEAST_SHARE_OF_BEST = 0.3;

let segmenter: Intl.Segmenter | undefined;

/** The distinct words, also of languages without spaces. `1,234` and `1234` are one word. */
function wordsIn(text: string): Set<string> {
  const plain = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/(?<=\d)[,.'\s](?=\d{3}(?!\d))/g, '');
  const words = (plain.match(/\d+(?:[.,:]\d+)*|[\p{L}\p{M}]+/gu) ?? []).flatMap((word) => {
    if (!/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(word)) return word;
    segmenter ??= new Intl.Segmenter(undefined, { granularity: 'word' });
    return Array.from(segmenter.segment(word), ({ segment }) => segment);
  });
  return new Set(words);
}

/** Splits a long paragraph at the end of a sentence where it can, so that a passage stays short. */
function shortLines(text: string): string[] {
  const piece = new RegExp(
    `.{1,${LONGEST_LINE}}$|.{1,${LONGEST_LINE}}(?:[.!?] |。)|.{1,${LONGEST_LINE}} |.{1,${LONGEST_LINE}}`,
    'gsu',
  );
  return text.split('\n').flatMap((line) => {
    const pieces = line.match(piece) ?? [];
    return line.startsWith('|') ? pieces.map((each, index) => (index > 0 ? `| … ${each}` : each)) : pieces;
  });
}

/** The stretches of some texts that best match an answer, best first, each under its heading. Later texts win ties. */
function bestPassages<Source extends { text: string }>(
  sources: Source[],
  { answer, instruction }: { answer: string; instruction: string },
  most: number,
): { source: Source; text: string }[] {
  const weights = new Map([...wordsIn(instruction)].map((word) => [word, WEIGHTS.asked]));
  for (const word of wordsIn(answer)) weights.set(word, /\d/.test(word) ? WEIGHTS.figure : WEIGHTS.word);

  // A line that is on many screens, such as a menu, counts once. The line before it tells two equal numbers apart.
  const distinct = new Map<string, { source: Source; lines: string[]; index: number; words: string[] }>();
  for (const source of sources) {
    const lines = shortLines(source.text);
    for (const [index, line] of lines.entries()) {
      const words = [...wordsIn(line)].filter((word) => weights.has(word));
      if (words.length > 0) distinct.set(`${lines[index - 1]}\n${line}`, { source, lines, index, words });
    }
  }
  const candidates = [...distinct.values()];
  const counts = new Map<string, number>();
  for (const word of candidates.flatMap(({ words }) => words)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const worth = (word: string): number => weights.get(word)! * Math.log(1 + candidates.length / counts.get(word)!);
  const ranked = candidates
    .map((each) => ({ ...each, score: each.words.reduce((sum, word) => sum + worth(word), 0) }))
    .toReversed()
    .sort((a, b) => b.score - a.score);

  const chosen: typeof ranked = [];
  for (const each of ranked) {
    if (chosen.length === most || each.score < ranked[0]!.score * LEAST_SHARE_OF_BEST) break;
    if (!chosen.some(({ lines, index }) => lines === each.lines && Math.abs(index - each.index) <= 1))
      chosen.push(each);
  }
  return chosen.map(({ source, lines, index }) => {
    const start = Math.max(0, index - 1);
    return { source, text: [...linesAbove(lines, start), ...lines.slice(start, index + 2)].join('\n') };
  });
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
