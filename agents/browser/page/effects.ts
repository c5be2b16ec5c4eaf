/** What became of the input that a frame has received since it was last asked. */
export interface Effects {
  /** The state that a checkbox, radio button or switch is still in, although it was pressed. */
  stuckAs?: 'checked' | 'unchecked';
  /** The option that a select shows in place of the one that was chosen. */
  resetTo?: string;
  pressedDisabled?: boolean;
  /** Whether a key that needs a field or a button was pressed with neither in focus. */
  keyWentNowhere?: boolean;
  /** When the wheel turned, if no script answered it. */
  wheelAt?: number;
  scrolledAt: number;
}

/** Runs in the page. Calls `ask` after input that may have had no effect, so that other steps skip the check. */
export function watchEffects(ask: () => void): () => Effects {
  const TOGGLES =
    'input[type=checkbox], input[type=radio], [aria-checked]:is([role$=checkbox], [role$=radio], [role=switch])';
  const checks = new Map<string, () => Partial<Effects>>();
  let scrolledAt = 0;
  let onRelease: (() => void) | undefined;

  function on<K extends keyof WindowEventMap>(type: K, act: (event: WindowEventMap[K], path: Element[]) => void): void {
    const pathOf = (event: Event): Element[] => event.composedPath().filter((node) => node instanceof Element);
    addEventListener(type, (event) => act(event, pathOf(event)), { capture: true, passive: true });
  }

  function checkLater(kind: string, check: () => Partial<Effects>): void {
    checks.set(kind, check);
    ask();
  }

  /** Finds an element again after the page has drawn it anew. */
  function finderOf<T extends Element>(element: T): () => T | undefined {
    const root = element.getRootNode() as Document | ShadowRoot;
    const isTwin = (other: Element): boolean =>
      ['id', 'name', 'value', 'aria-label'].every((name) => other.getAttribute(name) === element.getAttribute(name));
    return () => {
      const twins = element.isConnected ? [element] : [...root.querySelectorAll<T>(element.localName)].filter(isTwin);
      return twins.length === 1 ? twins[0] : undefined;
    };
  }

  function expectToggle(path: Element[]): (() => void) | undefined {
    const pressed = path.find((node) => node.matches(`${TOGGLES}, label, a[href], button, select`));
    const toggle = pressed instanceof HTMLLabelElement ? pressed.control : pressed;
    if (!toggle?.matches(TOGGLES)) return undefined;
    const stateOf = (node: Element): string =>
      node instanceof HTMLInputElement ? String(node.indeterminate ? 'mixed' : node.checked) : node.ariaChecked!;
    // A list may reuse the same checkbox element for another row.
    const rowOf = (node: Element): unknown => node.closest('li, tr')?.textContent;
    const [before, row, find] = [stateOf(toggle), rowOf(toggle), finderOf(toggle)];
    if (before === 'true' && toggle.matches('[type=radio], [role$=radio]')) return undefined;
    return () =>
      checkLater('press', () => {
        const now = find();
        const isStuck = now && stateOf(now) === before && rowOf(now) === row && now.parentElement?.checkVisibility();
        return isStuck ? { stuckAs: before === 'true' ? 'checked' : 'unchecked' } : {};
      });
  }

  on('pointerdown', ({ button }, path) => {
    checks.delete('press');
    onRelease = button === 0 ? expectToggle(path) : undefined;
    if (path.some((node) => node.matches(':is(button, input, select):disabled')))
      checkLater('press', () => ({ pressedDisabled: true }));
  });
  on('pointerup', () => onRelease?.());
  on('keydown', (event, path) => {
    if (event.key === ' ') expectToggle(path)?.();
    const isOnPage = path[0]?.matches(':is(html, body):read-only');
    if (event.isTrusted && isOnPage && /^(\S|Enter|Backspace|Delete)$/u.test(event.key))
      checkLater('key', () => ({ keyWentNowhere: !event.defaultPrevented && document.activeElement === path[0] }));
  });
  on('input', (_, [select]) => {
    if (!(select instanceof HTMLSelectElement)) return;
    const [chosen, find] = [select.value, finderOf(select)];
    checkLater('select', () => {
      const now = find();
      return now && now.value !== chosen ? { resetTo: now.selectedOptions[0]?.label ?? '' } : {};
    });
  });

  const onScroll = (): unknown => (scrolledAt = Date.now());
  on('scroll', onScroll);
  on('wheel', (event, path) => {
    // Scroll events do not leave a shadow root.
    for (const node of path) node.shadowRoot?.addEventListener('scroll', onScroll, true);
    const wheelAt = Date.now();
    let isAnswered = path[0] instanceof HTMLCanvasElement;
    const styles = new MutationObserver(() => (isAnswered = true));
    styles.observe(document, { subtree: true, attributeFilter: ['style', 'class', 'transform'] });
    checkLater('wheel', () => {
      styles.disconnect();
      return isAnswered || event.defaultPrevented ? {} : { wheelAt };
    });
  });

  return () => {
    const found = [...checks.values()].map((check) => check());
    checks.clear();
    return Object.assign({ scrolledAt }, ...found) as Effects;
  };
}
