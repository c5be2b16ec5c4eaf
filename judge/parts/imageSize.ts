import { imageSize } from 'image-size';

/** The longer side of an image in pixels, or undefined if its header cannot be read. */
export function longerSide(data: Buffer): number | undefined {
  try {
    const { width, height } = imageSize(data);
    return Math.max(width, height);
  } catch {
    return undefined;
  }
}
