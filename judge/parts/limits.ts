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

interface Limits extends ImageLimits {
  /** How many calls one episode may make at once. A local server queues calls, and a long queue makes them time out. */
  concurrentCalls: number;
  /** A local model's context has room for the last screen and about one `read` action. */
  excerpts: ExcerptLimits;
}

export function limitsOf({ id }: Model): Limits {
  return id.startsWith('local/')
    ? { ...IMAGE_LIMITS.local, concurrentCalls: 10, excerpts: { characters: 10_000, passages: 2 } }
    : { ...IMAGE_LIMITS.hosted, concurrentCalls: 20, excerpts: EXCERPT_LIMITS };
}
