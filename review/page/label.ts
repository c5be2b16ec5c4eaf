import type { Scores } from '../../data/run/labels/label.ts';
import type { BlindEpisode, BlindStep, LabelForm } from '../protocol.ts';
import { el, list, noteField, scrollPage, section, set, togglePlay } from './dom.ts';
import type { Shortcut, Widget } from './keys.ts';
import { ratingForm } from './ratingForm.ts';
import { ReviewSession } from './session.ts';
import type { ItemView } from './shell.ts';

const CRITERION =
  "Success: the pages show the whole task done, for the right item. The agent's word alone is not proof.";

const NO_ANSWER: Record<BlindEpisode['ending'], string> = {
  answered: 'The answer is empty.',
  stopped: 'The agent stopped without one.',
  'step-limit': 'The agent ran out of steps.',
  'time-limit': 'The agent ran out of time.',
  'cost-limit': 'The agent reached its cost limit.',
};

/** The clue span on a loop, or its frames in a browser that cannot play it. */
function cluePlayer({ spans, url, frameUrls }: NonNullable<BlindEpisode['video']>): Widget {
  const title = spans ? `Video at ${spans}` : 'Video';
  if (!url) return { element: section(title, el('p.warning', 'This run does not hold the video.')), shortcuts: [] };
  const video = set(el('video'), { src: url, controls: true, autoplay: true, loop: true, muted: true });
  const frame = (src: string): HTMLElement => set(el('img'), { src, alt: 'A frame of the video' });
  video.onerror = () => video.replaceWith(el('div.frames', ...frameUrls.map(frame)));
  const enlarge = (): void => void (document.fullscreenElement ? document.exitFullscreen() : video.requestFullscreen());
  const shortcuts = [
    { keys: [' '], name: 'play', run: () => togglePlay(video) },
    { keys: ['v'], name: 'enlarge video', run: enlarge },
  ];
  return { element: section(title, video), shortcuts };
}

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
function stepViewer(steps: BlindStep[]): { element: HTMLElement; shortcuts(): Shortcut[] } {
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

function history(retrievals: NonNullable<BlindEpisode['retrievals']>): HTMLElement {
  const searches = retrievals.map(({ query, records }) =>
    el('div.retrieval', el('strong', query), records.length > 0 ? list(records) : el('p.quiet', 'Nothing found.')),
  );
  return section("Searches of the user's history", ...(searches.length > 0 ? searches : [el('p.quiet', 'None.')]));
}

function contradiction(success: boolean, questions: number, scores: Scores = {}): string | undefined {
  const given = Object.values(scores);
  const perfect = given.filter((score) => score === 1).length;
  if (success && perfect < given.length) return 'Success needs Fully on every question. Change a rating, or press F.';
  if (!success && perfect === questions) {
    return 'Fully on every question is a success. Change a rating, or press S.';
  }
  return undefined;
}

/** The text lies at the end of the left column, and can be enlarged to cover the screenshot. */
function pageTextView(excerpts: BlindEpisode['pageText']): Widget {
  const texts = excerpts.map(({ title, text }) => el('div.retrieval', el('strong', title), el('p.text', text)));
  const element = set(section('What the pages said', ...texts), { className: 'page-text' });
  return { element, shortcuts: [{ keys: ['t'], name: 'page text', run: () => element.classList.toggle('enlarged') }] };
}

function view(episode: BlindEpisode, form: LabelForm): ItemView<LabelForm> {
  const { instruction, video, retrievals, facts, scale, steps, answer, pageText, ending } = episode;
  const [player, pages, note] = [video && cluePlayer(video), stepViewer(steps), noteField(form.note)];
  const grades = scale && ratingForm(scale, form.scores);
  const texts = pageText.length > 0 ? pageTextView(pageText) : undefined;
  const details = el(
    'div.details',
    section('Instruction', instruction ? el('p.text.instruction', instruction) : el('p.warning', 'None was recorded.')),
    // The answer comes before the video, so that a small window shows it without scrolling.
    section("The agent's answer", answer ? el('p.text.answer', answer) : el('p.quiet', NO_ANSWER[ending])),
    ...facts.map(({ title, text }) => section(title, el('p.text', text))),
    player?.element,
    retrievals && history(retrievals),
    texts?.element,
  );
  const scroll = (down: number): void =>
    scrollPage(details.querySelector('.enlarged') ?? pages.element.querySelector('.zoomed .shot') ?? details, down);
  const scores = (): Scores | undefined =>
    Object.keys(grades?.values ?? {}).length > 0 ? { ...grades?.values } : undefined;
  return {
    details,
    media: pages.element,
    fields: [grades ? grades.element : el('small', CRITERION), note],
    shortcuts: () => [
      ...pages.shortcuts(),
      ...[texts, player, grades].flatMap((part) => part?.shortcuts ?? []),
      { keys: ['PageUp', 'PageDown'], name: 'scroll', repeats: true, run: scroll },
      { keys: ['n'], name: 'note', opensField: true, run: () => note.focus() },
    ],
    form: () => ({ note: note.value, scores: scores() }),
    objection: (success) => scale && contradiction(success, scale.questions.length, scores()),
  };
}

new ReviewSession({
  item: 'Episode',
  done: 'labelled',
  yes: { key: 's', name: 'Success' },
  no: { key: 'f', name: 'Failure' },
  nextStep: 'Every label is saved. Press Ctrl-C in the terminal, which tells you how to see the agreement.',
  view,
}).start();
