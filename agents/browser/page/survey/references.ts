// A reference means the thing that the agent was shown. By the time that it acts, the page may have drawn that thing
// anew, or have put something else in the same element, as a list does that reuses its rows.
import { ancestry, onOneLine } from '../dom.ts';

/** What an element was when it was last shown. */
interface Appearance {
  element: WeakRef<Element>;
  root: WeakRef<Node>;
  tag: string;
  /** Its own words. An area has none, since its contents do not name it. */
  words?: string;
  /** Words near it that tell it from its twins, such as a row's product. They stand in the ancestor at this level. */
  marks: string[];
  level: number;
  place?: DOMRect;
  /** The real field, where the element is only a cover for it. */
  field?: WeakRef<Element>;
}

const NEAR_TEXT = 600;
const HEADING_LEVELS = 4;

const refs = new WeakMap<Element, string>();
const appearances = new Map<string, Appearance>();
let prefix: string | undefined;

/** A document keeps its first prefix, so that its references stay the same. */
export const usePrefix = (first: string): string => (prefix ??= first);
export const hasRef = (element: Element): boolean => refs.has(element);

/** It leaves out a field's value and placeholder, which may change while the field stays the same. */
function wordsOf(element: Element): string {
  const { labels, name, value } = element as HTMLInputElement;
  if (element.matches('input, select, textarea, :read-write')) {
    const label = [...(labels?.[0]?.childNodes ?? [])].map((node) => (node.contains(element) ? '' : node.textContent));
    return onOneLine(
      element.matches('[type=submit], [type=button]') ? value : label.join('') || element.ariaLabel || name,
    );
  }
  const picture = element.querySelector('img');
  const drawn = (): string => [element.getAttribute('title'), picture?.alt || picture?.src].filter(Boolean).join(' ');
  return onOneLine(element.ariaLabel || element.textContent).slice(0, 200) || drawn();
}

/** An element keeps its reference from one step to the next, as long as it says the same. */
export function refFor(element: Element, { isArea, field }: { isArea?: boolean; field?: Element } = {}): string {
  const words = isArea ? undefined : wordsOf(element);
  const known = refs.get(element);
  const ref = known && appearances.get(known)?.words === words ? known : `${prefix}x${appearances.size + 1}`;
  refs.set(element, ref);
  const [root, tag] = [new WeakRef(element.getRootNode()), element.localName];
  appearances.set(ref, {
    element: new WeakRef(element),
    root,
    tag,
    words,
    marks: [],
    level: 0,
    field: field && new WeakRef(field),
  });
  return ref;
}

function tokensIn(element?: Element | null): Set<string> {
  const tokens: string[] = [];
  const texts = element && document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let room = NEAR_TEXT; room > 0 && texts?.nextNode(); room -= texts.currentNode.textContent!.trim().length)
    tokens.push(...(texts.currentNode.textContent!.slice(0, NEAR_TEXT).match(/\p{L}+|\d+/gu) ?? []));
  return new Set(tokens);
}

/** A small number is often a count or a clock, so it is a mark only where there is no other. */
const isTelling = (token: string): boolean => !/^\d\d?$/.test(token);

/** Twins are told apart by what only their own row says. A control that stands alone is known by its heading. */
function markTwins(twins: [Element, Appearance][], headingIn: (area: Element) => Element | null): void {
  const near = twins.map(([element, seen], index) => {
    const around = ancestry(element).slice(0, -2);
    if (twins.length === 1) {
      seen.level = around.slice(0, HEADING_LEVELS).findIndex(headingIn);
      const [holder, heading] = [around[seen.level], around[seen.level] && headingIn(around[seen.level]!)];
      const inReach = tokensIn(holder);
      return [...tokensIn(heading)].filter((token) => isTelling(token) && inReach.has(token));
    }
    const neighbours = [twins[index - 1]?.[0], twins[index + 1]?.[0]];
    seen.level = around.findLastIndex((one) => !neighbours.some((other) => other && one.contains(other)));
    return [...tokensIn(around[seen.level])];
  });
  const counts = new Map<string, number>();
  for (const token of near.flat()) counts.set(token, (counts.get(token) ?? 0) + 1);
  for (const [index, [element, seen]] of twins.entries()) {
    const own = near[index]!.filter((token) => counts.get(token) === 1);
    seen.marks = own.some(isTelling) ? own.filter(isTelling) : own;
    seen.place = element.getBoundingClientRect();
  }
}

