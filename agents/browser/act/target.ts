import type { ElementHandle, Frame, Page } from '@playwright/test';
import { ifAnswered } from '../../../util/timeouts.ts';
import type { Point, Target } from '../actions.ts';
import { hasDocument, isRef } from '../playwrightInternals.ts';
import { quote } from '../record/words.ts';
import { isHung } from '../session/frames.ts';
import { elementInPage } from '../session/pageScript.ts';
import type { BrowserSession } from '../session/session.ts';

const OWN_REF = /^(f\d+)?x\d+$/;

/**
 * The element that the agent means, even if the page has drawn it anew. It fails at once if that is gone or has become
 * something else. With `wantsField`, a styled cover gives the real field that it hides.
 */
export async function elementFor(
  { tabs, passwords, navigationTimeoutMs, pageTimeoutMs }: BrowserSession,
  target: Target,
  wantsField = false,
): Promise<ElementHandle<Element>> {
  const { page, ownRefs } = tabs.current;
  if (!('ref' in target)) return elementUnder(page.mainFrame(), onScreen(page, target));
  const ref = ownRefs.get(target.ref) ?? target.ref;
  const frames = OWN_REF.test(ref) ? page.frames().filter((frame) => hasDocument(frame) && !isHung(frame)) : [];
  for (const frame of frames) {
    const ms = frame === page.mainFrame() ? navigationTimeoutMs : pageTimeoutMs / 2;
    const found = await ifAnswered(ms, elementInPage(frame, 'findAgain', ref, wantsField));
    if (!found) continue;
    if (!('now' in found)) return found;
    const now = found.now && `, and now says ${quote(passwords.scrub(found.now), 100)}`;
    throw new Error(`It has changed since you saw it${now}. Nothing was done.`);
  }
  // Where the survey could not be made, only Playwright knows the reference.
  const locator = isRef(ref) ? page.getByRef(ref) : undefined;
  if (!(await locator?.count().catch(() => 0)))
    throw new Error(`There is no element ${quote(target.ref)} on the page. Use a reference from the latest snapshot.`);
  return (await locator!.elementHandle({ timeout: pageTimeoutMs })) as ElementHandle<Element>;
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
  const element = await elementInPage(frame, 'elementAt', { x: point.x - origin.x, y: point.y - origin.y });
  if (!element) throw new Error(`There is nothing at (${point.x}, ${point.y}).`);
  const inner = await element.contentFrame();
  const box = inner && (await element.boundingBox());
  return inner && box ? elementUnder(inner, point, box) : element;
}
