import { createRequire } from 'node:module';
import type * as ImageSize from 'image-size';

/** The longer side of an image in pixels, or undefined if its header cannot be read. */
export function longerSide(data: Buffer): number | undefined {
  // Loaded on first use, because every config imports the judges.
  const { imageSize }: typeof ImageSize = createRequire(import.meta.url)('image-size');
  try {
    const { width, height } = imageSize(data);
    return Math.max(width, height);
  } catch {
    return undefined;
  }
}
