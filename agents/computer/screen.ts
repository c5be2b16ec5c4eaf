import { rescale, toJpeg } from '../../data/video/rescale.ts';
import type { Observation, Point } from '../browser/actions.ts';

export type Size = Observation['viewport'];

/** Providers shrink or refuse larger screenshots, and a model's coordinates would then be in a size unknown to us. */
const LARGEST: Size = { width: 1440, height: 900 };

/** Gemini gives positions in thousandths of the screen, whatever its size, and so do several open models. */
export const THOUSANDTHS: Size = { width: 1000, height: 1000 };

/** The page as a model sees it. */
export interface Screen {
  jpeg: Buffer;
  size: Size;
  viewport: Size;
}

/** Tool results need an image, so a page that could not be captured is shown as grey. A notice says why. */
export async function screenOf({ screenshot, viewport }: Observation, largest = LARGEST): Promise<Screen> {
  const scale = Math.min(1, largest.width / viewport.width, largest.height / viewport.height);
  const size = { width: Math.round(viewport.width * scale), height: Math.round(viewport.height * scale) };
  if (screenshot && scale === 1) return { jpeg: screenshot, size, viewport };
  if (screenshot)
    return { jpeg: (await rescale([screenshot], `scale=${size.width}:${size.height}`))[0]!, size, viewport };
  return { jpeg: await toJpeg(['-f', 'lavfi', '-i', `color=gray:${size.width}x${size.height}`]), size, viewport };
}

/** From a point on a grid that spans the screen, which by default is the screenshot's pixels, to the page's. */
export function pointOn({ size, viewport }: Omit<Screen, 'jpeg'>, { x, y }: Point, grid = size): Point {
  // The far edge of the grid is still the last pixel. Anything beyond is left for the browser to refuse.
  const along = (value: number, side: keyof Size): number => {
    const pixel = Math.round((value * viewport[side]) / grid[side]);
    return value <= grid[side] ? Math.min(pixel, viewport[side] - 1) : pixel;
  };
  return { x: along(x, 'width'), y: along(y, 'height') };
}
