import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from '@playwright/test';
import { ifAnswered, ignore } from './deadline.ts';
import type { Rig } from './rig.ts';
import type { Tab } from './tab.ts';

const POLL_MS = 5;
/** Pages opened in a row without the agent's help, as by redirects, before we look anyway. */
const MOST_PAGES = 5;
/** An answer sets off rendering and timers, and those set off more requests; but a poll must not hold us for ever. */
const MOST_ROUNDS = 4;
/** Pictures, and frames that the agent has not touched, get this share of our patience. */
const TRIMMINGS_SHARE = 0.3;

/** Waits for what an action set off: new tabs, navigations, requests, short timers and animations. No wait is fixed. */
export async function settle(rig: Rig): Promise<void> {
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    await arrive(rig);
    if (rig.signal.aborted || (await calmDown(rig, rig.tabs.current))) break;
  }
  rig.tabs.current.traffic.reset();
  await rig.events.told();
}

async function arrive(rig: Rig): Promise<void> {
  const { tabs, notices, navigationMs, patienceMs } = rig;
  if (!(await until(rig, 2 * patienceMs, () => !tabs.followsNewTabs || !tabs.isOneOpening))) tabs.giveUpOnOpening();
  await tabs.leaveClosedTab();
  const tab = tabs.current;
  if (!(await until(rig, navigationMs, () => !tab.navigation || tab.isGone))) {
    notices.add(`${tab.navigation?.url()} did not answer in time, so loading was stopped.`);
    await stopLoading(tab, patienceMs);
  }
  await tab.page.waitForLoadState('domcontentloaded', { timeout: 2 * patienceMs, signal: rig.signal }).catch(ignore);
}

export async function stopLoading(tab: Tab, ms: number): Promise<void> {
  tab.navigation = undefined;
  await ifAnswered(ms, tab.send('Page.stopLoading'));
}

/** Gives false if the agent is being taken to another page, which then has to settle in its turn. */
async function calmDown(rig: Rig, tab: Tab): Promise<boolean> {
  const { tabs, witness, patienceMs } = rig;
  const { page, traffic } = tab;
  const deadline = Date.now() + patienceMs;
  const left = (): number => deadline - Date.now();
  const isMoving = (): boolean =>
    tabs.current !== tab || page.isClosed() || Boolean(tab.navigation) || (tabs.followsNewTabs && tabs.isOneOpening);
  const framesInUse = (): Frame[] => {
    const touched = witness.deeds.map(({ frame }) => frame).filter((frame) => frame.page() === page);
    return [...new Set([page.mainFrame(), ...touched])];
  };
  const isLoading = (): boolean =>
    traffic.isLoading(left() > patienceMs * (1 - TRIMMINGS_SHARE) ? undefined : framesInUse());

  for (let round = 0; round < MOST_ROUNDS && left() > 0; round++) {
    if (!(await until(rig, left(), () => !isLoading() || tab.isGone || isMoving()))) traffic.giveUp();
    if (isMoving() || tab.hasCrashed) break;
    const requestsBefore = traffic.count;
    const waits = Promise.allSettled(framesInUse().map((frame) => witness.quiet(frame, left())));
    const [top] = (await ifAnswered(left(), waits)) ?? [];
    if (top?.status === 'rejected' && !tab.hasCrashed) return false;
    if (traffic.count === requestsBefore) break;
  }
  return !isMoving();
}

async function until({ signal }: Rig, ms: number, isDone: () => boolean): Promise<boolean> {
  const deadline = Date.now() + ms;
  while (!isDone()) {
    if (Date.now() >= deadline || signal.aborted) return false;
    await sleep(POLL_MS);
  }
  return true;
}
