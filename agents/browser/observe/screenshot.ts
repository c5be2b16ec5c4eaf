import { imageSize } from 'image-size';
import { ifAnswered } from '../../../util/timeouts.ts';
import type { Tab } from '../session/tab.ts';

const QUALITY = 70;

/** A JPEG of the viewport in CSS pixels, or undefined if none can be had in time. */
export async function takeScreenshot(tab: Tab, ms: number): Promise<Buffer | undefined> {
  // Playwright's own screenshot waits for fonts, which may never arrive.
  const shot = await ifAnswered(ms, tab.send('Page.captureScreenshot', { format: 'jpeg', quality: QUALITY }));
  const jpeg = shot && Buffer.from(shot.data, 'base64');
  const viewport = tab.page.viewportSize();
  if (!jpeg || (viewport && hasSize(jpeg, viewport))) return jpeg;
  // A window on a dense display gives device pixels, and only the session that emulates the viewport may scale them.
  return ifAnswered(
    ms,
    tab.page.screenshot({ type: 'jpeg', quality: QUALITY, scale: 'css', caret: 'initial', timeout: ms }),
  );
}

function hasSize(jpeg: Buffer, { width, height }: { width: number; height: number }): boolean {
  try {
    const size = imageSize(jpeg);
    return size.width === width && size.height === height;
  } catch {
    return false;
  }
}
