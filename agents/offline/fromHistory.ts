import type { HistorySearch } from '../agent.ts';
import type { Lead } from './lead.ts';
import { keywords, type Weights } from './words.ts';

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
