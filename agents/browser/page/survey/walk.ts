import type { Point } from '../../actions.ts';
import { type ClipArea, type Clips, clipsOf, clipsOfWindow, overlap } from './clipping.ts';
import { type ClickScope, decideIfControl, signsOf, windowScope } from './controls.ts';
import { alphaOf, ignoresPointer, type ObstacleAt, paints, pointsIn, stackAt } from './covering.ts';
import type { ElementPart, FrameView, Layer, SurveyPart, Rect, TextPart } from './parts.ts';
import { ancestry } from '../dom.ts';
import type { ScrollRoom } from '../facts.ts';
import { spots } from './spots.ts';

/** An element that was found, with what is needed to describe it. */
export interface Found {
  element: Element;
  box: DOMRect;
  /** Its box as far as it is on screen. */
  area?: Rect;
  room?: ScrollRoom;
}

/** Goes through the document as it is drawn, and keeps what a person can see. */
export function walk(
  view: FrameView,
  isWholePage: boolean,
  obstacleAt: ObstacleAt,
): [SurveyPart[], Map<ElementPart, Found>] {
  const TRANSPARENT = 0.05;
  const LEGIBLE = 0.3;
  const ICON_SIZE = 64;
  /** Sites lay these, transparent, over a drawing of their own. */
  const LAID_OVER = `select, a:empty, button:empty, input:focus, textarea:focus,
    input:is([type=checkbox], [type=radio], [type=file], [type=range], [type=submit], [type=color], [type=date])`;
  const OPAQUE = 'input, textarea, iframe, frame, video, audio, canvas, progress, meter';
  const CELL = 'td, th, [role$=cell], [role$=header]';
  const TITLE = 'h1, h2, h3, h4, h5, h6, [role=heading], thead, tr:has(> th + th), [role=row]:has([role=columnheader])';
  // The window's size is slow to read, and is needed for every element.
  const { innerWidth, innerHeight } = window;
  const spotOf = spots();
  const range = document.createRange();
  const found = new Map<ElementPart, Found>();
  const windowClips = clipsOfWindow(view.shown);
  const inFront = new Set(view.shown ? [] : ancestry(stackAt({ x: innerWidth / 2, y: innerHeight / 2 })[0]));
  // The judge reads the screen's text under its heading and its table's header.
  const titles = new Set([...document.querySelectorAll(TITLE)].filter((one) => one.getBoundingClientRect().top < 0));
  const aroundTitles = new Set([...titles].flatMap(ancestry));
  let transparentTexts = 0;

  interface Scope {
    clips: Clips;
    clicks: ClickScope;
    layer: Layer;
    opacity: number;
    isInSentence: boolean;
    isWhole: boolean;
  }

  function childrenOf(element: Element): Node[] {
    const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    if (slotted.length > 0) return slotted;
    const isClosed = element instanceof HTMLDetailsElement && !element.open;
    return [...(isClosed ? element.querySelectorAll(':scope > summary') : (element.shadowRoot ?? element).childNodes)];
  }

  /** Far cheaper than reading styles, which is then needed only for what is near the screen. */
  function touchesScreen(element: Element): boolean {
    const box = element.getBoundingClientRect();
    if (box.top <= innerHeight && box.bottom >= 0 && box.left <= innerWidth && box.right >= 0) return true;
    for (let child = element.firstElementChild; child; child = child.nextElementSibling)
      if (touchesScreen(child)) return true;
    return Boolean(element.shadowRoot) && [...element.shadowRoot!.children].some(touchesScreen);
  }

  function layerOf(element: Element, { position }: CSSStyleDeclaration, outer: Layer): Layer {
    if (outer === 'front' || element.matches('dialog, [role$=dialog], [aria-modal=true]')) return 'front';
    return position === 'fixed' ? (inFront.has(element) ? 'front' : 'pinned') : outer;
  }

  /** Shops draw a price in pieces, as `$`, `12` and `99`, beside a hidden copy that has it whole. */
  function spokenCopyOf(element: Element): string | undefined {
    const letters = (node: Element | null): string => node?.textContent.replace(/[^\p{L}\p{N}]/gu, '') ?? '';
    if (element.ariaHidden !== 'true' || !element.firstElementChild || element.textContent.length > 40)
      return undefined;
    const copies = [element.previousElementSibling, element.nextElementSibling];
    return copies.find((copy) => letters(copy) !== '' && letters(copy) === letters(element))?.textContent;
  }

  /** The offset at which a line begins. A word that is broken there is kept whole. */
  function startOf(node: Text, line: number): number {
    let [low, high] = [0, node.length];
    range.setStart(node, 0);
    while (low < high) {
      const middle = (low + high) >> 1;
      range.setEnd(node, middle + 1);
      if (range.getClientRects().length > line) high = middle;
      else low = middle + 1;
    }
    return low - (/\s([!-~]*)$/.exec(node.data.slice(Math.max(0, low - 100), low))?.[1]?.length ?? 0);
  }

  /**
   * The stretches of a text node that are on screen and, with `isWhole`, those that could be. It is judged line by line,
   * since a paragraph can be partly cut off or covered.
   */
  function linesOf(node: Text, { shown, reach }: ClipArea, layer: Layer, isWhole: boolean): TextPart[] {
    range.selectNodeContents(node);
    const sights = [...range.getClientRects()].map((line) => {
      // An empty line goes with the one before it.
      if (line.width <= 1) return undefined;
      const area = overlap(line, shown);
      const showsPart = (share: number): boolean =>
        !obstacleAt(node, { x: area!.left + share * (area!.right - area!.left), y: (area!.top + area!.bottom) / 2 });
      if (area && area.bottom - area.top > line.height * LEGIBLE && [0.5, 0.1, 0.9].some(showsPart)) return 'on';
      return isWhole && (overlap(line, reach)?.bottom ?? -Infinity) > line.top + line.height * LEGIBLE
        ? 'off'
        : 'hidden';
    });
    const parts: TextPart[] = [];
    let [start, sight] = [0, sights.find(Boolean)];
    const endAt = (end: number): void => {
      if (sight && sight !== 'hidden')
        parts.push({ text: node.data.slice(start, end), isOnScreen: sight === 'on', layer });
      start = end;
    };
    sights.forEach((next, line) => {
      if (!next || next === sight) return;
      endAt(Math.max(start, startOf(node, line)));
      sight = next;
    });
    endAt(node.length);
    return parts;
  }

  /** The text that a style sheet puts before or after an element. */
  function generated(element: Element, pseudo: string): string {
    const style = getComputedStyle(element, pseudo);
    const text = /^"((?:[^"\\]|\\.)+)"/.exec(style.content)?.[1];
    if (!text || style.display === 'none' || style.visibility !== 'visible' || style.opacity === '0') return '';
    if (parseFloat(style.width) <= 1) return '';
    return text.replace(/\\[\da-f]+ ?/g, ' ').replace(/\\(.)/g, '$1');
  }

  function contentsOf(element: Element, style: CSSStyleDeclaration, scope: Scope): SurveyPart[] {
    if (element.matches(OPAQUE) || style.contentVisibility === 'hidden') return [];
    const nodes = childrenOf(element);
    const hasText = nodes.some((node) => node instanceof Text && /\S/.test(node.data));
    const isInked = (): boolean =>
      alphaOf(style.webkitTextFillColor) > TRANSPARENT ||
      style.backgroundClip === 'text' ||
      element instanceof SVGElement;
    const showsText = hasText && scope.opacity >= TRANSPARENT && style.visibility === 'visible' && isInked();
    if (hasText && scope.opacity < TRANSPARENT) transparentTexts++;
    const inner = { ...scope, isInSentence: scope.isInSentence || hasText };
    return nodes.flatMap((node) => {
      if (node instanceof Element) return visit(node, inner);
      if (!(node instanceof Text)) return [];
      if (!/\S/.test(node.data)) return { text: ' ', isOnScreen: false, layer: scope.layer };
      return showsText ? linesOf(node, scope.clips.flow, scope.layer, scope.isWhole) : [];
    });
  }

  /** The boxes that an element fills. A link may wrap, and a line in a drawing has only its stroke. */
  function boxesOf(element: Element, style: CSSStyleDeclaration, box: DOMRect): Rect[] {
    if (!(element instanceof SVGGeometryElement))
      return style.display === 'inline' ? [...element.getClientRects(), box] : [box];
    const edge = style.stroke === 'none' ? 0 : Math.max(1, (parseFloat(style.strokeWidth) || 0) / 2);
    return [{ left: box.left - edge, top: box.top - edge, right: box.right + edge, bottom: box.bottom + edge }];
  }

  const takesClicks = (part: SurveyPart): boolean =>
    'parts' in part && (!ignoresPointer(getComputedStyle(found.get(part)!.element)) || part.parts.some(takesClicks));

  function visit(element: Element, outer: Scope): SurveyPart[] {
    const isWhole = outer.isWhole || titles.has(element);
    if (!isWhole && !aroundTitles.has(element) && !touchesScreen(element) && !element.matches(CELL)) return [];
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === 'none' || element.matches('svg :is(defs, symbol, mask, clipPath, pattern, marker)')) return [];
    if (element.localName === 'br') return [{ text: ' ', isOnScreen: false, layer: outer.layer }];
    // A modal dialog or a popover is drawn over the page, whatever is done to its ancestors.
    if (element.matches(':modal, :popover-open')) outer = { ...outer, clips: windowClips, opacity: 1 };
    const box = element.getBoundingClientRect();
    const spot = style.visibility === 'visible' ? spotOf(element, box) : undefined;
    const [clip, clips, room] = clipsOf(element, style, box, outer.clips);
    const signs = signsOf(element, style, outer.clicks);
    const opacity = outer.opacity * Number(style.opacity) * Number(/opacity\(([\d.]+)/.exec(style.filter)?.[1] ?? 1);
    const layer = layerOf(element, style, outer.layer);
    const isInline = display === 'inline' || display === 'contents';
    const isInSentence = outer.isInSentence && (isInline || display.startsWith('inline'));

    const transparentBefore = transparentTexts;
    let parts = contentsOf(element, style, { clips, clicks: signs.inner, layer, opacity, isInSentence, isWhole });
    const isSomething = (part: SurveyPart): boolean => ('text' in part ? part.text !== ' ' : !part.isBlank);
    const isEmpty = !parts.some(isSomething);
    const isOnScreen = parts.some((one) => one.isOnScreen);
    const part: ElementPart = { parts, spot, layer, isInline, isInSentence, isOnScreen };
    if (transparentTexts > transparentBefore) part.hasTransparentText = true;
    const boxes = boxesOf(element, style, box);
    const areas = boxes.flatMap((one) => overlap(one, clip.shown) ?? []);

    let isThere = !isEmpty;
    const isPainted = isEmpty && paints(element, style);
    const standsAlone =
      signs.isDeclared || signs.isMarked || room || element.matches(`${OPAQUE}, [aria-label], [aria-valuenow]`);
    if (!part.isOnScreen && (isPainted || standsAlone || signs.isHeard) && style.visibility === 'visible') {
      const isClear = opacity < TRANSPARENT;
      const isLaidOver = isClear && outer.opacity >= TRANSPARENT && element.matches(LAID_OVER);
      const isSeenAt = (point: Point): boolean =>
        isClear ? isLaidOver && stackAt(point)[0] === element : !obstacleAt(element, point);
      part.isOnScreen = areas.some((area) => pointsIn(area, element).some(isSeenAt));
      const isInReach = isWhole && (!isClear || isLaidOver) && boxes.some((one) => overlap(one, clip.reach));
      isThere ||= part.isOnScreen || isInReach;
    }
    if (!isThere && element.matches(CELL)) {
      found.set(Object.assign(part, { isBlank: true }), { element, box });
      return [part];
    }
    if (!isThere) return isInline && parts.length === 0 ? [] : [{ text: ' ', isOnScreen: false, layer }];

    const size = Math.max(box.width, box.height) <= ICON_SIZE ? 'small' : 'large';
    const isShape = (one: SurveyPart): boolean =>
      'parts' in one && !one.isControl && one.parts.every((inner) => !isSomething(inner) || isShape(inner));
    // The shapes of an icon are one picture.
    if (element instanceof SVGSVGElement && size === 'small' && parts.filter(isSomething).every(isShape)) parts = [];
    if (isPainted || (element instanceof SVGSVGElement && parts.length === 0)) part.picture = size;
    if (part.picture) part.isInert = ignoresPointer(style);
    const [before, after] = (['::before', '::after'] as const).map((pseudo) => {
      const text = opacity >= TRANSPARENT && generated(element, pseudo);
      return text ? [{ text, isOnScreen: part.isOnScreen, layer }] : [];
    });
    const spoken = isEmpty ? undefined : spokenCopyOf(element);
    part.parts = spoken ? [{ text: spoken, isOnScreen: part.isOnScreen, layer }] : [...before!, ...parts, ...after!];
    // What ignores the pointer hears no clicks, unless something in it takes them.
    if (signs.isDeclared || !ignoresPointer(style) || parts.some(takesClicks))
      decideIfControl(part, signs, box.width * box.height > (innerWidth * innerHeight) / 3);
    found.set(part, { element, box, area: areas[0], room });
    return [part];
  }

  const scope = {
    clips: windowClips,
    clicks: windowScope(),
    layer: view.layer,
    opacity: 1,
    isInSentence: false,
    isWhole: isWholePage,
  };
  return [visit(document.documentElement, scope), found];
}
