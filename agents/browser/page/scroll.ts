import type { Point } from '../actions.ts';
import { ancestry, topmostAt } from './dom.ts';

/**
 * Scrolls what a person would mean by "the page": the window, else the area in the middle, else the
 * largest one. Where only the wheel can tell, as over a frame or a page that scrolls by script, it gives a point for it.
 */
export function scrollMainArea(by: { left: number; top: number; areaShare?: number }): 'moved' | 'at-end' | Point {
  const SHARES = [0.5, 0.05, 0.2, 0.35, 0.65, 0.8, 0.95];
  const isVertical = Math.abs(by.top) >= Math.abs(by.left);
  const root = document.scrollingElement ?? document.documentElement;
  const middle = { x: innerWidth / 2, y: innerHeight / 2 };

  const lineAt = (point: Point): Element[] => ancestry(topmostAt(point));
  const overflows = (area: Element): boolean =>
    isVertical ? area.scrollHeight > area.clientHeight + 1 : area.scrollWidth > area.clientWidth + 1;
  const overflowOf = (area: Element): string => getComputedStyle(area)[isVertical ? 'overflowY' : 'overflowX'];
  const scrolls = (area: Element): boolean => area !== root && overflows(area) && /auto|scroll/.test(overflowOf(area));
  const sizeOf = (area: Element): number => area.clientWidth * area.clientHeight;

  function moves(area: Element): boolean {
    const before = [area.scrollLeft, area.scrollTop].join();
    const most = by.areaShare && area !== root ? by.areaShare * area.clientHeight : Infinity;
    area.scrollBy({ left: by.left, top: Math.max(-most, Math.min(by.top, most)), behavior: 'instant' });
    return [area.scrollLeft, area.scrollTop].join() !== before;
  }

  const inMiddle = lineAt(middle);
  const isLaidOver = inMiddle.some((node) => getComputedStyle(node).position === 'fixed');
  const isLocked = [document.documentElement, document.body].some((node) => node && overflowOf(node) === 'hidden');
  const page = overflows(root) ? [root] : [];
  const nearest = [...(isLaidOver || isLocked ? [] : page), ...inMiddle.filter(scrolls)];
  if (nearest.some(moves)) return 'moved';
  if (inMiddle[0]?.matches('iframe, frame, embed, object')) return middle;
  if (nearest.length > 0) return 'at-end';

  // The wheel would zoom a map in the middle, where the list beside it is meant.
  const grid = SHARES.flatMap((across) => SHARES.map((down) => ({ x: across * innerWidth, y: down * innerHeight })));
  const [largest] = [...new Set(grid.flatMap(lineAt))].filter(scrolls).sort((a, b) => sizeOf(b) - sizeOf(a));
  const area = largest ?? (isLaidOver ? undefined : page[0]);
  if (!area) return middle;
  return moves(area) ? 'moved' : 'at-end';
}

/** The height of the area that the wheel moves over an element, or 0 where it zooms, as over a map. */
export function heightOfAreaAround(element: Element): number {
  for (const node of ancestry(element).slice(0, -1)) {
    const { overflowY, cursor } = getComputedStyle(node);
    if (node.scrollHeight > node.clientHeight + 1 && /auto|scroll/.test(overflowY)) return node.clientHeight;
    if (node.matches('canvas') || /grab|move/.test(cursor)) return 0;
  }
  return innerHeight;
}
