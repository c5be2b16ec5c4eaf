import { setTimeout as sleep } from 'node:timers/promises';
import type { ElementHandle, Page } from '@playwright/test';
import type { Action, Point, Target } from '../actions.ts';
import { ifAnswered, ignore } from '../../../util/timeouts.ts';
import type { Aim, AimOptions } from '../page/aim.ts';
import { quote } from '../record/words.ts';
import { elementInPage, inPage } from '../session/pageScript.ts';
import type { BrowserSession } from '../session/session.ts';
import { NOTHING_SCROLLED } from '../session/inputMonitor.ts';
import { elementFor, onScreen } from './target.ts';

/** We wait this share of the page timeout for a covering element to go away, and longer if it moves or fades. */
const COVERED_SHARE = 0.2;
const POLL_MS = 50;
const MOST_PRESSES = 5;
/** A map keeps moving if the button is released while the pointer is in motion. */
const DRAG_REST_MS = 120;
/** Keeps the last rows of an area in sight after it has scrolled. */
const AREA_SHARE = 0.8;
const WHEEL_NOTCH = 100;

/** Aims at an element, then through each frame around it, so that the points are the screen's. */
async function aimOnScreen(element: ElementHandle<Element>, options: AimOptions): Promise<Aim> {
  const aim = await inPage(element, 'aimAt', options);
  const frame = aim.isInFrame && aim.points.length > 0 && (await element.ownerFrame());
  if (!frame) return aim;
  const owner = (await frame.frameElement()) as ElementHandle<Element>;
  const { points, cover, layout } = await aimOnScreen(owner, { inner: aim.points });
  return { ...aim, points, layout, cover: cover && { ...cover, isDecoration: false } };
}

/** Moves one pixel aside first, because a page gets no event if the pointer is at the point already. */
async function arriveAt({ mouse }: Page, { x, y }: Point): Promise<void> {
  for (const aside of [1, 0]) await mouse.move(x + aside, y);
}

/** Moves the pointer to where an element is, which wakes a player's bar and closes a menu that only hovering held open. */
async function approach(page: Page, element: ElementHandle<Element>): Promise<void> {
  const box = await (await elementInPage(element, 'drawnPartOf'))?.boundingBox();
  if (box) await arriveAt(page, { x: box.x + box.width / 2, y: box.y + box.height / 2 });
}

/** Waits until the target can be reached, or until `isEnough`. Throws what is in the way. */
async function waitUntilReachable(
  session: BrowserSession,
  find: () => Promise<ElementHandle<Element>>,
  { guardsPress, isEnough }: { guardsPress?: boolean; isEnough?: (aim: Aim) => boolean } = {},
): Promise<[Aim, ElementHandle<Element>]> {
  const { tabs, passwords, pageTimeoutMs } = session;
  let [start, changed, layout] = [0, 0, ''];
  for (let tries = 0; ; tries++) {
    // It is looked for anew each time, since it may be drawn again, or become something else, while we wait.
    const element = await find();
    const aim = await aimOnScreen(element, { guardsPress });
    if (aim.points.length > 0 || (aim.isConnected && isEnough?.(aim) && (tries > 0 || aim.isDisabled)))
      return [aim, element];
    if (guardsPress) await inPage(element, 'endPress');
    if (tries === 0) start = Date.now();
    if (aim.layout !== layout) [changed, layout] = [Date.now(), aim.layout];
    if (tries > 1 && Date.now() > Math.min(changed + pageTimeoutMs * COVERED_SHARE, start + pageTimeoutMs)) {
      if (!aim.isConnected) throw new Error('It is no longer on the page.');
      if (!aim.cover) throw new Error('It is hidden, or out of reach of the screen.');
      const { text } = aim.cover;
      const cover = text ? `An element that says ${quote(passwords.scrub(text), 100)}` : 'Another element';
      throw new Error(`${cover} covers it. Close or scroll past that first.`);
    }
    // The pointer goes first, so that the page is scrolled only if that does not help.
    if (tries > 0 || !aim.cover) await inPage(element, 'bringToMiddle');
    if (tries < 2) await approach(tabs.current.page, element);
    await sleep(POLL_MS);
  }
}

