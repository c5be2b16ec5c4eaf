// Follows `overflow`, `clip`, `clip-path` and `contain` down the document.
import type { ScrollRoom } from '../facts.ts';
import { listeningOf } from './listeners.ts';
import type { Rect } from './parts.ts';

/** The part of the page that can be seen now, and the part that scrolling can bring into view. */
export interface ClipArea {
  shown: Rect;
  reach: Rect;
}

/** An element's clip depends on its position, since absolute and fixed elements escape some of their ancestors. */
export type Clips = Record<'flow' | 'absolute' | 'fixed', ClipArea>;

const NOTHING: Rect = { left: 0, top: 0, right: 0, bottom: 0 };

export const windowRect = (): Rect => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
const cut = (a: Rect, b: Rect): Rect => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});
const narrow = ({ shown, reach }: ClipArea, to: Rect): ClipArea => ({ shown: cut(shown, to), reach: cut(reach, to) });
const widen = (box: Rect, by?: ScrollRoom): Rect =>
  by
    ? {
        left: box.left - by.left,
        top: box.top - by.above,
        right: box.right + by.right,
        bottom: box.bottom + by.below,
      }
    : box;

/** Undefined if it is a pixel or less across, the size to which text for screen readers is cut. */
export function overlap(a: Rect, b: Rect): Rect | undefined {
  const both = cut(a, b);
  return both.right - both.left > 1 && both.bottom - both.top > 1 ? both : undefined;
}

function roomIn(area: Element, style: CSSStyleDeclaration, across: boolean, down: boolean): ScrollRoom | undefined {
  const width = across ? area.scrollWidth - area.clientWidth : 0;
  const height = down ? area.scrollHeight - area.clientHeight : 0;
  if (width <= 1 && height <= 1) return undefined;
  // An area that starts at its right or its bottom counts backwards from there.
  const flow = style.display.endsWith('flex') ? style.flexDirection : '';
  const left = width && area.scrollLeft + ((style.direction === 'rtl') === (flow === 'row-reverse') ? 0 : width);
  const above = height && area.scrollTop + (flow === 'column-reverse' ? height : 0);
  return { above, below: height - above, left, right: width - left };
}

/** Undefined if the document is no larger than its window. */
export function windowRoom(): ScrollRoom | undefined {
  const root = document.documentElement;
  const { direction } = getComputedStyle(document.body ?? root);
  return roomIn(document.scrollingElement ?? root, { direction, display: '' } as CSSStyleDeclaration, true, true);
}

/** The box around what `clip` or `clip-path` leaves. Hit-testing settles the exact shape. */
function shapeOf({ clip, clipPath }: CSSStyleDeclaration, isPlaced: boolean, box: Rect): Rect | undefined {
  const length = (text: string, whole: number): number => parseFloat(text) * (text.endsWith('%') ? whole / 100 : 1);
  const x = (text: string): number => length(text, box.right - box.left);
  const y = (text: string): number => length(text, box.bottom - box.top);
  if (isPlaced && clip !== 'auto') {
    const [top, right, bottom, left] = clip.slice(5).split(',').map(parseFloat) as [number, number, number, number];
    return {
      left: box.left + (left || 0),
      top: box.top + (top || 0),
      right: Number.isNaN(right) ? box.right : box.left + right,
      bottom: Number.isNaN(bottom) ? box.bottom : box.top + bottom,
    };
  }
  if (clipPath === 'none') return undefined;
  if (/^(circle|ellipse)\(0(px|%)/.test(clipPath)) return NOTHING;
  const [, shape, sizes = ''] = /^(inset|polygon)\(([-\d.px%, ]+?)( round .*)?\)/.exec(clipPath) ?? [];
  const values = sizes.split(/,? /);
  if (shape === 'inset') {
    const [top = '0', right = top, bottom = top, left = right] = values;
    return widen(box, { above: -y(top), right: -x(right), below: -y(bottom), left: -x(left) });
  }
  if (!shape) return undefined;
  const xs = values.filter((_, index) => index % 2 === 0).map((value) => box.left + x(value));
  const ys = values.filter((_, index) => index % 2 === 1).map((value) => box.top + y(value));
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

/** The window takes over the overflow of the root, or else of the body. */
function clipsContents(element: Element, { display }: CSSStyleDeclaration): boolean {
  if (element === document.documentElement) return false;
  if (element === document.body) return getComputedStyle(document.documentElement).overflow !== 'visible';
  return element instanceof SVGSVGElement || !/^(inline|contents|table-row.*)$/.test(display);
}

function holdsFixed(style: CSSStyleDeclaration): boolean {
  return (
    [style.transform, style.translate, style.scale, style.filter, style.backdropFilter, style.perspective].some(
      (value) => value !== 'none',
    ) || /transform|paint|layout|strict|content/.test(style.willChange + style.contain)
  );
}

/** The clip of the element itself, those of its contents, and how far a person can scroll it. */
export function clipsOf(
  element: Element,
  style: CSSStyleDeclaration,
  box: Rect,
  outer: Clips,
): [ClipArea, Clips, ScrollRoom?] {
  const { position } = style;
  const isPlaced = position === 'absolute' || position === 'fixed';
  let { flow, absolute, fixed } = outer;
  if (isPlaced) flow = outer[position];
  const shape = shapeOf(style, isPlaced, box);
  if (shape) [flow, absolute, fixed] = [narrow(flow, shape), narrow(absolute, shape), narrow(fixed, shape)];
  const own = flow;
  if (!element.hasChildNodes() && !element.shadowRoot && element.localName !== 'textarea') return [own, outer];

  let room: ScrollRoom | undefined;
  const isContained = /paint|strict|content/.test(style.contain);
  if ((style.overflow !== 'visible' || isContained) && clipsContents(element, style)) {
    const { overflowX, overflowY } = style;
    const [across, down] = [overflowX, overflowY].map((overflow) => isContained || overflow !== 'visible');
    const inside = {
      left: across ? box.left : -Infinity,
      right: across ? box.right : Infinity,
      top: down ? box.top : -Infinity,
      bottom: down ? box.bottom : Infinity,
    };
    flow = narrow(own, inside);
    // A virtual list hides its overflow, and moves when it hears the wheel.
    const scrollsDown = /auto|scroll/.test(overflowY) || (overflowY === 'hidden' && listeningOf(element)?.wheels);
    room = roomIn(element, style, /auto|scroll/.test(overflowX), Boolean(scrollsDown));
    if (room && overlap(flow.reach, box)) flow.reach = widen(flow.reach, room);
  }
  if (element.firstElementChild || element.shadowRoot) {
    if (holdsFixed(style)) absolute = fixed = flow;
    else if (position !== 'static') absolute = flow;
  }
  return [own, { flow, absolute, fixed }, room];
}

/** The clips of a document that is seen through `shown`. */
export function clipsOfWindow(shown = windowRect()): Clips {
  const reach = windowRect();
  const fixed = { shown: cut(shown, reach), reach };
  const flow = { ...fixed, reach: widen(reach, windowRoom()) };
  return { flow, absolute: flow, fixed };
}
