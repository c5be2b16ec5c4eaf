import { createHash } from 'node:crypto';
import type { Usage } from '../../../models/model.ts';
import type { Block, Prompt } from './protocol.ts';

const IMAGE_TOKENS = 1100;
const VIDEO_TOKENS = 3000;
const LEAST_CACHED_TOKENS = 1024;

export const tokensIn = (text: string) => Math.ceil(text.length / 4);

const linesOf = (block: Block): Block[] =>
  'text' in block ? block.text.split('\n').map((text) => ({ ...block, text })) : [block];

export interface Counting {
  imageTokens?: (image: Buffer, model: string) => number;
  videoTokens?: (video: Buffer) => number;
  /** False for a Gemini whose implicit cache never hits. */
  implicitCache?: boolean;
}

function measure(block: Block, model: string, counting: Counting): [content: string | Buffer, tokens: number] {
  if ('image' in block) return [block.image, counting.imageTokens?.(block.image, model) ?? IMAGE_TOKENS];
  if ('video' in block)
    return [block.video, (counting.videoTokens?.(block.video) ?? VIDEO_TOKENS) * (block.isHigh ? 4 : 1)];
  const text = 'text' in block ? block.text : JSON.stringify(block.other);
  return [text, tokensIn(text)];
}

/** Counts input as a provider with a prefix cache does: what starts exactly like an earlier prompt is cached. */
export class PrefixCache {
  #stored = new Set<string>();
  #counting: Counting;

  constructor(counting: Counting) {
    this.#counting = counting;
  }

  count({ model, system, schema, tools, caching, ...prompt }: Prompt): Omit<Usage, 'outputTokens'> {
    const blocks = caching === 'anywhere' ? prompt.blocks.flatMap(linesOf) : prompt.blocks;
    const head = JSON.stringify([tools, schema, system]);
    const hash = createHash('sha1').update(model + head);
    let inputTokens = tokensIn(head);
    const prefixes = blocks.map((block, index) => {
      const [content, tokens] = measure(block, model, this.#counting);
      inputTokens += tokens;
      const key = hash.update(block.role).update(content).copy().digest('base64');
      const markedWithin = (reach: number) => blocks.slice(index, index + reach + 1).some(({ mark }) => mark);
      const [readable, writable] = caching === 'anywhere' ? [true, true] : [markedWithin(caching.lookBack), block.mark];
      return { key, tokens: inputTokens, readable, writable: writable && inputTokens >= LEAST_CACHED_TOKENS };
    });
    const hit = prefixes.findLast(({ key, readable }) => readable && this.#stored.has(key))?.tokens ?? 0;
    const misses = caching === 'anywhere' && this.#counting.implicitCache === false;
    const cachedInputTokens = prompt.storedTokens ?? (misses ? 0 : hit);
    const written = prefixes.filter(({ writable }) => writable);
    for (const { key } of written) this.#stored.add(key);
    const newlyStored = Math.max(0, (written.at(-1)?.tokens ?? 0) - cachedInputTokens);
    return { inputTokens, cachedInputTokens, cacheWriteTokens: caching === 'anywhere' ? 0 : newlyStored };
  }
}

/** Hashed word counts: texts that share words point the same way. It knows nothing of meaning. */
export function embeddingOf(text: string): number[] {
  const vector = Array.from({ length: 256 }, () => 0);
  for (const word of text.toLowerCase().match(/\p{L}+/gu) ?? [''])
    vector[createHash('sha1').update(word).digest()[0]!]!++;
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}
