import type { Frame } from '@playwright/test';
import { ifAnswered } from '../../../util/timeouts.ts';
import { quote } from '../record/words.ts';
import type { BrowserSession } from '../session/session.ts';

export const NOTHING_SCROLLED = 'Nothing scrolled: there is no more in that direction.';

/** The browser may begin to scroll just before it tells the page of the wheel. */
const WHEEL_LAG_MS = 30;

/** Once the page has settled, says why the last action did not take effect. Lesser findings become notices. */
export async function checkEffects(session: BrowserSession): Promise<string | undefined> {
  const { checks, frames } = session.inputMonitor.takeChecks();
  checks.push(...frames.map((frame) => () => checkFrame(session, frame)));
  const problems = await Promise.all(checks.map((check) => ifAnswered(session.pageTimeoutMs, check())));
  return problems.find(Boolean);
}

async function checkFrame(session: BrowserSession, frame: Frame): Promise<string | undefined> {
  const { inputMonitor, notices, passwords } = session;
  const { stuckAs, resetTo, pressedDisabled, keyWentNowhere, wheelAt, scrolledAt } =
    await inputMonitor.readEffects(frame);
  if (keyWentNowhere) notices.add('Nothing had the focus, so no field or button got the keys.');
  if (wheelAt) {
    // When a frame cannot scroll any further, the wheel scrolls the page around it.
    const times = [scrolledAt];
    for (let outer = frame.parentFrame(); outer; outer = outer.parentFrame())
      times.push((await inputMonitor.readEffects(outer)).scrolledAt);
    if (Math.max(...times) < wheelAt - WHEEL_LAG_MS) notices.add(NOTHING_SCROLLED);
  }
  if (pressedDisabled) return 'It is disabled.';
  if (stuckAs) return `It did not toggle, and is still ${stuckAs}.`;
  if (resetTo !== undefined) return `The choice did not stay: the list shows ${quote(passwords.scrub(resetTo))}.`;
  return undefined;
}
