import type { Scores } from '../../data/run/labels/label.ts';
import type { BlindEpisode, LabelForm } from '../protocol.ts';
import { el, list, noteField, scrollPage, section, set, togglePlay } from './dom.ts';
import type { Widget } from './keys.ts';
import type { ItemView } from './shell.ts';
import { ratingForm } from './ratingForm.ts';
import { ReviewSession } from './session.ts';
import { stepViewer } from './stepViewer.ts';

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
      { keys: ['n'], name: 'note', run: () => note.focus() },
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
