import { connectionFor, isSetUp, parseModelId } from './connection.ts';
import { DEFAULT_EMBEDDERS } from './defaults.ts';
import { FatalModelError, ModelError } from './errors.ts';
import type { Meter } from './meter.ts';
import { text, type Embeddings, type EmbedOptions } from './model.ts';
import { withRetries } from './calls/retry.ts';

export interface Embedder {
  /** `provider/model`. Vectors of different embedders cannot be compared. */
  readonly id: string;
  /** One vector for each text, in order. */
  embed(texts: string[], options?: EmbedOptions): Promise<number[][]>;
}

/** Gemini's limit, which is the lowest. */
const BATCH_SIZE = 100;

async function embedBatch(id: string, texts: string[], options: EmbedOptions): Promise<Embeddings> {
  const connection = connectionFor(id);
  const sdk = await (connection.provider === 'gemini' ? import('./sdk/gemini.ts') : import('./sdk/openai.ts'));
  return withRetries(connection, options, (thisTry) => sdk.embed(connection, texts, { ...options, ...thisTry }));
}

/** A provider's embedding model. With a meter, its calls are counted and capped under `history`. */
export function createEmbedder(id: string, meter?: Meter): Embedder {
  if (parseModelId(id).provider === 'anthropic') {
    throw new FatalModelError('Anthropic has no embedding model. Name one after gemini/, openai/ or local/.');
  }
  return {
    id,
    async embed(texts, options = {}) {
      const all: number[][] = [];
      for (let start = 0; start < texts.length; start += BATCH_SIZE) {
        // Providers reject an empty input.
        const batch = texts.slice(start, start + BATCH_SIZE).map((each) => each || ' ');
        const request = {
          ...options,
          messages: [{ role: 'user' as const, parts: batch.map(text) }],
          maxOutputTokens: 0,
        };
        const send = (watched: EmbedOptions): Promise<Embeddings> => embedBatch(id, batch, watched);
        const { vectors } = await (meter ? meter.count(id, 'history', request, send) : send(options));
        if (vectors.length !== batch.length) {
          throw new ModelError(`${id} gave ${vectors.length} embeddings for ${batch.length} texts.`);
        }
        all.push(...vectors);
      }
      return all;
    },
  };
}

/** The default embedding model of the first provider that has a key: Gemini, then OpenAI. */
export function firstEmbedderWithKey(): string | undefined {
  return Object.values(DEFAULT_EMBEDDERS).find(isSetUp);
}
