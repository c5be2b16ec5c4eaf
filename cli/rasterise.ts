import { chromium } from '@playwright/test';
import { requireChromium } from '../agents/browser/requireChromium.ts';
import type { Rasterise } from '../data/sample/draw/write.ts';

/** Runs in the page. */
async function toJpegUrls(svgs: string[]): Promise<string[]> {
  const canvas = document.createElement('canvas');
  const urls: string[] = [];
  for (const svg of svgs) {
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    await image.decode();
    Object.assign(canvas, { width: image.width, height: image.height });
    canvas.getContext('2d', { willReadFrequently: true })?.drawImage(image, 0, 0);
    urls.push(canvas.toDataURL('image/jpeg', 0.92));
  }
  return urls;
}

/** Lends `work` a Chromium to draw with. */
export async function withRasteriser(work: (rasterise: Rasterise) => Promise<void>): Promise<void> {
  const browser = await chromium.launch({ executablePath: requireChromium() });
  try {
    const page = await browser.newPage();
    await work(async (svgs) => {
      const urls = await page.evaluate(toJpegUrls, svgs);
      return urls.map((url) => Buffer.from(url.slice(url.indexOf(',') + 1), 'base64'));
    });
  } finally {
    await browser.close();
  }
}
