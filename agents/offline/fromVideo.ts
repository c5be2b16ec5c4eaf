import type { Lead } from './lead.ts';
import type { Word } from './ocr.ts';
import { shares } from './words.ts';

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
