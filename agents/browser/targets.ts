import type { ElementHandle, Frame, Page } from '@playwright/test';
import type { Point, Target } from './actions.ts';
import { elementAt, findObstacle } from './page/element.ts';
import type { Rig } from './rig.ts';
import { quote } from './words.ts';

/** An overlay that is fading out gets this share of our patience. */
const COVERED_SHARE = 0.2;

/** Fails at once for a stale reference, where Playwright would wait out its timeout. */
export async function elementFor(page: Page, target: Target): Promise<ElementHandle<Element>> {
  if (!('ref' in target)) return elementUnder(page.mainFrame(), onScreen(page, target));
  const locator = /^(f\d+)?e\d+$/.test(target.ref) ? page.getByRef(target.ref) : undefined;
  const isThere = await locator?.count().catch(() => 0);
  if (!locator || !isThere)
    throw new Error(`There is no element ${quote(target.ref)} on the page. Use a reference from the latest snapshot.`);
  return (await locator.elementHandle({ timeout: 5000 })) as ElementHandle<Element>;
}

export function onScreen(page: Page, point: Point): Point {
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

/** Clicks or hovers, saying quickly and plainly why not if it cannot. */
export async function point(
  { passwords, patienceMs }: Rig,
  element: ElementHandle<Element>,
  use: (options: { timeout: number; force: boolean }) => Promise<void>,
): Promise<void> {
  const obstacle = await element.evaluate(findObstacle);
  if (obstacle?.kind === 'disabled') throw new Error('It is disabled.');
  const isCovered = obstacle?.kind === 'cover';
  try {
    await use({ timeout: patienceMs * (isCovered ? COVERED_SHARE : 2), force: Boolean(obstacle) && !isCovered });
  } catch (error) {
    const log = String(error);
    // Once the press has begun, trying again could click twice.
    if (/performing \w+ action/.test(log) && !log.includes('intercepts pointer events')) throw error;
    if (isCovered) {
      const cover = obstacle.text
        ? `An element that says ${quote(passwords.scrub(obstacle.text), 100)}`
        : 'Another element';
      throw new Error(`${cover} covers it. Close or scroll past that first.`, { cause: error });
    }
    // Something keeps moving it, as a carousel does.
    if (!log.includes('element is not stable') || log.includes('intercepts pointer events')) throw error;
    await use({ timeout: patienceMs, force: true });
  }
}
