import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '@playwright/test';
import type { Action, Point, Target } from './actions.ts';
import { ignore } from './deadline.ts';
import { chooseOption, typeText } from './fields.ts';
import { addressRefusal } from './guards/network.ts';
import { readOutline } from './readOutline.ts';
import type { Rig } from './rig.ts';
import { stopLoading } from './settle.ts';
import { readText } from './snapshot.ts';
import { elementFor, onScreen, point } from './targets.ts';

export const LONGEST_WAIT_SECONDS = 30;

/** Carries out one action on the current tab, and gives its result if it has one. */
export async function perform(rig: Rig, action: Action): Promise<string | void> {
  const { page } = rig.tabs.current;
  switch (action.type) {
    case 'navigate':
      return navigate(rig, withScheme(action.url.trim(), page.url()));
    case 'back':
    case 'forward':
      return travel(rig, action.type);
    case 'click':
      return click(rig, action);
    case 'hover':
      return moveTo(rig, action.target);
    case 'type':
      return typeText(rig, action);
    case 'select':
      return chooseOption(rig, await elementFor(page, action.target), action.option);
    case 'scroll':
      return scroll(rig, action);
    case 'press':
      return page.keyboard.press(action.keys);
    case 'keyDown':
      return page.keyboard.down(action.key);
    case 'keyUp':
      return page.keyboard.up(action.key);
    case 'mouseDown':
    case 'mouseUp':
      if (action.target) await moveTo(rig, action.target);
      return action.type === 'mouseDown' ? page.mouse.down() : page.mouse.up();
    case 'drag':
      return drag(page, action.path);
    case 'wait':
      return sleep(1000 * Math.min(Math.max(action.seconds, 0) || 0, LONGEST_WAIT_SECONDS), undefined, {
        signal: rig.signal,
      });
    case 'read':
      return readText(await readOutline(rig, rig.tabs.current), action.find);
    case 'switchTab':
      return switchTab(rig, action.index);
    default:
      throw new Error(`There is no action ${JSON.stringify((action satisfies never as Action).type)}.`);
  }
}

/** Reads an address as a browser's address bar would, and a path as one on the current site. */
function withScheme(address: string, current: string): string {
  if (address.startsWith('/')) return URL.parse(address, current)?.href ?? address;
  return /^[a-z][a-z\d+.-]*:(?!\d+(\/|$))/i.test(address) ? address : `https://${address}`;
}

/** Throws if the guard refuses an address. Requests are checked too, but pages such as `chrome://` make none. */
export async function requireReachable({ addressRule, notices }: Rig, url: string): Promise<void> {
  const reason = url === 'about:blank' ? undefined : await addressRule(url);
  if (!reason) return;
  notices.refuse(addressRefusal(url.slice(0, 200), reason));
  throw new Error(notices.refusal);
}

export async function navigate(rig: Rig, url: string): Promise<void> {
  const tab = rig.tabs.current;
  await requireReachable(rig, url);
  try {
    await tab.page.goto(url, { waitUntil: 'commit', timeout: rig.navigationMs });
  } catch (error) {
    // Both have an answer from the site, which the observation tells.
    if (/Download is starting|ERR_HTTP_RESPONSE_CODE_FAILURE|ERR_INVALID_AUTH_CREDENTIALS/.test(String(error))) return;
    if (!(error instanceof Error && error.name === 'TimeoutError')) {
      // Chromium's error page follows a moment later, and would interrupt the agent's next navigation.
      if (/net::ERR_(?!ABORTED)/.test(String(error))) await errorPage(tab.page, rig.patienceMs);
      throw error;
    }
    await stopLoading(tab, rig.patienceMs);
    throw new Error(`${url} did not answer in ${rig.navigationMs / 1000} s.`, { cause: error });
  }
}

async function errorPage(page: Page, timeout: number): Promise<void> {
  await page.waitForURL(/^chrome-error:/, { timeout }).catch(ignore);
}

async function travel({ tabs, navigationMs }: Rig, way: 'back' | 'forward'): Promise<void> {
  const { page, send } = tabs.current;
  const { currentIndex, entries } = await send('Page.getNavigationHistory');
  const next = entries[currentIndex + (way === 'back' ? -1 : 1)];
  const options = { waitUntil: 'commit', timeout: navigationMs } as const;
  if (next && next.url !== 'about:blank') await (way === 'back' ? page.goBack(options) : page.goForward(options));
  // An agent that has only coordinates has no other way out of a tab that a link opened.
  else if (way === 'back' && tabs.pages.indexOf(page) > 0) await page.close();
  else throw new Error(`There is no page to go ${way} to.`);
}

async function click(
  rig: Rig,
  { target, button, count = 1, modifiers = [] }: Extract<Action, { type: 'click' }>,
): Promise<void> {
  const { page } = rig.tabs.current;
  try {
    for (const key of modifiers) await page.keyboard.down(key);
    if (target && 'ref' in target) {
      const element = await elementFor(page, target);
      await point(rig, element, (options) =>
        element.click({ ...options, button, clickCount: count, noWaitAfter: true }),
      );
    } else if (target) {
      await page.mouse.click(onScreen(page, target).x, target.y, { button, clickCount: count });
    } else {
      for (let clickCount = 1; clickCount <= count; clickCount++) {
        await page.mouse.down({ button, clickCount });
        await page.mouse.up({ button, clickCount });
      }
    }
  } finally {
    for (const key of modifiers) await page.keyboard.up(key).catch(ignore);
  }
}

async function moveTo(rig: Rig, target: Target): Promise<void> {
  const { page } = rig.tabs.current;
  if (!('ref' in target)) return page.mouse.move(onScreen(page, target).x, target.y);
  const element = await elementFor(page, target);
  await point(rig, element, (options) => element.hover(options));
}

/** The wheel moves whichever area lies under the pointer, as it does for a person. */
async function scroll(rig: Rig, { target, dx, dy }: Extract<Action, { type: 'scroll' }>): Promise<void> {
  const { page } = rig.tabs.current;
  if (target) await moveTo(rig, target);
  else if (await page.evaluate(scrollMainArea, { left: dx, top: dy })) return;
  else await page.mouse.move((page.viewportSize()?.width ?? 0) / 2, (page.viewportSize()?.height ?? 0) / 2);
  await page.mouse.wheel(dx, dy);
  // The page learns of the wheel a frame later.
  await rig.witness.quiet(page.mainFrame(), 1).catch(ignore);
}

/** Runs in the page. Scrolls the window, unless it is fixed or something that scrolls by itself is laid over it. */
function scrollMainArea(by: { left: number; top: number }): boolean {
  for (let node = document.elementFromPoint(innerWidth / 2, innerHeight / 2); node; node = node.parentElement) {
    if (getComputedStyle(node).position === 'fixed') return false;
  }
  const before = [scrollX, scrollY].join();
  scrollBy({ ...by, behavior: 'instant' });
  return [scrollX, scrollY].join() !== before;
}

async function drag(page: Page, path: Point[]): Promise<void> {
  const [start, ...rest] = path.map((stop) => onScreen(page, stop));
  if (!start || rest.length === 0) throw new Error('A drag needs at least two points.');
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  for (const { x, y } of rest) await page.mouse.move(x, y, { steps: 5 });
  await page.mouse.up();
}

function switchTab({ tabs }: Rig, index: number): void {
  const page = tabs.pages[index];
  if (!page) throw new Error(`There is no tab ${index}. The tabs are numbered 0 to ${tabs.pages.length - 1}.`);
  tabs.switchTo(page);
}
