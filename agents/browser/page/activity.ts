import { withBuiltIns } from './builtIns.ts';
import { listen } from './dom.ts';
import { loadingSigns } from './loading.ts';

/** Resolves when the page has nothing more under way, or after `ms`. */
type WaitForIdle = (ms: number) => Promise<void>;

/** Watches the short timers, animations, scrolling, DOM changes and loading that an action sets off. */
export function watchActivity(): WaitForIdle {
  const LONGEST_WAIT_MS = 1000;
  const CHANGING_MS = 500;
  const POLLING_ROUNDS = 2;
  const LOADING_POLL_MS = 100;
  const now = performance.now.bind(performance);

  const pending = new Set<unknown>();
  // A delay that is set again and again after it fires belongs to a clock or a poll, which is never done.
  const polling = new Set<number>();
  const fired = new Set<number>();
  const rounds = new Map<number, number>();
  let changed = false;
  let leavingUntil = 0;

  function isWorthWaitingFor(delay: number): boolean {
    if (fired.delete(delay)) rounds.set(delay, (rounds.get(delay) ?? 0) + 1);
    if ((rounds.get(delay) ?? 0) >= POLLING_ROUNDS) polling.add(delay);
    return !polling.has(delay) || window.event instanceof UIEvent;
  }

  window.setTimeout = new Proxy(window.setTimeout, {
    apply(setTimer, self, args: unknown[]) {
      const id: unknown = Reflect.apply(setTimer, self, args);
      const delay = Number(args[1]) || 0;
      if (delay > LONGEST_WAIT_MS) return id;
      if (isWorthWaitingFor(delay)) pending.add(id);
      // A second timer with the same delay tells us when it fires, so the page's own callback stays unchanged.
      setTimeout(() => pending.delete(id) && fired.add(delay), delay);
      return id;
    },
  });
  window.clearTimeout = new Proxy(window.clearTimeout, {
    apply(clearTimer, self, args: unknown[]) {
      pending.delete(args[0]);
      Reflect.apply(clearTimer, self, args);
    },
  });

  for (const type of ['pointerdown', 'keydown', 'wheel'] as const) {
    listen(type, () => [fired, rounds].forEach((seen) => seen.clear()));
  }
  let scrolledUntil = 0;
  listen('scroll', () => (scrolledUntil = now() + 50));
  // The page counts as busy between a click and the request for the next page.
  navigation.addEventListener('navigate', ({ destination }) => {
    if (!destination.sameDocument) leavingUntil = now() + CHANGING_MS;
  });

  function isAnimating(): boolean {
    return document.getAnimations().some((animation) => {
      const end = Number(animation.effect?.getComputedTiming().endTime);
      return animation.playState === 'running' && end <= LONGEST_WAIT_MS;
    });
  }

  /** An iframe that is out of sight gets no animation frames, so a timer ends the wait too. */
  function nextFrame(): Promise<unknown> {
    return new Promise((resolve) => {
      requestAnimationFrame(() => setTimeout(resolve));
      setTimeout(resolve, 100);
    });
  }

  /** A sign that outlasted one wait, as under an endless list, is not waited for again. */
  const lasting = new WeakSet<Element>();
  const newSigns = (): Element[] => withBuiltIns(loadingSigns).filter((sign) => !lasting.has(sign));

  return async (ms) => {
    const deadline = now() + ms;
    const observer = new MutationObserver(() => (changed = true));
    observer.observe(document, { childList: true, subtree: true });
    let lastBusy = now();
    while (now() < deadline) {
      changed = false;
      await nextFrame();
      if (pending.size > 0 || now() < leavingUntil) lastBusy = now();
      // Tickers and carousels never stop, so we wait only briefly for movement.
      else if (now() - lastBusy > CHANGING_MS || !(changed || now() < scrolledUntil || isAnimating())) {
        const signs = newSigns();
        if (signs.length === 0) break;
        if (now() + 3 * LOADING_POLL_MS > deadline) for (const sign of signs) lasting.add(sign);
        await new Promise((resolve) => setTimeout(resolve, LOADING_POLL_MS));
      }
    }
    observer.disconnect();
  };
}
