// Finds by hit-testing what lies over what.
import type { Point } from '../../actions.ts';
import { ancestry, parentOf } from '../dom.ts';
import type { Rect } from './parts.ts';

const SOLID = 0.8;
const SHARES = [0.5, 0.1, 0.9, 0.3, 0.7];

const holds = (area: Rect, { x, y }: Point): boolean =>
  x >= area.left && x <= area.right && y >= area.top && y <= area.bottom;
export const alphaOf = (colour: string): number => Number(/(?:^rgba.*,|\/) ([\d.]+)\)$/.exec(colour)?.[1] ?? 1);
export const ignoresPointer = (style: CSSStyleDeclaration): boolean =>
  style.pointerEvents === 'none' || style.getPropertyValue('interactivity') === 'inert';

/** The elements at a point, from the top down. */
export function stackAt(point: Point, root: Document | ShadowRoot = document): Element[] {
  return root
    .elementsFromPoint(point.x, point.y)
    .filter((element) => element.getRootNode() === root)
    .flatMap((element) => (element.shadowRoot ? [...stackAt(point, element.shadowRoot), element] : element));
}

/** A gradient is usually a tint or a fade, so it counts as half. */
function backgroundOf(style: CSSStyleDeclaration): number {
  const image = style.backgroundImage;
  const isBlurred = style.backdropFilter !== 'none';
  const alpha = image.includes('url(') || isBlurred ? 1 : image === 'none' ? 0 : 0.5;
  return Math.max(alpha, alphaOf(style.backgroundColor)) * Number(style.opacity);
}

/** A tint over a card leaves its text in sight. The same tint over the window is the veil under a dialog. */
function hides(cover: Element, point: Point, isAncestor: boolean, hasModal: boolean): boolean {
  if (cover.matches(':modal')) return !isAncestor;
  const box = cover.getBoundingClientRect();
  const isLarge = box.width * box.height > (innerWidth * innerHeight) / 2;
  const style = getComputedStyle(cover);
  if (hasModal && isLarge && !isAncestor && style.position === 'fixed') return true;
  if (!cover.checkVisibility({ opacityProperty: true })) return false;
  const isOwnPaint = !isAncestor && holds(box, point);
  if (isOwnPaint && cover.matches('img, video, iframe, embed, object')) return Number(style.opacity) >= SOLID;
  const pseudos = ['::before', '::after']
    .map((pseudo) => getComputedStyle(cover, pseudo))
    .filter(({ content, position }) => content !== 'none' && /absolute|fixed/.test(position))
    .filter(({ width, height }) => parseFloat(width) * parseFloat(height) >= (box.width * box.height) / 2);
  return [...(isOwnPaint ? [style] : []), ...pseudos].some(
    (layer) => backgroundOf(layer) >= (isLarge || layer.position === 'fixed' ? 0.05 : SOLID),
  );
}

/** Used for elements that hit tests ignore. It compares the outermost stacking layers that the two do not share. */
function isAbove(cover: Element, element: Element): boolean {
  const [ours, theirs] = [ancestry(element), ancestry(cover)];
  if (ours.includes(cover) || theirs.includes(element)) return false;
  const level = (chain: Element[], other: Element[]): number => {
    const own = chain.filter((one) => !other.includes(one));
    if (own.some((one) => one.matches(':modal, :popover-open'))) return Infinity;
    const styles = own.map((one) => getComputedStyle(one));
    const stacked = styles.findLast(({ zIndex }) => zIndex !== 'auto');
    if (stacked) return Number(stacked.zIndex);
    return styles.some(({ position, transform }) => position !== 'static' || transform !== 'none') ? 0 : -0.5;
  };
  const [above, below] = [level(theirs, ours), level(ours, theirs)];
  const isLater = element.compareDocumentPosition(cover) & Node.DOCUMENT_POSITION_FOLLOWING;
  return above === below ? above >= 0 && Boolean(isLater) : above > below;
}

/** What hides an element or a piece of text at a point: false if nothing does, and true if it is not drawn there. */
export type ObstacleAt = (node: Element | Text, point: Point) => Element | boolean;

/** `covers` are laid over the frame from outside it. */
export function obstacleFinder(covers: Rect[]): ObstacleAt {
  const hasModal = [...document.querySelectorAll('[aria-modal=true]')].some((dialog) =>
    dialog.checkVisibility({ opacityProperty: true, visibilityProperty: true }),
  );
  return (node, point) => {
    if (covers.some((cover) => holds(cover, point))) return true;
    const element = node instanceof Text ? parentOf(node)! : node;
    const top = document.elementFromPoint(point.x, point.y);
    if (top === element && !top.shadowRoot) return false;
    const around = ancestry(element);
    // A hit test on text gives its parent, or the nearest element that has a box.
    const boxed = around.find((one) => getComputedStyle(one).display !== 'contents') ?? element;
    const isOwn = (hit: Element): boolean =>
      node instanceof Text ? hit === boxed || hit === node.parentElement : ancestry(hit).includes(node);
    const stack = stackAt(point);
    const depth = stack.findIndex(isOwn);
    if (depth < 0 && !ignoresPointer(getComputedStyle(element))) return true;
    const above = depth < 0 ? stack.filter((hit) => isAbove(hit, element)) : stack.slice(0, depth);
    return above.find((cover) => hides(cover, point, around.includes(cover), hasModal)) ?? false;
  };
}

/** Points to try, from the middle outwards. */
export function pointsIn(area: Rect, element?: Element): Point[] {
  const [width, height] = [area.right - area.left, area.bottom - area.top];
  const shares = SHARES.slice(0, Math.max(width, height) > 200 ? 5 : 3);
  const grid = shares.flatMap((down) =>
    shares.map((across) => ({ x: area.left + across * width, y: area.top + down * height })),
  );
  if (!(element instanceof SVGGeometryElement)) return grid;
  // A line or a ring fills little of its box.
  const outline = Array.from({ length: 16 }, (_, step) =>
    element.getPointAtLength((element.getTotalLength() * (step + 0.5)) / 16).matrixTransform(element.getScreenCTM()!),
  );
  return [grid[0]!, ...outline.filter((point) => holds(area, point)), ...grid];
}

/** Whether an element draws anything besides text. */
export function paints(element: Element, style: CSSStyleDeclaration): boolean {
  if (element instanceof SVGElement) return !element.matches('g, a, foreignObject');
  if (style.content.startsWith('url(')) return true;
  if (element.matches('img, canvas, video, embed, object') || backgroundOf(style) > 0) return true;
  if ((style.borderWidth !== '0px' && alphaOf(style.borderColor) > 0) || style.boxShadow !== 'none') return true;
  return ['::before', '::after'].some((pseudo) => getComputedStyle(element, pseudo).content !== 'none');
}
