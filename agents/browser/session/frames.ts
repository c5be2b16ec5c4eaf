import type { Frame, Page } from '@playwright/test';
import { ignore, LATE, within } from '../../../util/timeouts.ts';
import { hasDocument } from '../playwrightInternals.ts';

const unanswered = new WeakSet<Frame>();

export function isHung(frame: Frame): boolean {
  return unanswered.has(frame);
}

/** The frames that can be talked to. A lazy or stalled frame has no document yet, and a hung one never replies. */
export async function answeringFrames(page: Page, ms: number): Promise<Frame[]> {
  const answers = async (frame: Frame): Promise<boolean> => {
    if (frame === page.mainFrame()) return true;
    if (!hasDocument(frame) || isHung(frame)) return false;
    const reply = frame.evaluate('true').catch(ignore);
    if ((await within(ms, reply)) !== LATE) return !frame.isDetached();
    unanswered.add(frame);
    void reply.then(() => unanswered.delete(frame));
    return false;
  };
  const frames = await Promise.all(page.frames().map(async (frame) => ((await answers(frame)) ? [frame] : [])));
  return frames.flat();
}
