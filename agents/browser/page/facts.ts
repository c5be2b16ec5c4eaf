/** The pixels that can still be scrolled to, on each side. */
export type ScrollRoom = Record<'above' | 'below' | 'left' | 'right', number>;

/** What is read from the top frame at each step, besides its accessibility tree. */
export interface PageFacts {
  title: string;
  /** The page's text if there is little of it, as on a wall; else that of a dialog which covers it. */
  wallText?: string;
  /** Whether the page holds an `<article>`. */
  isArticle: boolean;
  showsCaptcha: boolean;
  asksForLogin: boolean;
  contentType: string;
  viewport: { width: number; height: number };
  scroll: ScrollRoom;
}

/** It names nothing outside itself, so that a probe can run it in a page without our script. */
export function readFacts([captchaFrame, captchaSelector]: readonly [RegExp, string]): PageFacts {
  const SHORT_TEXT = 1500;
  const LOGIN_FIELDS = 'input[type=password], input[autocomplete~=username], input[type=email], input[name=email]';

  function isShown(element: Element): boolean {
    const { width, height, top, bottom } = element.getBoundingClientRect();
    return (
      width > 20 &&
      height > 10 &&
      bottom > 0 &&
      top < innerHeight &&
      element.checkVisibility({ visibilityProperty: true, opacityProperty: true })
    );
  }

  /** A fixed layer over both the middle and the edges of the window. */
  function coveringLayer(): HTMLElement | undefined {
    const layerAt = (x: number, y: number): HTMLElement | undefined => {
      let layer: HTMLElement | undefined;
      for (let node = document.elementFromPoint(x, y); node; node = node.parentElement) {
        if (node instanceof HTMLElement && getComputedStyle(node).position === 'fixed') layer = node;
      }
      return layer;
    };
    return layerAt(5, innerHeight / 2) && layerAt(innerWidth / 2, innerHeight / 2);
  }

  const wall = [document.body, coveringLayer()].find((area) => area && area.innerText.length < SHORT_TEXT);
  const shown = (selector: string): Element[] =>
    wall
      ? [wall, ...wall.querySelectorAll(selector)].filter((element) => element.matches(selector) && isShown(element))
      : [];
  const isChallengeFrame = (frame: Element): boolean => {
    const source = frame.getAttribute('src') ?? '';
    return captchaFrame.test(source) && !source.includes('size=invisible');
  };
  const root = document.scrollingElement ?? document.documentElement;
  const { scrollTop: above, scrollLeft: left } = root;
  const [below, right] = [root.scrollHeight - root.clientHeight - above, root.scrollWidth - root.clientWidth - left];
  return {
    title: document.title,
    wallText: wall?.innerText,
    isArticle: Boolean(wall?.querySelector('article')),
    showsCaptcha: shown(captchaSelector).length > 0 || shown('iframe').some(isChallengeFrame),
    asksForLogin: shown(LOGIN_FIELDS).length > 0,
    contentType: document.contentType,
    viewport: { width: innerWidth, height: innerHeight },
    scroll: { above, below, left, right },
  };
}
