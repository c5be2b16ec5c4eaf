import { requireHistories } from '../../../data/tasks/history.ts';
import type { HistorySource } from '../../../data/tasks/task.ts';
import { chooseEmbedder, requireEmbedder } from './embedder.ts';
import { searchesHistory, type Scheme } from './schemes.ts';
import { searchMethod } from './search.ts';

export interface HistoryOptions {
  /** How the agent learns about its user. Default: `on-demand`. */
  scheme?: Scheme;
  /** `provider/model`, `transformers/<name>`, `none` or `auto` (the default). Its environment variable wins. */
  embeddings?: string;
}

/** How a project's agent gets at a user's history. */
export class HistoryAccess {
  readonly scheme: Scheme;
  readonly #embeddings?: string;

  constructor({ scheme = 'on-demand', embeddings }: HistoryOptions = {}) {
    this.scheme = scheme;
    this.#embeddings = embeddings;
  }

  /** The embedding model's id. It is looked up on use, since `.env` may be read after a project is declared. */
  get embedder(): string | undefined {
    return searchesHistory(this.scheme) ? chooseEmbedder(this.#embeddings) : undefined;
  }

  /** The settings that can change a score. */
  details(): Record<string, string> {
    const { scheme, embedder } = this;
    return { scheme, ...(searchesHistory(scheme) && { 'history search': searchMethod(embedder) }) };
  }

  /** What the user should know before a run with histories starts. */
  notices(): string[] {
    if (!searchesHistory(this.scheme) || this.embedder) return [];
    return [
      'The history is searched by keywords only, which finds far fewer records and lowers the score. To search by ' +
        'meaning too, name a model in PERSONA2WEB_EMBEDDINGS, or run `npm install @huggingface/transformers`.',
    ];
  }

  /** Throws, with `remedy`, unless these histories can be read and searched. */
  async check(sources: HistorySource[], remedy: string): Promise<void> {
    if (sources.length === 0) return;
    if (this.scheme !== 'no-history') requireHistories(sources, remedy);
    if (this.embedder) await requireEmbedder(this.embedder);
  }
}
