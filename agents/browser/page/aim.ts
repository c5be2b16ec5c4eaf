import type { Point } from '../actions.ts';
import { ancestry, listen, onOneLine, PRESS_EVENTS, topmostAt } from './dom.ts';
import { hasRef } from './survey/references.ts';

/** Where an element can be pressed, or what is in the way. */
export interface Aim {
  /** The points of its frame at which a press reaches it, the most central first. */
  points: Point[];
  isInFrame: boolean;
  isDisabled: boolean;
  isConnected: boolean;
  /** What lies over it, if no point is free. A field's own placeholder or an editor's text is `isDecoration`. */
  cover?: { text: string; isDecoration: boolean };
  /** Differs from one look to the next while the element or its cover is still moving or fading. */
  layout: string;
}

export interface AimOptions {
  /** Holds back the next press if it misses the element, until `endPress`. */
  guardsPress?: boolean;
  /** For an iframe: the points inside it that are to be tried. */
  inner?: Point[];
}

const guards = new WeakMap<Element, { listening: AbortController; hasMissed?: boolean }>();

export function aimAt(element: Element, { guardsPress, inner }: AimOptions): Aim {
  const SHARES = [0.5, 0.25, 0.75, 0.06, 0.94];
  const labels = [...((element as HTMLInputElement).labels ?? [])];
  const around = ancestry(element);

  function reaches(hit: Element | null): boolean {
    if (!hit || hit === element) return Boolean(hit);
    const line = ancestry(hit);
    const link = hit.closest('a')?.href;
    // Styled checkboxes lie under their labels, and the title of a card under the link that spans the card.
    if (line.includes(element) || (link && link === element.closest('a')?.href)) return true;
    if (!link && labels.some((label) => line.includes(label))) return true;
    if (!around.includes(hit) || hit.matches('html, body')) return false;
    // A hit test on text in a slot gives its host. On an icon that ignores the pointer, it gives the icon's parent.
    if (hit.shadowRoot && element.querySelector('slot')) return true;
    const letsThrough = getComputedStyle(element).pointerEvents === 'none';
    return letsThrough && (!element.matches('a, button') || getComputedStyle(hit).cursor === 'pointer');
  }

  function pointsIn(box: DOMRect): Point[] {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) return [];
    return SHARES.flatMap((down) => SHARES.map((across) => ({ x: left + across * width, y: top + down * height })));
  }

  /** A line or a ring fills little of its box. */
  function alongOutline(): Point[] {
    if (!(element instanceof SVGGeometryElement)) return [];
    const [length, matrix] = [element.getTotalLength(), element.getScreenCTM() ?? undefined];
    return SHARES.map((share) => {
      const { x, y } = element.getPointAtLength(share * length);
      const point = new DOMPoint(x, y).matrixTransform(matrix);
      return { x: point.x, y: point.y };
    });
  }

  function candidates(): Point[] {
    const box = element.getBoundingClientRect();
    if (inner) {
      const scale = box.width / (element as HTMLElement).offsetWidth;
      const { paddingLeft, paddingTop } = getComputedStyle(element);
      const [left, top] = [element.clientLeft + parseFloat(paddingLeft), element.clientTop + parseFloat(paddingTop)];
      return inner.map(({ x, y }) => ({ x: box.x + (left + x) * scale, y: box.y + (top + y) * scale }));
    }
    // An element may have no box of its own, or an empty one around floating content.
    const contents = new Range();
    contents.selectNodeContents(element);
    const parts = [box.width * box.height > 0 ? element : contents, ...labels];
    return [...parts.flatMap((part) => [...part.getClientRects()].slice(0, 8)).flatMap(pointsIn), ...alongOutline()];
  }

  /** A row may have a link or an icon of its own in the middle. A control that fills most of it stands for it. */
  function isInnerControl(hit: Element): boolean {
    const control = ancestry(hit).find((one) => one.matches('a[href], button, input, select') || hasRef(one));
    if (!control || control === element || !element.contains(control)) return false;
    // A label counts as part of its input, except where the label holds a link.
    if (element.matches('label')) return control.matches('a[href], button');
    const [part, whole] = [control.getBoundingClientRect(), element.getBoundingClientRect()];
    return part.width * part.height < (whole.width * whole.height) / 2;
  }

  function freePoints(): Point[] {
    const all = candidates();
    const isFree = (point: Point): boolean => reaches(topmostAt(point));
    const isOwn = (point: Point): boolean => isFree(point) && !isInnerControl(topmostAt(point)!);
    // Hit tests are slow on a large page. Only a frame needs more than one point, as its parent may cover some.
    if (window === top) return [all.find(isOwn) ?? all.find(isFree) ?? []].flat();
    return all.some(isOwn) ? all.filter(isOwn) : all.filter(isFree);
  }

  function isDecoration(cover: Element): boolean {
    const line = ancestry(cover);
    const shared = line.findIndex((node) => around.includes(node));
    const layers = line.slice(0, shared);
    const isLaidOver = (node: Element): boolean =>
      node.matches('dialog, [role$=dialog], [popover]') || getComputedStyle(node).position === 'fixed';
    if (layers.some(isLaidOver) || element.closest('[inert]') || cover.matches('html')) return false;
    const { width, height } = element.getBoundingClientRect();
    const isStandIn = Math.min(width, height) < 12 || getComputedStyle(element).opacity === '0';
    return isStandIn || (layers.at(-1)?.getBoundingClientRect().height ?? 0) <= 2 * height + 20;
  }

  function guardPress(): void {
    const guard: ReturnType<typeof guards.get> = { listening: new AbortController() };
    const onPress = (event: Event): void => {
      if (!event.isTrusted || !(guard.hasMissed ??= !reaches(event.composedPath()[0] as Element))) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    for (const type of PRESS_EVENTS) listen(type, onPress, { signal: guard.listening.signal });
    endPress(element);
    guards.set(element, guard);
  }

  const points = freePoints();
  if (guardsPress) guardPress();
  const [middle] = points.length > 0 ? [] : candidates();
  const cover = middle && topmostAt(middle);
  const looks = (node: Element): unknown => [node.getBoundingClientRect(), getComputedStyle(node).opacity];
  const isBackdrop = cover && around.includes(cover);
  return {
    points,
    isInFrame: window !== top,
    isDisabled: element.matches(':disabled, [aria-disabled=true]'),
    isConnected: element.isConnected,
    cover: cover
      ? {
          text: isBackdrop ? '' : onOneLine((cover as HTMLElement).innerText),
          isDecoration: isDecoration(cover),
        }
      : undefined,
    layout: points.length > 0 ? '' : JSON.stringify([...around, ...(cover ? ancestry(cover) : [])].map(looks)),
  };
}

/** Lifts the guard, and says whether it held a press back. */
export function endPress(element: Element): boolean {
  const guard = guards.get(element);
  guards.delete(element);
  guard?.listening.abort();
  return guard?.hasMissed ?? false;
}

/** The element, or the nearest one around it that is laid out, such as the player of a bar that has been hidden. */
export const drawnPartOf = (element: Element): Element | undefined =>
  ancestry(element).find((one) => one.getClientRects().length > 0);

export function bringToMiddle(element: Element): void {
  const labels = element.matches('[type=checkbox], [type=radio]')
    ? [...((element as HTMLInputElement).labels ?? [])]
    : [];
  const shown = labels.find((label) => label.checkVisibility()) ?? element;
  shown.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
}
