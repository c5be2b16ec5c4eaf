import type { Episode, Retrieval, Step } from '../../data/run/records.ts';
import type { Agent, AgentContext, HistorySearch } from '../agent.ts';
import type { Tool } from './tool.ts';
import { z } from 'zod';
import { text } from '../../models/model.ts';

/** What a task brings besides its instruction, such as a video or a user's history. */
export interface TaskContext {
  /** Names the content, so that a result is never reused after the file has changed. Empty if the task has none. */
  contentHash(): Promise<string>;
  /** Does the slow work before the agent's clock starts. `steps` grows as the episode goes on. */
  brief(agent: Agent, steps: readonly Step[]): Promise<Briefing>;
  /** Called in place of `brief` for a stored episode, to make again what the run folder has lost. */
  repair?(): Promise<void>;
}

export interface Briefing {
  /** The agent, with the context's view and tools added to what it gets. */
  agent: Agent;
  /** Filled while the agent works. */
  retrievals?: Retrieval[];
  /** For the judge, so that it can grade the retrievals against what there was to find. */
  relevantRecords?: string[];
  /** What the episode records of the video. It is asked for once the agent has finished. */
  watched?: () => Pick<Episode, 'looks' | 'sawClue'>;
}

/** What an agent gets, with a context's view and tools added. */
export function withContext(context: AgentContext, { tools = [], ...view }: Partial<AgentContext>): AgentContext {
  return { ...context, ...view, tools: [...(context.tools ?? []), ...tools] };
}

const SEARCH_HISTORY = 'search_history';

export const describeSearch = (query: string): string => `search the user's history for ${JSON.stringify(query)}`;

export const KEYWORDS_ONLY =
  'The search matches words, not meaning, so use words that a record would contain, such as a product or a site.';

export function searchHistoryTool(history: HistorySearch): Tool<{ query: string }> {
  const advice = history.keywordsOnly ? ` ${KEYWORDS_ONLY}` : '';
  return {
    name: SEARCH_HISTORY,
    description: `search the user's browsing history, to learn the sites and preferences that the task leaves unsaid.${advice}`,
    input: z.object({ query: z.string() }),
    step: ({ query }) => describeSearch(query),
    async run({ query }) {
      const records = await history.search(query);
      return [text(`From the user's history:\n${records.join('\n') || `Nothing matched.${advice}`}`)];
    },
  };
}

/** The tools to offer. The search follows `history`, because an agent that wraps ours may replace or remove that. */
export function toolsOf({ tools = [], history }: AgentContext): Tool[] {
  const others = tools.filter(({ name }) => name !== SEARCH_HISTORY);
  return history ? [...others, searchHistoryTool(history)] : others;
}

/** Several contexts as one. A single context keeps its own hash. */
export function combineContexts(contexts: TaskContext[]): TaskContext {
  return {
    async contentHash() {
      const hashes = (await Promise.all(contexts.map((context) => context.contentHash()))).filter(Boolean);
      return hashes.toSorted().join('+');
    },
    async brief(agent, steps) {
      let briefing: Briefing = { agent };
      for (const context of contexts) {
        briefing = { ...briefing, ...(await context.brief(briefing.agent, steps)) };
      }
      return briefing;
    },
    async repair() {
      for (const context of contexts) await context.repair?.();
    },
  };
}
