import type { Frame, Page } from '@playwright/test';
import { ifAnswered, ignore, LATE, within } from './deadline.ts';

const unanswered = new WeakSet<Frame>();

export function isHung(frame: Frame): boolean {
  return unanswered.has(frame);
}

/** The frames that can be talked to. A lazy or stalled frame has no document yet, and a hung one never replies. */
export async function answeringFrames(page: Page, ms: number): Promise<Frame[]> {
  const answers = async (frame: Frame): Promise<boolean> => {
    if (frame === page.mainFrame()) return true;
    if (!frame.url() || isHung(frame)) return false;
    const reply = frame.evaluate('true').catch(ignore);
    if ((await within(ms, reply)) !== LATE) return !frame.isDetached();
    unanswered.add(frame);
    void reply.then(() => unanswered.delete(frame));
    return false;
  };
  const frames = await Promise.all(page.frames().map(async (frame) => ((await answers(frame)) ? [frame] : [])));
  return frames.flat();
}

/**
 * Playwright's snapshot waits out its whole timeout for any frame that does not answer, but it enters only visible
 * frames. An animation hides the others for the moment, without a change to the page's DOM.
 */
export async function withOnlyFrames<T>(frames: Frame[], ms: number, takeSnapshot: () => Promise<T>): Promise<T> {
  const others = frames.flatMap((frame) => frame.childFrames()).filter((frame) => !frames.includes(frame));
  const hide = async (frame: Frame): Promise<() => Promise<void>> => {
    const element = await frame.frameElement();
    const animation = await element.evaluateHandle(
      (owner, duration) => (owner as Element).animate({ visibility: ['hidden', 'hidden'] }, duration),
      10 * ms,
    );
    return () => animation.evaluate((running) => running.cancel());
  };
  const hidden = await Promise.all(others.map((frame) => ifAnswered(ms, hide(frame))));
  try {
    return await takeSnapshot();
  } finally {
    for (const show of hidden) show?.().catch(ignore);
  }
}
