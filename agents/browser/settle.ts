import { setTimeout as sleep } from 'node:timers/promises';
import { ifAnswered, ignore } from './deadline.ts';
import type { Rig } from './rig.ts';
import type { Tab } from './tab.ts';

const POLL_MS = 5;
/** Pages opened in a row without the agent's help, as by redirects, before we look anyway. */
const MOST_PAGES = 5;

/** Waits for what an action set off: new tabs, navigations, requests, short timers and animations. No wait is fixed. */
export async function settle(rig: Rig): Promise<void> {
  for (let pages = 0; pages < MOST_PAGES && !rig.signal.aborted; pages++) {
    await arrive(rig);
    if (await calmDown(rig, rig.tabs.current)) break;
  }
  await rig.events.told();
}

async function arrive(rig: Rig): Promise<void> {
  const { tabs, notices, navigationMs, patienceMs } = rig;
  if (!(await until(rig, 2 * patienceMs, () => !tabs.followsNewTabs || !tabs.isOneOpening))) tabs.giveUpOnOpening();
  await tabs.leaveClosedTab();
  const tab = tabs.current;
  if (!(await until(rig, navigationMs, () => !tab.navigation || tab.isGone)) && !rig.signal.aborted) {
    notices.add(`${tab.navigation?.url()} did not answer in ${navigationMs / 1000} s, so loading was stopped.`);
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
  const deadline = Date.now() + patienceMs;
  const left = (): number => deadline - Date.now();
  const isMoving = (): boolean =>
    tabs.current !== tab ||
    tab.page.isClosed() ||
    Boolean(tab.navigation) ||
    (tabs.followsNewTabs && tabs.isOneOpening);
  let hasLoaded = false;
  const onRequest = (): unknown => (hasLoaded ||= tab.requests.size > 0);
  tab.page.on('request', onRequest);
  try {
    // An answer sets off rendering and timers, and those set off more requests; but a poll must not hold us for ever.
    for (let round = 0; round < 4 && left() > 0; round++) {
      if (!(await until(rig, left(), () => tab.requests.size === 0 || tab.isGone || isMoving())))
        tab.giveUpOnRequests();
      if (isMoving() || tab.hasCrashed) break;
      hasLoaded = false;
      const touched = witness.deeds.map(({ frame }) => frame).filter((frame) => frame.page() === tab.page);
      const frames = [...new Set([tab.page.mainFrame(), ...touched])];
      const waits = frames.map((frame) =>
        witness.quiet(frame, left()).then(
          () => true,
          () => false,
        ),
      );
      const [isSamePage] = (await ifAnswered(left(), Promise.all(waits))) ?? [true];
      if (!isSamePage && !tab.hasCrashed) return false;
      if (!hasLoaded) break;
    }
    return !isMoving();
  } finally {
    tab.page.off('request', onRequest);
  }
}

async function until({ signal }: Rig, ms: number, isDone: () => boolean): Promise<boolean> {
  const deadline = Date.now() + ms;
  while (!isDone()) {
    if (Date.now() >= deadline || signal.aborted) return false;
    await sleep(POLL_MS);
  }
  return true;
}
