import type { Point } from '../../actions.ts';
import { ancestry } from '../dom.ts';
import { identifyElement } from '../identify.ts';
import type { ElementPart, FrameView, SurveyPart, Rect } from './parts.ts';
import { refFor } from './references.ts';
import type { Found, WalkTools } from './walk.ts';

/** Gives the elements that were found their references, names, values and scrolling. */
export function finish(tools: WalkTools, found: Map<ElementPart, Found>, view: FrameView): void {
  const partOf = new Map([...found].map(([part, { element }]) => [element, part]));
  const onScreenshot = ({ x, y }: Point): Point => ({
    x: view.origin.x + x * view.scale,
    y: view.origin.y + y * view.scale,
  });
  const elementsIn = (parts: SurveyPart[]): ElementPart[] =>
    parts.flatMap((part) => ('parts' in part ? [part, ...elementsIn(part.parts)] : []));

  const SHORT_VALUE = 200;
  /** The roles that shape the page's text. */
  const STRUCTURE = Object.entries({
    heading: 'h1, h2, h3, h4, h5, h6',
    iframe: 'iframe, frame',
    table: 'table',
    row: 'tr',
    columnheader: 'th:not(:has(~ td))',
    cell: 'td, th',
    img: 'img[alt]:not([alt=""])',
  });
  const clock = (seconds: number): string =>
    `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;

  function statesOf(element: Element): string[] {
    const states = ['checked', 'selected', 'expanded', 'pressed', 'disabled', 'readonly', 'current', 'sort'].flatMap(
      (state) => {
        const value = element.getAttribute(`aria-${state}`) ?? '';
        if (!/^[a-z]+$/.test(value) || value === 'false' || value === 'none') return [];
        return value === 'true' ? state : `${state}=${value}`;
      },
    );
    if (element.matches('input[readonly], textarea[readonly]')) states.push('readonly');
    if (element.matches('details[open] > summary')) states.push('expanded');
    if (element.matches(':disabled')) states.push('disabled');
    if (element.matches('input:checked')) states.push('checked');
    if (element.matches('input[type=checkbox]:indeterminate')) states.push('checked=mixed');
    if (element.matches('[draggable=true]')) states.push('draggable');
    if (element instanceof HTMLMediaElement) states.push(element.paused ? 'paused' : 'playing');
    if (element instanceof HTMLMediaElement && element.muted) states.push('muted');
    return states;
  }

  /** Stands in for Playwright's node, which is not found for an element that moves or that has no box. */
  function spareNodeOf({ isControl }: ElementPart, element: Element): ElementPart['node'] {
    if (isControl && element.matches('a[href], button, input, select, textarea, [role]')) {
      const { href, value, selectedOptions } = element as HTMLAnchorElement & HTMLSelectElement;
      const role = /^[a-z]+/.exec(identifyElement([element]).role)?.[0] ?? 'generic';
      const text = /^((text|search|combo)box|slider)$/.test(role) ? (selectedOptions?.[0]?.label ?? value) : undefined;
      return { role, text, url: typeof href === 'string' ? href : undefined };
    }
    const name = element.ariaLabel ?? element.getAttribute('alt') ?? '';
    const role = element.role ?? STRUCTURE.find(([, tags]) => element.matches(tags))?.[0];
    return role && !/^(none|presentation)$/.test(role) ? { role, name } : undefined;
  }

  /**
   * Adds the role, value and states that Playwright's tree leaves out. A field's value may be a password, and is masked
   * along with those of that tree.
   */
  function addValue(part: ElementPart, element: Element): void {
    if (part.isControl) part.states = statesOf(element);
    if (element instanceof HTMLMediaElement) {
      part.role = element.localName;
      const { currentTime, duration } = element;
      part.value = clock(currentTime) + (Number.isFinite(duration) ? ` of ${clock(duration)}` : '');
    } else if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
      if (element.hasAttribute('value')) part.value = `${element.value} of ${element.max}`;
    } else if (element instanceof HTMLInputElement) {
      if (element.type === 'file') part.value = [...(element.files ?? [])].map(({ name }) => name).join(', ');
      if (element.type === 'range') part.value = element.ariaValueText ?? undefined;
    } else if (element.matches(':read-write:not(textarea, :read-write *), [role=textbox]:not(textarea)')) {
      if (!element.role) part.role = 'textbox';
      const text = ((element as HTMLElement).innerText ?? '').replace(/\s+/g, ' ').trim();
      // A longer text is listed line by line under the field.
      if (text.length <= SHORT_VALUE) part.value = text;
    } else if (element.ariaValueText ?? element.ariaValueNow) {
      const { ariaValueText, ariaValueNow, ariaValueMin: min, ariaValueMax: max } = element;
      part.value = ariaValueText ?? ariaValueNow!;
      if (min && max) part.states = [...(part.states ?? []), `range=${Number(min)}..${Number(max)}`];
    } else if (part.isControl && !element.role) {
      part.role = { summary: 'button', canvas: 'canvas' }[element.localName];
    }
  }

  function addName(part: ElementPart, element: Element): void {
    if (element.matches('input, select, textarea')) part.spareName = identifyElement([element]).name;
    const own = ['aria-label', 'alt', 'title', 'aria-placeholder', 'placeholder', 'data-placeholder', 'data-tooltip'];
    const inner = element.querySelector('[aria-label], [alt], [title], title');
    const names = [element, part.value === undefined && inner].flatMap((one) =>
      one ? [...own.map((name) => one.getAttribute(name)), one.localName === 'title' && one.textContent] : [],
    );
    part.spareName ||= names.find((name) => name && name.trim()) || undefined;
  }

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

  /** Makes a label or a wrapper take the place of the hidden input that it controls. */
  function standIn(part: ElementPart, input: HTMLInputElement): void {
    const { role, name } = identifyElement([input]);
    Object.assign(part, {
      role: /^[a-z]+/.exec(role)?.[0],
      isControl: true,
      isUnmarked: false,
      states: statesOf(input),
    });
    part.spareName = name || part.spareName;
  }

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
      return ancestry(tools.stackAt(point)[0]).find((hit) => found.get(partOf.get(hit)!)?.room) === element;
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
    part.node = spareNodeOf(part, element);
    addValue(part, element);
    if (part.isControl || input) addName(part, element);
    if (input) standIn(part, input);

    if (part.isControl || part.isChoice) {
      const target = targetOf(part);
      part.isInert = !target;
      const isArea = part.isArea || element.matches('video, audio, canvas, [role=listbox], [role=slider]');
      part.ref = target && refFor(target, { isArea });
    }
    if (part.isControl && area && !part.parts.some((inner) => 'text' in inner && /[\p{L}\p{N}]/u.test(inner.text)))
      addHint(part, element, onScreenshot(tools.pointsIn(area)[0]!));
    if (element.matches('iframe, frame'))
      Object.assign(part, { frame: viewInto(part, one), ref: refFor(element, { isArea: true }) });

    // The top window's own scrolling is among the page's facts.
    const isFrameRoot = view.shown && element === document.documentElement;
    const beyond = isFrameRoot ? tools.windowRoom() : one.room;
    const point =
      beyond && part.isOnScreen && (isFrameRoot ? tools.pointsIn(view.shown!)[0] : area && wheelPoint(element, area));
    if (!beyond || !point) continue;
    part.scroll = { ...onScreenshot(point), beyond };
    if (!isFrameRoot) part.ref ??= refFor(element, { isArea: true });
  }
}
