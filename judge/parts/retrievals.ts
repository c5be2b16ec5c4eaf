import { REWRITE, type Episode, type Retrieval } from '../../data/run/records.ts';
import { oneLine } from '../../util/names.ts';
import type { Part } from '../../models/model.ts';
import { untrusted } from './untrusted.ts';

const MAX_ENTRY = 1000;

/** Searches overlap a great deal, so each record is written out once. */
export function describeRetrieval({ query, method, records }: Retrieval, shown: Set<string>): string {
  if (method === REWRITE) return `The agent's own rewording of the task: ${oneLine(records.join(), 4 * MAX_ENTRY)}`;
  const fresh = records.filter((record) => !shown.has(record));
  for (const record of fresh) shown.add(record);
  const repeated = records.length - fresh.length;
  return [
    `Looked up in the user's history: ${oneLine(query, MAX_ENTRY)}`,
    ...fresh.map((record) => `record: ${oneLine(record, MAX_ENTRY)}`),
    ...(repeated > 0 ? [`and ${repeated} of the records above`] : []),
    ...(records.length === 0 ? ['nothing matched'] : []),
  ].join('\n  ');
}

/** What the agent's searches of the user's history returned. Empty if the task has no history. */
export function retrievalParts({ retrievals }: Episode): Part[] {
  if (!retrievals) return [];
  const shown = new Set<string>();
  const searches = retrievals.map((retrieval) => describeRetrieval(retrieval, shown));
  return [untrusted('history', searches.join('\n') || "The agent did not search the user's history.")];
}
