import type { ElementHandle, Frame, Page } from '@playwright/test';
import type { Point, Target } from '../actions.ts';
import { surveyedElement } from '../observe/surveyFrames.ts';
import { elementAt } from '../page/element.ts';
import { quote } from '../record/words.ts';
import { isRef } from '../playwrightInternals.ts';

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
