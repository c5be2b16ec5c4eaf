import { createRequire } from 'node:module';
import { proxiedFetch } from '../util/proxy.ts';
import { tryOrUndefined } from '../util/tryOrUndefined.ts';
import type { Embedder } from './embeddings.ts';
import { FatalModelError } from './errors.ts';

/** An optional peer dependency: with its runtime it takes several hundred megabytes. */
const PACKAGE = '@huggingface/transformers';
const PREFIX = 'transformers/';
const BATCH_SIZE = 32;

/** 23 MB, and quick enough on a CPU. */
export const DEFAULT_LOCAL_EMBEDDER = `${PREFIX}Xenova/all-MiniLM-L6-v2`;

type Extractor = (texts: string[], options: object) => Promise<{ tolist(): number[][] }>;

/** The little that we use of the package, whose own types are absent unless it is installed. */
interface Transformers {
  env: { cacheDir: string; fetch?: typeof proxiedFetch };
  pipeline: (task: 'feature-extraction', model: string, options: object) => Promise<Extractor>;
}

export const isLocalEmbedder = (id: string): boolean => id.startsWith(PREFIX);

export function canEmbedLocally(): boolean {
  return Boolean(tryOrUndefined(() => createRequire(import.meta.url).resolve(PACKAGE)));
}

async function load(name: string, cacheDir: string): Promise<Extractor> {
  if (!canEmbedLocally()) throw new FatalModelError(`${PREFIX}${name} needs a package: \`npm install ${PACKAGE}\`.`);
  try {
    const { env, pipeline }: Transformers = await import(PACKAGE);
    // The `cache_dir` option does not reach every lookup, so with it a stored model would still need the network.
    env.cacheDir = cacheDir;
    env.fetch = proxiedFetch;
    return await pipeline('feature-extraction', name, { dtype: 'q8' });
  } catch (error) {
    throw new FatalModelError(
      `The embedding model ${name} could not be loaded (${String(error)}). Check its name and the connection to ` +
        'huggingface.co, or set PERSONA2WEB_EMBEDDINGS=none to search by keyword.',
    );
  }
}

const loaded = new Map<string, Promise<Extractor>>();

/** Runs `transformers/<hub name or folder>` in this process. It needs no key; the model is kept in `cacheDir`. */
export function createLocalEmbedder(id: string, cacheDir: string): Embedder {
  return {
    id,
    async embed(texts, { signal } = {}) {
      const loading = loaded.get(id) ?? load(id.slice(PREFIX.length), cacheDir);
      loaded.set(id, loading);
      const extract = await loading;
      const vectors: number[][] = [];
      for (let start = 0; start < texts.length; start += BATCH_SIZE) {
        signal?.throwIfAborted();
        const batch = await extract(texts.slice(start, start + BATCH_SIZE), { pooling: 'mean', normalize: true });
        vectors.push(...batch.tolist());
      }
      return vectors;
    },
  };
}