/** Call it once a survey has given out these references. */
export function rememberAppearances(given: string[]): void {
  const groups = new Map<string, [Element, Appearance][]>();
  for (const seen of new Set(given.map((ref) => appearances.get(ref)!))) {
    const element = seen.element.deref()!;
    // Icons have no words, so their classes tell a row's pencil from its bin.
    const key = `${seen.tag} ${seen.words || `${element.classList.value} ${element.firstElementChild?.classList.value}`}`;
    if (seen.words !== undefined) (groups.get(key) ?? groups.set(key, []).get(key)!).push([element, seen]);
  }
  // Many controls lie in one long list, which is searched only once.
  const headings = new Map<Element, Element | null>();
  const headingIn = (area: Element): Element | null => {
    if (!headings.has(area)) headings.set(area, area.querySelector('h1, h2, h3, h4, h5, h6'));
    return headings.get(area)!;
  };
  for (const twins of groups.values()) markTwins(twins, headingIn);
}

export function elementWith(ref: string): Element | undefined {
  const element = appearances.get(ref)?.element.deref();
  return element?.isConnected ? element : undefined;
}

/** The share of the marks that stand near an element. */
function likeness(element: Element, { marks, level }: Appearance): number {
  const near = marks.length > 0 && tokensIn(ancestry(element)[level]);
  return near ? marks.filter((mark) => near.has(mark)).length / marks.length : 1;
}

function searchFor(seen: Appearance, own?: Element): Element | undefined {
  const { tag, words = '', marks, place } = seen;
  const root = seen.root.deref() as Document | ShadowRoot | undefined;
  const drawn = [...(root?.isConnected ? root : document).querySelectorAll(CSS.escape(tag))].filter(
    (one) => one === own || one.checkVisibility(),
  );
  const shapeOf = (text: string): string => text.replace(/\d+/g, '0');
  const alike = drawn.filter((one) => shapeOf(wordsOf(one)) === shapeOf(words));
  // Other digits make it another thing only in a list of such things. By itself it is a counter or a countdown.
  const named = alike.length === 1 && alike[0] === own ? alike : alike.filter((one) => wordsOf(one) === words);
  const scores = named.map((one) => likeness(one, seen));
  const best = Math.max(...scores);
  if (best < 0.5 || (best === 0.5 && marks.some(isTelling))) return undefined;
  const tied = named.filter((_, index) => scores[index] === best);
  const isInPlace = (one: Element): boolean => {
    const { x, y } = one.getBoundingClientRect();
    return place !== undefined && Math.hypot(x - place.x, y - place.y) < 3;
  };
  return tied.length === 1 && (words || marks.length > 0)
    ? tied[0]
    : (tied.find((one) => one === own) ?? tied.find(isInPlace));
}

/**
 * The element that is now what the reference stood for. If there is none but the old element is still there, it gives
 * what that now says. With `wantsField`, a cover gives the field that it hides.
 */
export function findAgain(ref: string, wantsField: boolean): Element | { now: string } | undefined {
  const [seen, own] = [appearances.get(ref), elementWith(ref)];
  if (seen?.words === undefined) return own;
  const isSame = own && wordsOf(own) === seen.words && likeness(own, seen) === 1;
  const found = isSame ? own : searchFor(seen, own);
  const field = seen.field?.deref();
  if (found) return wantsField && field?.isConnected ? field : found;
  const shown = own && (wordsOf(own) === seen.words ? ancestry(own)[seen.level] : undefined);
  return own && { now: shown ? onOneLine((shown as HTMLElement).innerText) : wordsOf(own) };
}
