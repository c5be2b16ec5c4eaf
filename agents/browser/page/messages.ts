import { withBuiltIns } from './builtIns.ts';
import { ancestry, isInSight, listen, onOneLine } from './dom.ts';

const LIVE = '[role=alert], [role=status], [aria-live]:not([aria-live=off]), output';
const MOST = { characters: 200, elements: 30, changes: 200, kept: 20 };
/** More new texts at once than this are a page that is being drawn, and no message. */
const MOST_AT_ONCE = 5;
/** A message may take a moment to fade or slide in, so it is looked for a few times. */
const LOOKS = { times: 5, everyMs: 80 };
/** A clock, a ticker or a video's captions change this often with no help from the agent. */
const RESTLESS = 3;

interface Messages {
  /** The messages that have come and gone since the last call. With `isLeaving`, also those that still show. */
  take: (isLeaving?: boolean) => string[];
  /** How often the page has changed so far. */
  changeCount: () => number;
}

/**
 * Notes the short texts that come into sight. One that is announced or floats over the page counts at any time, and any
 * other only in answer to a click or a key. `onMessage` is called when there may be something to take.
 */
export function watchMessages(onMessage: () => void): Messages {
  const looksLeft = new Map<Element, number>();
  let shown: { element: Element; text: string; isPlain: boolean }[] = [];
  let [isAnswering, isLooking, changeCount] = [false, false, 0];

  const textOf = (element: Element): string =>
    element.getElementsByTagName('*')[MOST.elements] ? '' : onOneLine((element as HTMLElement).innerText);
  const floats = (element: Element): boolean =>
    !element.closest('[role=tooltip]') && ancestry(element).some((one) => getComputedStyle(one).position === 'fixed');

  function look(): void {
    const fresh: typeof shown = [];
    for (const [element, left] of looksLeft) {
      const text = textOf(element);
      const isShort = text.length <= MOST.characters && /\p{L}/u.test(text) && !element.matches(':read-write');
      if (isShort && !isInSight(element) && left > 1) {
        looksLeft.set(element, left - 1);
        continue;
      }
      looksLeft.delete(element);
      if (!isShort || !isInSight(element) || shown.some((one) => one.text.includes(text))) continue;
      fresh.push({
        element,
        text,
        isPlain: !element.closest(LIVE) && !element.querySelector(LIVE) && !floats(element),
      });
    }
    const kept = fresh.filter(({ isPlain }) => !isPlain || (isAnswering && fresh.length <= MOST_AT_ONCE));
    if (kept.length > 0 && shown.length === 0) onMessage();
    shown = [...shown, ...kept].slice(-MOST.kept);
    isLooking = false;
    if (looksLeft.size > 0) lookSoon(LOOKS.everyMs);
  }

  function lookSoon(ms: number): void {
    if (!isLooking) setTimeout(() => withBuiltIns(look), ms);
    isLooking = true;
  }

  function note(nodes: Node[]): void {
    for (const node of nodes.slice(-MOST.changes)) {
      const element = node instanceof Element ? node : node.parentElement;
      if (element) looksLeft.set(element, LOOKS.times);
    }
    lookSoon(isAnswering ? 0 : LOOKS.everyMs);
  }

  const observer = new MutationObserver((records) => {
    changeCount++;
    withBuiltIns(() => note(records.flatMap((one) => (one.type === 'childList' ? [...one.addedNodes] : one.target))));
  });
  const start = (): void => {
    const attributeFilter = ['class', 'style', 'hidden', 'open'];
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributeFilter });
    note([...document.querySelectorAll(LIVE)]);
  };
  if (document.readyState === 'loading') listen('DOMContentLoaded', start, { once: true });
  else start();

  listen('pointerdown', () => (isAnswering = true));
  listen('keydown', () => {
    isAnswering = true;
    // Each key replaces the suggestions for the one before it.
    shown = shown.filter(({ element }) => element.closest(LIVE));
  });

  return {
    changeCount: () => changeCount,
    take(isLeaving) {
      const isGone = ({ element, text }: (typeof shown)[number]): boolean =>
        !isInSight(element) || !textOf(element).includes(text);
      const isCalm = (element: Element): boolean => shown.filter((one) => one.element === element).length < RESTLESS;
      const gone = shown.filter((one) => isCalm(one.element) && (isLeaving ? !one.isPlain : isGone(one)));
      [shown, isAnswering] = [[], false];
      return gone.map(({ text }) => text);
    },
  };
}
