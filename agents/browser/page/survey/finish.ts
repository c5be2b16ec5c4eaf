import type { Point } from '../../actions.ts';
import type { Details } from './details.ts';
import type { ElementPart, FrameView, SurveyPart, Rect } from './parts.ts';
import type { Found, WalkTools } from './walk.ts';

interface FinishTools extends WalkTools, Details {
  /** Gives an element a reference of our own. It keeps it from one step to the next. */
  refFor: (element: Element) => string;
}

/** Runs in the page. Gives the elements that were found their references, names, values and scrolling. */
export function finish(tools: FinishTools, found: Map<ElementPart, Found>, view: FrameView): void {
  const partOf = new Map([...found].map(([part, { element }]) => [element, part]));
  const onScreenshot = ({ x, y }: Point): Point => ({
    x: view.origin.x + x * view.scale,
    y: view.origin.y + y * view.scale,
  });
  const elementsIn = (parts: SurveyPart[]): ElementPart[] =>
    parts.flatMap((part) => ('parts' in part ? [part, ...elementsIn(part.parts)] : []));

  /** The input that a label or a clickable wrapper controls, if that input cannot be clicked itself. */
  function hiddenInputOf(part: ElementPart, element: Element): HTMLInputElement | undefined {
    const inputs = part.isControl && !element.matches('a, button, [role]') ? element.querySelectorAll('input') : [];
    const input = element instanceof HTMLLabelElement ? element.control : inputs.length === 1 && inputs[0];
    if (!(input instanceof HTMLInputElement) || !/^(checkbox|radio|file)$/.test(input.type)) return undefined;
    const own = partOf.get(input);
    if (own && own.isOnScreen === part.isOnScreen && !tools.ignoresPointer(getComputedStyle(input))) return undefined;
    const hasLabel = [...(input.labels ?? [])].some((label) => partOf.has(label));
    return element instanceof HTMLLabelElement || !hasLabel ? input : undefined;
  }

  /** A field's label, or a drawing under a transparent input, adds nothing to the control that it shows. */
  function isOnlyAFace(part: ElementPart, { element, area }: Found): boolean {
    if (element instanceof HTMLLabelElement && element.control && partOf.has(element.control)) return true;
    if (!part.isOnScreen || !area) return false;
    return tools.pointsIn(area, element).every((point) => {
      const [top] = tools.stackAt(point);
      return top?.matches('input, select') && !element.contains(top);
    });
  }

  /** The element to click for a control. If the control has no box or ignores the pointer, that is a child of it. */
  function targetOf(part: ElementPart): Element | undefined {
    const takesClicks = (one: ElementPart): boolean => {
      const { element, box } = found.get(one)!;
      const hasBox = box.width * box.height > 0 || element instanceof SVGGeometryElement;
      return hasBox && !tools.ignoresPointer(getComputedStyle(element));
    };
    const target = takesClicks(part) ? part : elementsIn(part.parts).find(takesClicks);
    return target && found.get(target)!.element;
  }

  /** A point at which the wheel moves this area, and not one inside it. */
  function wheelPoint(element: Element, area: Rect): Point | undefined {
    const whole = tools.pointsIn({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
    const isInside = ({ x, y }: Point): boolean => x > area.left && x < area.right && y > area.top && y < area.bottom;
    return [...whole.filter(isInside), ...tools.pointsIn(area)].find((point) => {
      return tools.ancestry(tools.stackAt(point)[0]).find((hit) => found.get(partOf.get(hit)!)?.room) === element;
    });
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
    const covers = new Set(tools.pointsIn(shown).flatMap((point) => tools.coverAt(element, point) ?? []));
    return {
      shown: inside(shown),
      covers: [...view.covers, ...[...covers].map((cover) => cover.getBoundingClientRect())].map(inside),
      origin: onScreenshot({ x, y }),
      scale: scale * view.scale,
      layer: part.layer,
    };
  }

  for (const [part, one] of found) {
    const { element, area } = one;
    part.isLabelled = element.matches('[aria-label], [aria-labelledby]');
    const input = hiddenInputOf(part, element);
    if (part.isControl && !part.isDeclared && !input && isOnlyAFace(part, one))
      part.isControl = part.isUnmarked = false;
    part.node = tools.spareNodeOf(part, element);
    tools.addValue(part, element);
    if (part.isControl || input) tools.addName(part, element);
    if (input) tools.standIn(part, input);

    if (part.isControl || part.isChoice) {
      const target = targetOf(part);
      part.isInert = !target;
      part.ref = target && tools.refFor(target);
    }
    if (part.isControl && area && !part.parts.some((inner) => 'text' in inner && /[\p{L}\p{N}]/u.test(inner.text)))
      tools.addHint(part, element, onScreenshot(tools.pointsIn(area)[0]!));
    if (element.matches('iframe, frame'))
      Object.assign(part, { frame: viewInto(part, one), ref: tools.refFor(element) });

    // The top window's own scrolling is among the page's facts.
    const isFrameRoot = view.shown && element === document.documentElement;
    const beyond = isFrameRoot ? tools.windowRoom() : one.room;
    const point =
      beyond && part.isOnScreen && (isFrameRoot ? tools.pointsIn(view.shown!)[0] : area && wheelPoint(element, area));
    if (!beyond || !point) continue;
    part.scroll = { ...onScreenshot(point), beyond };
    if (!isFrameRoot) part.ref ??= tools.refFor(element);
  }
}
