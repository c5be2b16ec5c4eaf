import type { BlindEpisode } from '../protocol.ts';
import { el, section, set, togglePlay } from './dom.ts';
import type { Shortcut } from './keys.ts';

/** The clue span on a loop, or its frames in a browser that cannot play it. */
export function cluePlayer({ spans, url, frameUrls }: NonNullable<BlindEpisode['video']>): {
  element: HTMLElement;
  shortcuts: Shortcut[];
} {
  const title = spans ? `Video at ${spans}` : 'Video';
  if (!url) return { element: section(title, el('p.warning', 'This run does not hold the video.')), shortcuts: [] };
  const video = set(el('video'), { src: url, controls: true, autoplay: true, loop: true, muted: true });
  video.onerror = () => {
    video.replaceWith(
      el('div.frames', ...frameUrls.map((src) => set(el('img'), { src, alt: 'A frame of the video' }))),
    );
  };
  const enlarge = (): void => void (document.fullscreenElement ? document.exitFullscreen() : video.requestFullscreen());
  const shortcuts = [
    { keys: [' '], name: 'play', run: () => togglePlay(video) },
    { keys: ['v'], name: 'enlarge video', run: enlarge },
  ];
  return { element: section(title, video), shortcuts };
}
