import { messageOf } from '../../../util/errors.ts';
import { cachePath } from '../../../util/paths.ts';
import { readVariable } from '../../../models/connection.ts';
import { createEmbedder, firstEmbedderWithKey, type Embedder } from '../../../models/embeddings.ts';
import { FatalModelError } from '../../../models/errors.ts';
import { canEmbedLocally, createLocalEmbedder, DEFAULT_LOCAL_EMBEDDER } from '../../../models/localEmbeddings.ts';
import { isLocalEmbedder } from '../../../models/localEmbeddings.ts';
import type { Meter } from '../../../models/meter.ts';
import { requireKey } from '../../../models/providers.ts';

/** `auto` prefers the local model, which is free and sends no history anywhere. Undefined leaves keywords alone. */
export function chooseEmbedder(option = 'auto'): string | undefined {
  const choice = readVariable('PERSONA2WEB_EMBEDDINGS') ?? option;
  if (choice === 'none') return undefined;
  if (choice !== 'auto') return choice;
  return canEmbedLocally() ? DEFAULT_LOCAL_EMBEDDER : firstEmbedderWithKey();
}

export function openEmbedder(id: string, meter?: Meter): Embedder {
  return isLocalEmbedder(id) ? createLocalEmbedder(id, cachePath('models')) : createEmbedder(id, meter);
}

/** Also fetches a local model, so that workers do not race to download it. */
export async function requireEmbedder(id: string): Promise<void> {
  try {
    const embedder = openEmbedder(id);
    if (isLocalEmbedder(id)) await embedder.embed([]);
    else requireKey(id);
  } catch (error) {
    throw new FatalModelError(`The history cannot be searched with PERSONA2WEB_EMBEDDINGS=${id}. ${messageOf(error)}`);
  }
}
