import type { Point } from '../../actions.ts';
import { ancestry } from '../dom.ts';
import { identifyElement } from '../identify.ts';
import { windowRect, windowRoom } from './clipping.ts';
import { ignoresPointer, type ObstacleAt, pointsIn, stackAt } from './covering.ts';
import { elementsIn, type ElementPart, type FrameView, type Rect, type SurveyPart } from './parts.ts';
import { refFor } from './references.ts';
import { addName, addValue, spareNodeOf, statesOf } from './values.ts';
import type { Found } from './walk.ts';

/** Anything taller is a card or a row that happens to hold a list of choices. */
const TALLEST_COVER = 80;

const isWords = (part: SurveyPart): boolean => 'text' in part && /[\p{L}\p{N}]/u.test(part.text);

/** Gives the elements that were found their references, names, values and scrolling. */
export function finish(found: Map<ElementPart, Found>, view: FrameView, obstacleAt: ObstacleAt): void {
  const partOf = new Map([...found].map(([part, { element }]) => [element, part]));
  const covered = new Set<Element>();
  const onScreenshot = ({ x, y }: Point): Point => ({
    x: view.origin.x + x * view.scale,
    y: view.origin.y + y * view.scale,
  });

  function addHint(part: ElementPart, element: Element, { x, y }: Point): void {
    const drawn = element.querySelector('use, img') ?? element.querySelector('[class]') ?? element;
    const address = drawn.getAttribute('href') ?? drawn.getAttribute('xlink:href') ?? drawn.getAttribute('src') ?? '';
    const file = address.startsWith('data:') ? '' : /[\w.-]*$/.exec(address.replace(/\?.*/, ''))![0];
    // The last class is usually the most particular, as in `icon icon-trash`.
    const words = [file, element.id, ...[...element.classList, ...drawn.classList].reverse()];
    const style = getComputedStyle(element);
    const paint = element instanceof SVGGeometryElement ? `${style.fill} ${style.stroke}` : style.backgroundColor;
    const channels = /rgb\((\d+), (\d+), (\d+)\)/.exec(paint)?.slice(1);
    const colour = channels && `#${channels.map((value) => Number(value).toString(16).padStart(2, '0')).join('')}`;
    const label = [...new Set(words)].filter((word) => /^[\w.-]{2,40}$/.test(word)).slice(0, 2);
    part.hint = [...label, colour, `at ${Math.round(x)},${Math.round(y)}`].filter(Boolean).join(' ');
  }

  /** Makes a label or a styled cover take the place of the field that it works. */
  function standIn(part: ElementPart, cover: Element, field: Element): void {
    const { name } = identifyElement([field]);
    const own = partOf.get(field);
    const node = spareNodeOf({ ...part, isControl: true }, field)!;
    Object.assign(part, { isControl: true, sign: undefined, states: statesOf(field) });
    if (node.role !== 'combobox')
      return void Object.assign(part, { role: node.role, spareName: name || part.spareName });
    // The cover shows the choice, and may hold buttons that take a choice back.
    const text = node.text || (cover as HTMLElement).innerText;
    const parts = elementsIn(part.parts).filter(
      (inner) => inner.isControl && inner !== own && inner.node?.role !== 'textbox',
    );
    Object.assign(part, { node: { ...node, name, text }, spot: undefined, spareName: undefined, parts });
  }

  /** Libraries put their drawing of a select beside it, and write its choice in that drawing. */
  function selectBeside(cover: Element): Element | undefined {
    const neighbours = ancestry(cover)
      .slice(0, 3)
      .flatMap((one) => [one.previousElementSibling, one.nextElementSibling]);
    return neighbours
      .filter((one) => one instanceof HTMLSelectElement)
      .find(({ selectedOptions: [chosen] }) => chosen?.label && cover.textContent.includes(chosen.label));
  }

  /** The field that a label or a styled cover works, if that field is hidden or shows less than the cover does. */
  function fieldUnder(part: ElementPart, { element, box }: Found): Element | undefined {
    const isCover = part.isControl && !element.matches('input, select, textarea, label, [role=textbox], [role=option]');
    const mayWrap = part.isControl && !element.matches('a, button, [role]');
    const [only, second] = mayWrap ? element.querySelectorAll('input:not([type=hidden]), select') : [];
    const field =
      element instanceof HTMLLabelElement ? element.control : !second && (only ?? (isCover && selectBeside(element)));
    if (!field || covered.has(field)) return undefined;
    const own = partOf.get(field);
    const isUsable = own?.isOnScreen === part.isOnScreen && !ignoresPointer(getComputedStyle(field));
    if (field.matches('select, [role=combobox]')) {
      const isWholeControl = isUsable && (field.matches('select') || !element.contains(field));
      return isCover && !isWholeControl && box.height <= TALLEST_COVER ? field : undefined;
    }
    if (isUsable || !field.matches('[type=checkbox], [type=radio], [type=file]')) return undefined;
    const hasLabel = [...((field as HTMLInputElement).labels ?? [])].some((label) => partOf.has(label));
    return element instanceof HTMLLabelElement || !hasLabel ? field : undefined;
  }

  /** A field's label, or a drawing whose clicks go to a transparent input or to an ancestor, adds nothing to those. */
  function isOnlyDecoration(part: ElementPart, { element, area }: Found): boolean {
    if (element instanceof HTMLLabelElement && element.control && partOf.has(element.control)) return true;
    if (!part.isOnScreen || !area) return false;
    const around = part.picture ? ancestry(element).slice(1) : [];
    return pointsIn(area, element).every((point) => {
      const [top] = stackAt(point);
      return top && (around.includes(top) || (top.matches('input, select') && !element.contains(top)));
    });
  }

  /** The element to click for a control. If the control has no box or ignores the pointer, that is a child of it. */
  function targetOf(part: ElementPart): Element | undefined {
    const takesClicks = (one: ElementPart): boolean => {
      const { element, box } = found.get(one)!;
      const hasBox = box.width * box.height > 0 || element instanceof SVGGeometryElement;
      return hasBox && !ignoresPointer(getComputedStyle(element));
    };
    const target = takesClicks(part) ? part : elementsIn(part.parts).find(takesClicks);
    return target && found.get(target)!.element;
  }

  /** A point at which the wheel moves this area, and not one inside it. */
  function wheelPoint(element: Element, area: Rect): Point | undefined {
    const isInside = ({ x, y }: Point): boolean => x > area.left && x < area.right && y > area.top && y < area.bottom;
    return [...pointsIn(windowRect()).filter(isInside), ...pointsIn(area)].find(
      (point) => ancestry(stackAt(point)[0]).find((hit) => found.get(partOf.get(hit)!)?.room) === element,
    );
  }

  function viewInto(part: ElementPart, { element, box, area }: Found): FrameView {
    const scale = box.width / (element as HTMLElement).offsetWidth || 1;
    const { paddingLeft, paddingTop } = getComputedStyle(element);
    const x = box.left + scale * (element.clientLeft + parseFloat(paddingLeft));
    const y = box.top + scale * (element.clientTop + parseFloat(paddingTop));
    const inside = ({ left, top, right, bottom }: Rect): Rect => ({
      left: (left - x) / scale,
      top: (top - y) / scale,
      right: (right - x) / scale,
      bottom: (bottom - y) / scale,
    });
    const shown = part.isOnScreen && area ? area : { left: x, top: y, right: x, bottom: y };
    const obstacles = new Set(pointsIn(shown).map((point) => obstacleAt(element, point)));
    const covers = [...obstacles].flatMap((one) => (typeof one === 'boolean' ? [] : one.getBoundingClientRect()));
    return {
      shown: inside(shown),
      covers: [...view.covers, ...covers].map(inside),
      origin: onScreenshot({ x, y }),
      scale: scale * view.scale,
      layer: part.layer,
    };
  }

  for (const [part, one] of found) {
    const { element, area } = one;
    part.isLabelled = element.matches('[aria-label], [aria-labelledby]');
    const field = fieldUnder(part, one);
    if (part.isControl && !part.isDeclared && !field && isOnlyDecoration(part, one))
      part.isControl = part.sign = undefined;
    // A label is the way to a field that is out of sight.
    const labelled = element instanceof HTMLLabelElement && element.control;
    if (labelled)
      part.isHeard = pointsIn(labelled.getBoundingClientRect()).every((point) => obstacleAt(labelled, point));
    part.node = spareNodeOf(part, element);
    addValue(part, element);
    if (part.isControl || field) addName(part, element);
    if (field) standIn(part, element, field);
    const list = field?.matches('select, [role=combobox]') ? field : undefined;
    if (list) covered.add(list);

    if (part.isControl || part.isChoice) {
      const target = targetOf(part);
      part.isInert = !target;
      const isArea = part.isArea || element.matches('video, audio, canvas, [role=listbox], [role=slider]');
      part.ref = target && refFor(target, { isArea, field: list });
    }
    if (part.isControl && area && !list && !part.parts.some(isWords))
      addHint(part, element, onScreenshot(pointsIn(area)[0]!));
    if (element.matches('iframe, frame'))
      Object.assign(part, { frame: viewInto(part, one), ref: refFor(element, { isArea: true }) });

    // The top window's own scrolling is among the page's facts.
    const isFrameRoot = view.shown && element === document.documentElement;
    const beyond = isFrameRoot ? windowRoom() : one.room;
    const point =
      beyond && part.isOnScreen && (isFrameRoot ? pointsIn(view.shown!)[0] : area && wheelPoint(element, area));
    if (!beyond || !point) continue;
    part.scroll = { ...onScreenshot(point), beyond };
    if (!isFrameRoot) part.ref ??= refFor(element, { isArea: true });
  }
}
