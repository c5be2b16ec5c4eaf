import { detectSites, siteTag } from '../tasks/dataset/sites.ts';

const FILLER = new Set(
  'a an and are as at be by find for from in is it its of on or same shown that the this to video with'.split(' '),
);

const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** A rough stem. It is enough to match `berries` with `berry`, and `tomatoes` with `tomato`. */
function stem(word: string): string {
  return word.length > 3
    ? word
        .replace(/(?<!s)s$/, '')
        .replace(/(ie|y)$/, 'i')
        .replace(/e$/, '')
    : word;
}

/** The words that carry meaning, without case, accents or plurals. */
function wordsOf(text: string): Set<string> {
  const plain = text
    .normalize('NFKD')
    .replace(/\p{M}|['’]s\b/gu, '')
    .replace(/\.(?=\p{L})/gu, ' ')
    .toLowerCase();
  const words = [...segmenter.segment(plain)].filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
  return new Set(words.filter((word) => !FILLER.has(word)).map(stem));
}

/** Whether `text` holds every word of `phrase`, in any order. */
export function mentions(text: string, phrase: string): boolean {
  const [have, wanted] = [wordsOf(text), wordsOf(phrase)];
  return wanted.size > 0 && [...wanted].every((word) => have.has(word));
}

/** The share of their words that two texts have in common (Jaccard), from 0 to 1. */
export function similarity(a: string, b: string): number {
  const [first, second] = [wordsOf(a), wordsOf(b)];
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared / (first.size + second.size - shared || 1);
}

/** Whether the instruction names the site by its address or its name. It need not be one of the paper's sites. */
export function namesSite(instruction: string, site: string): boolean {
  const tag = siteTag(site);
  return detectSites(instruction).includes(tag) || mentions(instruction, tag);
}
