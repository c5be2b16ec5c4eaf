// Ways through a document as it is drawn, which is through slots and open shadow roots.
import type { Point } from '../actions.ts';
import { withBuiltIns } from './builtIns.ts';

export const parentOf = (node: Node): Element | null =>
  (node as Element).assignedSlot ?? node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host ?? null;

/** An element and those around it, from the inside out. */
export function ancestry(element?: Element | null): Element[] {
  const all: Element[] = [];
  for (; element; element = parentOf(element)) all.push(element);
  return all;
}

export function topmostAt({ x, y }: Point, root: Document | ShadowRoot = document): Element | null {
  const hit = root.elementFromPoint(x, y);
  return hit?.shadowRoot && hit.shadowRoot !== root ? (topmostAt({ x, y }, hit.shadowRoot) ?? hit) : hit;
}

export function focusedElement(): Element {
  let focused = document.activeElement ?? document.documentElement;
  while (focused.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return focused;
}

/** Whether an element is drawn in the window. Something else may still cover it. */
export function isInSight(element: Element): boolean {
  const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
  const isInWindow = Math.min(width, height) > 2 && right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
  return isInWindow && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

export const onOneLine = (text?: string | null): string => (text ?? '').replace(/\s+/g, ' ').trim();

/** A guard has to stop all of these to hold back a press, whichever button or finger made it. */
export const PRESS_EVENTS = [
  'pointerdown',
  'mousedown',
  'touchstart',
  'pointerup',
  'mouseup',
  'touchend',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
] as const;

/** Hears an event before the page's own elements do. */
export function listen<K extends keyof WindowEventMap>(
  type: K,
  act: (event: WindowEventMap[K], path: Element[]) => void,
  options: AddEventListenerOptions = { passive: true },
): void {
  const pathOf = (event: Event): Element[] => event.composedPath().filter((node) => node instanceof Element);
  addEventListener(type, (event) => withBuiltIns(() => act(event, pathOf(event))), { ...options, capture: true });
}
