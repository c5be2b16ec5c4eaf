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

export function imageLimits(model: Model): ImageLimits {
  return model.id.startsWith('local/') ? IMAGE_LIMITS.local : IMAGE_LIMITS.hosted;
}
