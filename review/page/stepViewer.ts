import type { BlindStep } from '../protocol.ts';
import { el, set } from './dom.ts';
import type { Shortcut } from './keys.ts';

const PAN_PIXELS = 120;

function screenshotOf({ screenshotUrl }: BlindStep): HTMLElement {
  if (!screenshotUrl) return el('p.quiet', 'This step has no screenshot.');
  const image = set(el('img'), { src: screenshotUrl, alt: 'The page after this step', decoding: 'sync' });
  image.onerror = () => image.replaceWith(el('p.warning', "This step's screenshot could not be loaded."));
  return image;
}

/**
 * Shows the steps beside the screenshot of each. It opens on the last step, which is enough to decide most episodes.
 */
export function stepViewer(steps: BlindStep[]): { element: HTMLElement; shortcuts(): Shortcut[] } {
  const [address, shot] = [el('div.address'), el('div.shot')];
  const rows = steps.map(({ action, remarks }, position) => {
    const text = el('div', el('p', action), ...remarks.map((remark) => el('p.warning', remark)));
    return set(el('li', el('small', `${position}`), text), { onclick: () => show(position) });
  });
  const element = el('div.step-viewer', el('div.screen', address, shot), el('ol.steps', ...rows));
  const screenshots: HTMLElement[] = [];
  let current = 0;

  /** Screenshots are cached and loaded one step ahead, so that stepping does not flicker. */
  function screenshotAt(position: number): HTMLElement | string {
    const step = steps[position];
    return step ? (screenshots[position] ??= screenshotOf(step)) : 'No steps were recorded.';
  }
  function show(position: number): void {
    current = Math.max(0, Math.min(position, steps.length - 1));
    const { title = '', url = '' } = steps[current] ?? {};
    address.replaceChildren(
      el('strong', `Step ${current}${title && ` · ${title}`}`),
      set(el('small', url), { title: url }),
    );
    shot.replaceChildren(screenshotAt(current));
    [current - 1, current + 1].forEach(screenshotAt);
    rows.forEach((row, index) => (row.ariaCurrent = `${index === current}`));
    requestAnimationFrame(() => rows[current]?.scrollIntoView({ block: 'nearest' }));
  }
  const isZoomed = (): boolean => element.classList.contains('zoomed');

  /** The point that was clicked stays under the pointer. Without a click, the zoom starts at the top left. */
  function zoom(click?: MouseEvent): void {
    const image = shot.firstElementChild ?? shot;
    const before = image.getBoundingClientRect();
    element.classList.toggle('zoomed');
    dispatchEvent(new Event('shortcutschange'));
    if (!click) return;
    const after = image.getBoundingClientRect();
    shot.scrollBy(
      after.left + ((click.clientX - before.left) / before.width) * after.width - click.clientX,
      after.top + ((click.clientY - before.top) / before.height) * after.height - click.clientY,
    );
  }
  const pan = (arrow: number): void => {
    const distance = arrow % 2 ? PAN_PIXELS : -PAN_PIXELS;
    shot.scrollBy(arrow < 2 ? { left: distance } : { top: distance });
  };

  shot.onclick = zoom;
  show(steps.length - 1);
  const shortcuts = (): Shortcut[] => [
    isZoomed()
      ? { keys: ['ArrowLeft', 'ArrowRight', 'ArrowUp', 'ArrowDown'], name: 'pan', repeats: true, run: pan }
      : { keys: ['ArrowLeft', 'ArrowRight'], name: 'step', repeats: true, run: (on) => show(current + (on ? 1 : -1)) },
    { keys: ['Home', 'End'], name: 'first, last', run: (last) => show(last * steps.length) },
    { keys: ['z'], name: isZoomed() ? 'zoom out' : 'zoom', run: () => zoom() },
  ];
  return { element, shortcuts };
}