/** Throws if a person could not get at a field. Sites often hide the real one under a styled stand-in. */
export async function requireUncovered(session: BrowserSession, field: ElementHandle<Element>): Promise<void> {
  await waitUntilReachable(session, async () => field, { isEnough: ({ cover }) => !cover || cover.isDecoration });
}

/** Presses a free part of the element. A press that misses it, because something has moved, is tried again. */
export async function clickOn(
  session: BrowserSession,
  target: { ref: string },
  options?: Parameters<Page['mouse']['click']>[2],
): Promise<void> {
  const { page } = session.tabs.current;
  const find = (): Promise<ElementHandle<Element>> => elementFor(session, target);
  for (let presses = 0; presses < MOST_PRESSES; presses++) {
    const [aim, element] = await waitUntilReachable(session, find, {
      guardsPress: true,
      isEnough: ({ isDisabled }) => isDisabled,
    });
    let hasMissed: boolean | undefined;
    try {
      if (aim.isDisabled) throw new Error('It is disabled.');
      await page.mouse.click(aim.points[0]!.x, aim.points[0]!.y, options);
    } finally {
      // A page does not answer while it navigates away, which shows that the press worked.
      hasMissed = await ifAnswered(session.pageTimeoutMs * COVERED_SHARE, inPage(element, 'endPress'));
    }
    if (!hasMissed) return;
  }
  throw new Error('It keeps moving away from the pointer, so it was not clicked.');
}

export async function click(
  session: BrowserSession,
  { target, button, count = 1, modifiers = [] }: Extract<Action, { type: 'click' }>,
): Promise<void> {
  const { page } = session.tabs.current;
  try {
    for (const key of modifiers) await page.keyboard.down(key);
    if (target && 'ref' in target) {
      await clickOn(session, target, { button, clickCount: count });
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

export async function moveTo(session: BrowserSession, target: Target, isHover = false): Promise<void> {
  const { page } = session.tabs.current;
  const [aim] = 'ref' in target ? await waitUntilReachable(session, () => elementFor(session, target)) : [];
  const point = aim?.points[0] ?? onScreen(page, target as Point);
  await (isHover ? arriveAt(page, point) : page.mouse.move(point.x, point.y));
}

/** The wheel moves whichever area lies under the pointer, as it does for a person. */
export async function scroll(
  session: BrowserSession,
  { target, dx, dy, fitsArea }: Extract<Action, { type: 'scroll' }>,
): Promise<void> {
  const { page } = session.tabs.current;
  const areaShare = fitsArea ? AREA_SHARE : undefined;
  const where = target ?? (await inPage(page.mainFrame(), 'scrollMainArea', { left: dx, top: dy, areaShare }));
  if (where === 'at-end') session.notices.add(NOTHING_SCROLLED);
  if (typeof where === 'string') return;
  await moveTo(session, where);
  const height = fitsArea ? await inPage(await elementFor(session, where), 'heightOfAreaAround') : Infinity;
  const most = Math.round(height * AREA_SHARE) || WHEEL_NOTCH;
  await page.mouse.wheel(dx, Math.max(-most, Math.min(dy, most)));
  // The page learns of the wheel a frame later.
  await inPage(page.mainFrame(), 'waitForIdle', 1).catch(ignore);
}

export async function drag(page: Page, path: Point[]): Promise<void> {
  const [start, ...rest] = path.map((stop) => onScreen(page, stop));
  if (!start || rest.length === 0) throw new Error('A drag needs at least two points.');
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  for (const { x, y } of rest) await page.mouse.move(x, y, { steps: 5 });
  await sleep(DRAG_REST_MS);
  await page.mouse.up();
}
