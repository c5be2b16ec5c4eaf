import type { AgentContext, HistorySearch } from '../agent.ts';
import { readImages, type Word } from './ocr.ts';

const FILLER = new Set(
  'a an and at else for i in is it its my nothing of on one that the this to up was what which with'.split(' '),
);

/** The distinct words that carry meaning, in lower case and without a plural's "s". */
export function keywords(text: string): string[] {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  return [...new Set(words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/(?<=...)s$/, '')))];
}

/** How much each keyword counts for. */
export type Weights = Map<string, number>;

/** Gives each keyword the share of `texts` that have it. */
export function shares(texts: string[]): Weights {
  const weights: Weights = new Map();
  for (const word of texts.flatMap(keywords)) weights.set(word, (weights.get(word) ?? 0) + 1 / texts.length);
  return weights;
}

/** The candidate whose text weighs most; of equals, the first. */
export function bestMatch<T>(candidates: T[], textOf: (candidate: T) => string, weights: Weights): T | undefined {
  const weigh = (candidate: T): number =>
    keywords(textOf(candidate)).reduce((total, word) => total + (weights.get(word) ?? 0), 0);
  return candidates.toSorted((a, b) => weigh(b) - weigh(a))[0];
}

/** One thing to look for on the web. */
export interface Lead {
  /** What to type into a search box. */
  query: string;
  /** What tells the right link from the others, besides the instruction. */
  hints: Weights;
  /** Where it came from, for the step's thought. */
  why: string;
}

/** A word this many times its smallest size has been brought towards the camera. */
const CLOSE_UP = 1.8;
const ORDINALS = { first: 0, second: 1, third: 2, fourth: 3, fifth: 4, last: -1 };

function closeUpWords(frames: Word[][]): string[][] {
  const smallest = new Map<string, number>();
  for (const { text, size } of frames.flat()) smallest.set(text, Math.min(size, smallest.get(text) ?? size));
  return frames.map((words) => {
    const grown = words.filter(({ text, size }) => size >= CLOSE_UP * (smallest.get(text) ?? size));
    return [...new Set(grown.map(({ text }) => text))];
  });
}

/** The labels that came close, in order. A frame that shows part of its neighbour's label shows the same thing. */
function closeUps(frames: Word[][]): string[] {
  const runs: string[][] = [];
  for (const words of closeUpWords(frames)) {
    const previous = runs.at(-1) ?? [];
    const [fewer, more] = words.length > previous.length ? [previous, words] : [words, previous];
    const isSameThing = fewer.length > 0 && fewer.every((word) => more.includes(word));
    if (isSameThing) runs[runs.length - 1] = more;
    else runs.push(words);
  }
  return runs.filter((words) => words.length > 0).map((words) => words.join(' '));
}

/** Follows the instruction's ordinals. It sees no colours and knows no negation, so otherwise it takes the first. */
export function leadsFromVideo(instruction: string, frames: Word[][]): Lead[] {
  const labels = closeUps(frames);
  const named = Object.entries(ORDINALS).filter(([word]) => new RegExp(`\\b${word}\\b`, 'i').test(instruction));
  const chosen = named.length > 0 ? named : [['first, for want of a better guess', 0] as const];
  return chosen.flatMap(([which, index]) => {
    const label = labels.at(index);
    const why = `I read these labels close up: ${labels.join('; ')}. I take the ${which}.`;
    return label ? [{ query: label, hints: shares([label]), why }] : [];
  });
}

/** A word with at least this share of all the evidence counts as a habit. */
const HABIT = 0.25;

/** Looking at a thing says less than choosing it, and taking a choice back undoes it. */
function evidenceOf(type: string): number {
  if (/cancel|return|refund|dislike/i.test(type)) return -1;
  return /search|visit/i.test(type) ? 0.25 : 1;
}

/** A record reads `time | type | object | website`. */
function tally(records: string[]): Weights {
  const rows = records.map((record) => record.split(' | '));
  const total = rows.reduce((sum, [, type = '']) => sum + evidenceOf(type), 0);
  const weights: Weights = new Map();
  for (const [, type = '', ...rest] of rows) {
    const share = evidenceOf(type) / Math.max(1, total);
    for (const word of keywords(rest.join(' '))) weights.set(word, (weights.get(word) ?? 0) + share);
  }
  return weights;
}

/** Searches the history once, and takes the words that keep coming up as what the user wants. */
export async function leadsFromHistory(instruction: string, history: HistorySearch): Promise<Lead[]> {
  const records = await history.search(instruction);
  const hints = tally(records);
  const habits = [...hints].filter(([, share]) => share >= HABIT).map(([word]) => word);
  if (habits.length === 0) return [];
  const why = `These come up often in ${records.length} records of the history: ${habits.join(', ')}.`;
  return [{ query: keywords([instruction, ...habits].join(' ')).join(' '), hints, why }];
}

/** With both contexts, the video says what to look for, and the history which of its variants to prefer. */
export async function leadsFrom({ instruction, video, history, signal }: AgentContext): Promise<Lead[]> {
  const files = video?.frames?.map(({ path }) => path) ?? [];
  const seen = leadsFromVideo(instruction, await readImages(files, signal));
  const habits = history ? await leadsFromHistory(instruction, history) : [];
  if (seen.length > 0)
    return seen.map((lead) => ({ ...lead, hints: new Map([...(habits[0]?.hints ?? []), ...lead.hints]) }));
  if (habits.length > 0) return habits;
  return [{ query: keywords(instruction).join(' '), hints: new Map(), why: 'I have only the instruction to go on.' }];
}
