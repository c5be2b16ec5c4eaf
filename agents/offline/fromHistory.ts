import type { HistorySearch } from '../agent.ts';
import type { Lead } from './lead.ts';
import { keywords, shares } from './words.ts';

/** A word in at least this share of the matching records counts as a habit. */
const HABIT = 0.3;

/** Takes what comes up most often as what the user wants. A cancelled order counts like any other record. */
export async function leadsFromHistory(instruction: string, history: HistorySearch): Promise<Lead[]> {
  const asked = keywords(instruction);
  const records = await history.search(instruction);
  const hints = shares(records);
  const habits = [...hints].filter(([, share]) => share >= HABIT).map(([word]) => word);
  if (habits.length === 0) return [];
  const why = `These come up often in ${records.length} records of the history: ${habits.join(', ')}.`;
  return [{ query: [...new Set([...asked, ...habits])].join(' '), hints, why }];
}
