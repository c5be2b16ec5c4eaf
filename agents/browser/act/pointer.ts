import { setTimeout as sleep } from 'node:timers/promises';
import type { ElementHandle, Page, Frame } from '@playwright/test';
import type { Action, Point, Target } from '../actions.ts';
import { ifAnswered, ignore } from '../../../util/timeouts.ts';
import { SURVEYOR_KEY, surveyedElement } from '../page/survey/survey.ts';
import { type Aim, aimAt, type AimOptions, endPress } from '../page/aim.ts';
import { heightOfAreaAround, scrollMainArea } from '../page/scroll.ts';
import { quote } from '../record/words.ts';
import type { BrowserSession } from '../session/session.ts';
import { NOTHING_SCROLLED } from '../session/inputMonitor.ts';
import { elementAt } from '../page/element.ts';
import { isRef } from '../playwrightInternals.ts';

/**
 * The share of the page timeout that we wait for a covering element to go away. If it moves or fades, we wait longer.
 */
const COVERED_SHARE = 0.2;
const POLL_MS = 50;
const MOST_PRESSES = 5;
/** A map keeps moving if the button is released while the pointer is in motion. */
const DRAG_REST_MS = 120;
/** Keeps the last rows of an area in sight after it has scrolled. */
const AREA_SHARE = 0.8;
const WHEEL_NOTCH = 100;

/** Fails at once for a stale reference, where Playwright would wait out its timeout. */
export async function elementFor(page: Page, target: Target): Promise<ElementHandle<Element>> {
  if (!('ref' in target)) return elementUnder(page.mainFrame(), onScreen(page, target));
  const surveyed = await surveyedElement(page, target.ref);
  if (surveyed) return surveyed;
  const locator = isRef(target.ref) ? page.getByRef(target.ref) : undefined;
  const isThere = await locator?.count().catch(() => 0);
  if (!locator || !isThere)
    throw new Error(`There is no element ${quote(target.ref)} on the page. Use a reference from the latest snapshot.`);
  return (await locator.elementHandle({ timeout: 5000 })) as ElementHandle<Element>;
}

function onScreen(page: Page, point: Point): Point {
  const { width, height } = page.viewportSize() ?? { width: Infinity, height: Infinity };
  if (point.x >= 0 && point.y >= 0 && point.x <= width && point.y <= height) return point;
  throw new Error(`The point (${point.x}, ${point.y}) is outside the ${width} by ${height} screen.`);
}

async function elementUnder(
  frame: Frame,
  point: Point,
  origin: Point = { x: 0, y: 0 },
): Promise<ElementHandle<Element>> {
  const element = (await frame.evaluateHandle(elementAt, { x: point.x - origin.x, y: point.y - origin.y })).asElement();
  if (!element) throw new Error(`There is nothing at (${point.x}, ${point.y}).`);
  const inner = await element.contentFrame();
  const box = inner && (await element.boundingBox());
  return inner && box ? elementUnder(inner, point, box) : element;
}

/** Aims at an element, then through each frame around it, so that the points are the screen's. */
async function aimOnScreen(element: ElementHandle<Element>, options: AimOptions): Promise<Aim> {
  const aim = await element.evaluate(aimAt, { ...options, surveyorKey: SURVEYOR_KEY });
  const frame = aim.isInFrame && aim.points.length > 0 && (await element.ownerFrame());
  if (!frame) return aim;
  const owner = (await frame.frameElement()) as ElementHandle<Element>;
  const { points, cover, layout } = await aimOnScreen(owner, { scroll: 'never', inner: aim.points });
  if (points.length === 0 && options.scroll === 'if-needed')
    return aimOnScreen(element, { ...options, scroll: 'always' });
  return { ...aim, points, layout, cover: cover && { ...cover, isDecoration: false } };
}

/** Waits until the element can be reached, or until `isEnough`. Throws what is in the way. */
async function waitForAim(
  { passwords, pageTimeoutMs }: BrowserSession,
  element: ElementHandle<Element>,
  { guardsPress, isEnough }: { guardsPress?: boolean; isEnough?: (aim: Aim) => boolean } = {},
): Promise<Aim> {
  const start = Date.now();
  let aim = await aimOnScreen(element, { scroll: 'if-needed', guardsPress });
  for (let changed = start; aim.points.length === 0 && !isEnough?.(aim);) {
    if (!aim.isConnected) throw new Error('It is no longer on the page.');
    if (Date.now() > Math.min(changed + pageTimeoutMs * COVERED_SHARE, start + pageTimeoutMs)) {
      if (!aim.cover) throw new Error('It is hidden, or out of reach of the screen.');
      const { text } = aim.cover;
      const cover = text ? `An element that says ${quote(passwords.scrub(text), 100)}` : 'Another element';
      throw new Error(`${cover} covers it. Close or scroll past that first.`);
    }
    await sleep(POLL_MS);
    const { layout } = aim;
    aim = await aimOnScreen(element, { scroll: 'if-needed', guardsPress });
    if (aim.layout !== layout) changed = Date.now();
  }
  return aim;
}

/** Throws if a person could not get at a field. Sites often hide the real one under a styled stand-in. */
export async function requireUncovered(session: BrowserSession, field: ElementHandle<Element>): Promise<void> {
  await waitForAim(session, field, { isEnough: ({ cover }) => !cover || cover.isDecoration });
}

/** Presses a free part of the element. A press that misses it, because something has moved, is tried again. */
export async function clickElement(
  session: BrowserSession,
  element: ElementHandle<Element>,
  options?: Parameters<Page['mouse']['click']>[2],
): Promise<void> {
  const { page } = session.tabs.current;
  for (let presses = 0; presses < MOST_PRESSES; presses++) {
    let hasMissed: boolean | undefined;
    try {
      const aim = await waitForAim(session, element, { guardsPress: true, isEnough: ({ isDisabled }) => isDisabled });
      if (aim.isDisabled) throw new Error('It is disabled.');
      await page.mouse.click(aim.points[0]!.x, aim.points[0]!.y, options);
    } finally {
      // A page does not answer while it navigates away, which shows that the press worked.
      hasMissed = await ifAnswered(session.pageTimeoutMs * COVERED_SHARE, element.evaluate(endPress));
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
      await clickElement(session, await elementFor(page, target), { button, clickCount: count });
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

export async function moveTo(session: BrowserSession, target: Target): Promise<void> {
  const { page } = session.tabs.current;
  const { x, y } =
    'ref' in target ? (await waitForAim(session, await elementFor(page, target))).points[0]! : onScreen(page, target);
  await page.mouse.move(x, y);
}

/** The wheel moves whichever area lies under the pointer, as it does for a person. */
export async function scroll(
  session: BrowserSession,
  { target, dx, dy, fitsArea }: Extract<Action, { type: 'scroll' }>,
): Promise<void> {
  const { page } = session.tabs.current;
  const areaShare = fitsArea ? AREA_SHARE : undefined;
  const where = target ?? (await page.evaluate(scrollMainArea, { left: dx, top: dy, areaShare }));
  if (where === 'at-end') session.notices.add(NOTHING_SCROLLED);
  if (typeof where === 'string') return;
  await moveTo(session, where);
  const height = fitsArea ? await (await elementFor(page, where)).evaluate(heightOfAreaAround) : Infinity;
  const most = Math.round(height * AREA_SHARE) || WHEEL_NOTCH;
  await page.mouse.wheel(dx, Math.max(-most, Math.min(dy, most)));
  // The page learns of the wheel a frame later.
  await session.inputMonitor.waitForIdle(page.mainFrame(), 1).catch(ignore);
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
