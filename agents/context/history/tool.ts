import { z } from 'zod';
import { text } from '../../../models/model.ts';
import type { HistorySearch } from '../../agent.ts';
import type { Tool } from '../tool.ts';

export const SEARCH_HISTORY = 'search_history';

export const describeSearch = (query: string): string => `search the user's history for ${JSON.stringify(query)}`;

export function searchHistoryTool(history: HistorySearch): Tool<{ query: string }> {
  return {
    name: SEARCH_HISTORY,
    description: "search the user's browsing history, to learn the sites and preferences that the task leaves unsaid",
    input: z.object({ query: z.string() }),
    step: ({ query }) => describeSearch(query),
    async run({ query }) {
      const records = await history.search(query);
      return [text(`From the user's history:\n${records.join('\n') || 'Nothing matched.'}`)];
    },
  };
}
