import { EXCERPT_LIMITS, type ExcerptLimits } from '../../data/run/pageText/excerpts.ts';
import type { Model } from '../../models/model.ts';

/** The most images in one request. */
export interface ImageLimits {
  screenshots: number;
  frames: number;
}

export const IMAGE_LIMITS = {
  /** WebJudge's 50 screenshots, and the Ego2Web paper's 8 frames. */
  hosted: { screenshots: 50, frames: 8 },
  /** An image costs about 1,000 tokens, and a local server often has a context of 16,000. */
  local: { screenshots: 5, frames: 4 },
};

const isLocal = (model: Model): boolean => model.id.startsWith('local/');

/** How many calls one episode may make at once. A local server queues calls, and a long queue makes them time out. */
export function concurrentCalls(model: Model): number {
  return isLocal(model) ? 10 : 20;
}

export function imageLimits(model: Model): ImageLimits {
  return isLocal(model) ? IMAGE_LIMITS.local : IMAGE_LIMITS.hosted;
}

/** A local model's context has room for the last screen and about one `read` action. */
export function excerptLimits(model: Model): ExcerptLimits {
  return isLocal(model) ? { characters: 10_000, passages: 2 } : EXCERPT_LIMITS;
}
