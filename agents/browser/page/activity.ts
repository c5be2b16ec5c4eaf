/** Resolves when the page has nothing more under way, or after `ms`. */
type WaitForIdle = (ms: number) => Promise<void>;

/** Runs in the page. Watches the short timers, animations, scrolling and DOM changes that an action sets off. */
export function watchActivity(): WaitForIdle {
  const LONGEST_WAIT_MS = 1000;
  const CHANGING_MS = 500;
  const POLLING_ROUNDS = 2;
  const startTimer = window.setTimeout.bind(window);
  const requestFrame = window.requestAnimationFrame.bind(window);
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
      startTimer(() => pending.delete(id) && fired.add(delay), delay);
      return id;
    },
  });
  window.clearTimeout = new Proxy(window.clearTimeout, {
    apply(clearTimer, self, args: unknown[]) {
      pending.delete(args[0]);
      Reflect.apply(clearTimer, self, args);
    },
  });

  for (const type of ['pointerdown', 'keydown', 'wheel']) {
    addEventListener(type, () => [fired, rounds].forEach((seen) => seen.clear()), { capture: true, passive: true });
  }
  let scrolledUntil = 0;
  addEventListener('scroll', () => (scrolledUntil = now() + 50), { capture: true, passive: true });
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

  /** Frames that are out of sight are not painted, hence the timer. */
  function nextFrame(): Promise<unknown> {
    return new Promise((resolve) => {
      requestFrame(() => startTimer(resolve));
      startTimer(resolve, 100);
    });
  }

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
      else if (now() - lastBusy > CHANGING_MS || !(changed || now() < scrolledUntil || isAnimating())) break;
    }
    observer.disconnect();
  };
}
