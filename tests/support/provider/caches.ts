import { randomUUID } from 'node:crypto';
import type { CachedContent } from '@google/genai';
import { allowOnly, demand, Rejection } from './protocol.ts';

export interface StoredCache {
  name: string;
  key: string;
  body: any;
  tokens: number;
  ttlSeconds: number;
  /** A test may change this, to expire the cache. */
  expiresAt: number;
  deleted: boolean;
}

const LEAST_TOKENS = 4096;
const GONE = 'CachedContent not found (or permission denied)';

/** Too small a cache is no fault of the request: a client cannot know a video's tokens beforehand. */
export class TooSmall extends Rejection {}

/** Gemini's explicit caches. */
export class GeminiCaches {
  readonly made: StoredCache[] = [];

  create(body: any, key: string, countTokens: () => number): CachedContent {
    allowOnly<any>(body, ['model', 'contents', 'systemInstruction', 'tools', 'toolConfig', 'ttl', 'displayName']);
    demand(/^\d+(\.\d+)?s$/.test(body.ttl ?? '3600s'), 'Invalid value at "ttl".');
    const tokens = countTokens();
    const message = `Cached content is too small. total_token_count=${tokens}, min_total_token_count=${LEAST_TOKENS}`;
    if (tokens < LEAST_TOKENS) throw new TooSmall({ status: 400, message });
    const ttlSeconds = Number.parseFloat(body.ttl ?? '3600');
    const [name, expiresAt] = [`cachedContents/${randomUUID()}`, Date.now() + ttlSeconds * 1000];
    this.made.push({ name, key, body, tokens, ttlSeconds, expiresAt, deleted: false });
    const expireTime = new Date(expiresAt).toISOString();
    return { name, model: body.model, expireTime, usageMetadata: { totalTokenCount: tokens } };
  }

  find(name: string, key: string): StoredCache {
    const cache = this.made.find((each) => name.endsWith(each.name));
    demand(cache?.key === key && !cache.deleted && cache.expiresAt > Date.now(), GONE, 403);
    return cache;
  }
}
