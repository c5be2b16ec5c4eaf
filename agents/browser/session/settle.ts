import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from '@playwright/test';
import { ifAnswered, ignore } from '../../../util/timeouts.ts';
import { inPage } from './pageScript.ts';
import type { BrowserSession } from './session.ts';
import type { Tab } from './tab.ts';
import { awakeNow } from '../../../util/awakeClock.ts';

const POLL_MS = 5;
/** After this many pages have opened by themselves, as by redirects, the page is observed anyway. */
const MOST_PAGES = 5;
/** A response may start more requests. This limit keeps a page that polls from delaying us forever. */
const MOST_ROUNDS = 4;
/** Pictures, and frames that the agent has not touched, get only this share of the page timeout. */
const MINOR_REQUESTS_SHARE = 0.3;

/** Waits for what an action set off: new tabs, navigations, requests, short timers and animations. No wait is fixed. */
export async function settle(session: BrowserSession): Promise<void> {
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    await waitForNavigation(session);
    if (session.signal.aborted || (await waitUntilIdle(session, session.tabs.current))) break;
  }
  session.tabs.current.traffic.reset();
  await session.waitForNotices();
}

async function waitForNavigation(session: BrowserSession): Promise<void> {
  const { tabs, notices, navigationTimeoutMs, pageTimeoutMs } = session;
  if (!(await until(session, 2 * pageTimeoutMs, () => !tabs.followsNewTabs || !tabs.isOneOpening)))
    tabs.giveUpOnOpening();
  await tabs.leaveClosedTab();
  const tab = tabs.current;
  if (!(await until(session, navigationTimeoutMs, () => !tab.navigation || tab.isGone))) {
    notices.add(`${tab.navigation?.url()} did not answer in time, so loading was stopped.`);
    await stopLoading(tab, pageTimeoutMs);
  }
  await tab.page
    .waitForLoadState('domcontentloaded', { timeout: 2 * pageTimeoutMs, signal: session.signal })
    .catch(ignore);
}

export async function stopLoading(tab: Tab, ms: number): Promise<void> {
  tab.navigation = undefined;
  await ifAnswered(ms, tab.send('Page.stopLoading'));
}

/** Gives false if the agent is being taken to another page, which then has to settle in its turn. */
async function waitUntilIdle(session: BrowserSession, tab: Tab): Promise<boolean> {
  const { tabs, inputMonitor, pageTimeoutMs } = session;
  const { page, traffic } = tab;
  const deadline = awakeNow() + pageTimeoutMs;
  const left = (): number => deadline - awakeNow();
  const isMoving = (): boolean =>
    tabs.current !== tab || page.isClosed() || Boolean(tab.navigation) || (tabs.followsNewTabs && tabs.isOneOpening);
  const framesInUse = (): Frame[] => {
    const touched = inputMonitor.inputs.map(({ frame }) => frame).filter((frame) => frame.page() === page);
    return [...new Set([page.mainFrame(), ...touched])];
  };
  const isLoading = (): boolean =>
    traffic.isLoading(left() > pageTimeoutMs * (1 - MINOR_REQUESTS_SHARE) ? undefined : framesInUse());

  for (let round = 0; round < MOST_ROUNDS && left() > 0; round++) {
    if (!(await until(session, left(), () => !isLoading() || tab.isGone || isMoving()))) traffic.giveUp();
    if (isMoving() || tab.hasCrashed) break;
    const requestsBefore = traffic.count;
    const waits = Promise.allSettled(framesInUse().map((frame) => inPage(frame, 'waitForIdle', left())));
    const [top] = (await ifAnswered(left(), waits)) ?? [];
    if (top?.status === 'rejected' && !tab.hasCrashed) return false;
    if (traffic.count === requestsBefore) break;
  }
  return !isMoving();
}

async function until({ signal }: BrowserSession, ms: number, isDone: () => boolean): Promise<boolean> {
  const deadline = awakeNow() + ms;
  while (!isDone()) {
    if (awakeNow() >= deadline || signal.aborted) return false;
    await sleep(POLL_MS);
  }
  return true;
}
