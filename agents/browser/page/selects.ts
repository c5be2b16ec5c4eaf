import { listen } from './dom.ts';

/**
 * The list of a native select is a window of its own, which neither screenshots nor clicks at a
 * point reach. While a select is in use, Chromium is asked to draw its list inside the page.
 */
export function drawSelectsInPage(): void {
  const MARK = 'data-in-page-list';

  function onPress(event: MouseEvent): void {
    const select = event.composedPath().find((node) => node instanceof HTMLSelectElement);
    if (!select || select.multiple || select.size > 1 || getComputedStyle(select).appearance === 'base-select') return;
    const root = select.getRootNode() as Document | ShadowRoot;
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`
      [${MARK}] {
        appearance: base-select !important; box-sizing: border-box !important; min-height: 0 !important;
        width: ${select.offsetWidth}px !important; height: ${select.offsetHeight}px !important;
        align-items: center; overflow: hidden; white-space: nowrap;
      }
      [${MARK}]::picker(select) { appearance: base-select; color: #000; background: #fff }`);
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    select.setAttribute(MARK, '');

    const restoreOnceClosed = (): void => {
      if (select.matches(':open, :active')) return void requestAnimationFrame(restoreOnceClosed);
      select.removeAttribute(MARK);
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
    };
    requestAnimationFrame(restoreOnceClosed);
  }

  listen('pointerdown', onPress);
}

/** `staysChosen` is for a list that takes several choices, where a new one is added to the others. */
type Option = { label: string; value: string; disabled: boolean; staysChosen: boolean };

export function optionsOf(element: Element): { isDisabled: boolean; options: Option[] } | undefined {
  if (!(element instanceof HTMLSelectElement)) return undefined;
  const options = [...element.options].map((option) => ({
    label: option.label,
    value: option.value,
    disabled: option.matches(':disabled'),
    staysChosen: element.multiple && option.selected,
  }));
  return { isDisabled: element.matches(':disabled'), options };
}
