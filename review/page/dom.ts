type Child = Node | string | false | undefined;

/** Makes `tag` or `tag.class`. Strings become text nodes, so nothing that a run holds is ever read as markup. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  selector: Tag | `${Tag}.${string}`,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag as Tag);
  element.classList.add(...classes);
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function set<E extends Element>(element: E, properties: Partial<E>): E {
  return Object.assign(element, properties);
}

export function section(title: string, ...children: Child[]): HTMLElement {
  return el('section', el('h2', title), ...children);
}

export function list(items: string[]): HTMLElement {
  return el('ul', ...items.map((item) => el('li', item)));
}

export function noteField(note: string): HTMLTextAreaElement {
  return set(el('textarea'), { value: note, rows: 1, placeholder: 'Note (optional)', ariaLabel: 'Note' });
}

export function togglePlay(video: HTMLVideoElement): void {
  // `play` rejects if the video is paused before it starts. That is not an error.
  if (video.paused) video.play().catch(() => {});
  else video.pause();
}

export function scrollPage(pane: Element, down: number): void {
  pane.scrollBy({ top: pane.clientHeight * (down ? 0.8 : -0.8), behavior: 'smooth' });
}
