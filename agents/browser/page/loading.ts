import { isInSight } from './dom.ts';

const BUSY = '[aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow], [aria-valuetext])';
const SPINNER = /spin|skeleton|shimmer|load/i;
const SAYS_SO = /^(loading|please wait)(\b.{0,30}(…|\.\.\.))?$/i;
const SHORT_TEXTS = '//body//text()[string-length() < 80][contains(., "oading") or contains(., "lease wait")]';

function sayingLoading(): Element[] {
  // The search of each text is slow on a long page, and most pages have neither word.
  if (!/oading|lease wait/.test(document.body?.textContent ?? '')) return [];
  const found = document.evaluate(SHORT_TEXTS, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const texts = Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index) as Text);
  return texts.flatMap(({ data, parentElement }) => (SAYS_SO.test(data.trim()) && parentElement) || []);
}

/** The things in sight by which a page says that it is still loading: its markup, a spinner or its words. */
export function loadingSigns(): Element[] {
  const spinners = document.getAnimations().flatMap(({ effect, playState }) => {
    const target = (effect as KeyframeEffect | null)?.target;
    const isEndless = playState === 'running' && effect?.getTiming().iterations === Infinity;
    return isEndless && target && SPINNER.test(target.getAttribute('class') ?? '') ? target : [];
  });
  // An area that is busy may have no height yet, so only where it lies counts.
  const isBusyInSight = (area: Element): boolean => {
    const { top, bottom } = area.getBoundingClientRect();
    return area.ariaBusy === 'true' && area.checkVisibility() && bottom >= 0 && top < innerHeight;
  };
  return [...document.querySelectorAll(BUSY), ...spinners, ...sayingLoading()].filter(
    (one) => isInSight(one) || isBusyInSight(one),
  );
}
