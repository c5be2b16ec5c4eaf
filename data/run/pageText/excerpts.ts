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
  /** The total length of the texts that are shown whole: the last screen, and then what was read. */
  characters: number;
  passages: number;
}

export const EXCERPT_LIMITS: ExcerptLimits = { characters: 32_000, passages: 8 };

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
/** A number says more about a line than a word does. */
const FIGURE_WEIGHT = 4;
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

/** The stretches of some texts that best match a query, best first, each under its heading. Later texts win ties. */
function bestPassages(sources: PageExcerpt[], query: string, most: number): PageExcerpt[] {
  const weights = new Map([...wordsIn(query)].map((word) => [word, /\d/.test(word) ? FIGURE_WEIGHT : 1]));

  // A line that is on many screens, such as a menu, counts once. The line before it tells two equal numbers apart.
  const distinct = new Map<string, { source: PageExcerpt; lines: string[]; index: number; words: string[] }>();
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
    const text = [...linesAbove(lines, start), ...lines.slice(start, index + 2)].join('\n');
    return { step: source.step, title: `${source.title} (a passage)`, text };
  });
}

/**
 * Gives the last screen, then what the agent read (the latest, if not all fits), then passages of all other text. The
 * answer has no say in the first two. It picks half of the passages, so that a fact which it cites can be checked.
 */
export function pageExcerpts(episode: Episode, limits = EXCERPT_LIMITS): PageExcerpt[] {
  const { steps, answer, task } = episode;
  const texts = pageTextsOf(episode);
  if (texts.length === 0) return [];
  const { index = 0, screenText = '(It shows no text.)' } = steps.at(-1) ?? {};
  const last = { step: index, title: `The last screen, at step ${index}`, text: screenText };

  const reads: PageExcerpt[] = [];
  const isShown = (part: string): boolean => [last, ...reads].some(({ text }) => text.includes(part));
  let room = limits.characters - last.text.length;
  for (const { step, title, text, isRead } of texts.toReversed()) {
    if (!isRead || isShown(text) || text.length > room) continue;
    room -= text.length;
    reads.unshift({ step, title, text });
  }

  const rest = texts.filter(({ text }) => !isShown(text));
  const queries = answer ? [task.instruction, answer] : [task.instruction];
  const found = queries.flatMap((query) => bestPassages(rest, query, Math.ceil(limits.passages / queries.length)));
  const passages = new Map(found.filter(({ text }) => !isShown(text)).map((passage) => [passage.text, passage]));
  return [last, ...reads, ...[...passages.values()].sort((a, b) => a.step - b.step)];
}
