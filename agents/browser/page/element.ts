/** Runs in the page. Scrolls an element into view, and says what would keep a click from reaching it. */
export function findObstacle(
  element: Element,
): { kind: 'disabled' | 'own-label' | 'moving' | 'cover'; text: string } | undefined {
  if (element.matches(':disabled, [aria-disabled=true]')) return { kind: 'disabled', text: '' };
  const root = element.getRootNode() as Document | ShadowRoot;
  const topmost = (): Element | null => {
    const box = [...element.getClientRects()].find(({ width, height }) => width > 0 && height > 0);
    return box ? root.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) : null;
  };
  // A pulsing button never comes to rest, which Playwright would wait for; yet a person can click it.
  const isPulsing = element.getAnimations().some(({ effect }) => effect?.getTiming().iterations === Infinity);
  if (element.contains(topmost())) return isPulsing ? { kind: 'moving', text: '' } : undefined;
  element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  const cover = topmost();
  if (!cover || element.contains(cover) || cover.contains(element)) return undefined;
  // Styled checkboxes lie under their labels, and the title of a card under the link that spans the card.
  const link = cover.closest('a')?.href;
  const isOwn = cover.closest('label')?.control === element || (link && link === element.closest('a')?.href);
  return {
    kind: isOwn ? 'own-label' : 'cover',
    text: (cover as HTMLElement).innerText?.replace(/\s+/g, ' ').trim() ?? '',
  };
}

/** Runs in the page. */
export function kindOfField(element: Element): 'password' | 'picker' | 'select' | 'text' | 'other' {
  if (element instanceof HTMLSelectElement) return 'select';
  if (element.matches('input[type=password], input[autocomplete$=-password]')) return 'password';
  if (element instanceof HTMLInputElement && /^(date|time|month|week|color|range)/.test(element.type)) return 'picker';
  return element.matches('input:read-write, textarea:read-write') ? 'text' : 'other';
}

/** Runs in the page. */
export function optionsOf(element: Element): { label: string; value: string; disabled: boolean }[] | undefined {
  if (!(element instanceof HTMLSelectElement)) return undefined;
  return [...element.options].map((option) => ({
    label: option.label,
    value: option.value,
    disabled: option.matches(':disabled'),
  }));
}

/** Runs in the page. */
export function elementAt({ x, y }: { x: number; y: number }): Element | null {
  let element = document.elementFromPoint(x, y);
  for (;;) {
    const inner = element?.shadowRoot?.elementFromPoint(x, y);
    if (!inner || inner === element) return element?.closest('select') ?? element;
    element = inner;
  }
}
