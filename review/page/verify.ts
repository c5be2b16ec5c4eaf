import { formatSpan, parseSpans } from '../../data/tasks/dataset/clues.ts';
import type { Span } from '../../data/tasks/task.ts';
import { tryOrUndefined } from '../../util/tryOrUndefined.ts';
import type { DraftForm, DraftItem, Scale } from '../protocol.ts';
import { el, list, noteField, scrollPage, section, set, togglePlay } from './dom.ts';
import type { Shortcut, Widget } from './keys.ts';
import { ratingForm } from './ratingForm.ts';
import { ReviewSession } from './session.ts';
import type { ItemView } from './shell.ts';

const SCALE: Scale<keyof DraftForm['ratings']> = {
  questions: [
    { name: 'visualGrounding', title: 'Visual grounding', hint: '5: it needs the video, and the cue is easy to see.' },
    { name: 'webFeasibility', title: 'Web feasibility', hint: '5: it can be done on that site, with no account.' },
    {
      name: 'instructionQuality',
      title: 'Instruction quality',
      hint: '5: it reads naturally, with one right outcome.',
    },
  ],
  grades: [1, 2, 3, 4, 5].map((value) => ({ value, title: `${value}` })),
};

/** Half-typed text has no spans yet. The server says what is wrong with it if it is saved that way. */
const spansIn = (text: string): Span[] =>
  tryOrUndefined(() => parseSpans(text).sort((a, b) => a.start - b.start)) ?? [];

/** Moves the start or end of the nearest span to `time`. The other end moves only if the two would cross. */
function withEdgeAt(spans: Span[], edge: keyof Span, time: number): Span[] {
  const distance = ({ start, end }: Span): number => Math.max(start - time, time - end, 0);
  const [nearest] = spans.toSorted((a, b) => distance(a) - distance(b));
  const { start = time, end = time } = nearest ?? {};
  const moved =
    edge === 'start' ? { start: time, end: Math.max(end, time) } : { start: Math.min(start, time), end: time };
  return nearest ? spans.map((span) => (span === nearest ? moved : span)) : [moved];
}

/** The whole video, with the spans written in `field` marked on a timeline. It opens by playing them. */
function spanEditor(url: string, seconds: number, field: HTMLInputElement): Widget {
  const video = set(el('video'), { src: url, controls: true, muted: true });
  const timeline = el('div.timeline');
  /** The span that is playing and those that follow it. */
  let playing: Span[] = [];

  function playSpans(spans = spansIn(field.value)): void {
    playing = spans;
    if (!spans[0]) return video.pause();
    video.currentTime = spans[0].start;
    if (video.paused) togglePlay(video);
  }
  function playFreely(): void {
    playing = [];
    togglePlay(video);
  }
  function seekBy(by: number): void {
    playing = [];
    video.currentTime += by;
  }
  /** Whole seconds, as in the official file, rounded outwards. */
  function setEdge(edge: keyof Span): void {
    const time = (edge === 'start' ? Math.floor : Math.ceil)(Math.min(video.currentTime, seconds));
    field.value = withEdgeAt(spansIn(field.value), edge, time).map(formatSpan).join(', ');
    field.dispatchEvent(new Event('input', { bubbles: true }));
  }
  function draw(): void {
    const at = (time: number): number => Math.min(time / seconds, 1) * 100;
    const mark = (kind: string, { start, end }: Span): HTMLElement => {
      const element = el(`div.${kind}`);
      Object.assign(element.style, { left: `${at(start)}%`, right: `${100 - at(end)}%` });
      return element;
    };
    const now = { start: video.currentTime, end: video.currentTime };
    timeline.replaceChildren(...spansIn(field.value).map((span) => mark('span', span)), mark('playhead', now));
  }

  video.onerror = () => video.replaceWith(el('p.warning', 'The video is missing or cannot be played.'));
  video.onloadedmetadata = () => playSpans();
  video.ontimeupdate = () => {
    const [span, ...rest] = playing;
    if (span && video.currentTime >= span.end) {
      playSpans(rest);
      // The player stops a little late, and `]` would round that up to the next second.
      if (rest.length === 0) video.currentTime = span.end;
    }
    draw();
  };
  timeline.onclick = ({ offsetX }) => seekBy((offsetX / timeline.clientWidth) * seconds - video.currentTime);
  field.oninput = draw;
  draw();
  const shortcuts: Shortcut[] = [
    { keys: ['p'], name: 'play span', run: () => playSpans() },
    { keys: [' '], name: 'play', run: playFreely },
    { keys: ['ArrowLeft', 'ArrowRight'], name: 'seek', repeats: true, run: (on) => seekBy(on ? 1 : -1) },
    { keys: ['[', ']'], name: 'start, end here', run: (end) => setEdge(end ? 'end' : 'start') },
  ];
  return { element: el('div.span-editor', video, timeline), shortcuts };
}

function labelled(caption: string, field: HTMLElement): HTMLElement {
  return el('label', el('span.caption', caption), field);
}

function nextOption(select: HTMLSelectElement): void {
  select.selectedIndex = (select.selectedIndex + 1) % select.length;
  select.dispatchEvent(new Event('input', { bubbles: true }));
}

function view(item: DraftItem, form: DraftForm): ItemView<DraftForm> {
  const instruction = set(el('textarea.instruction'), { value: form.instruction, rows: 5 });
  const domain = set(el('select', ...item.domains.map((name) => el('option', name))), { value: form.domain });
  const clues = set(el('input'), { value: form.clues, placeholder: '01:05-01:10' });
  const [note, grades] = [noteField(form.note), ratingForm(SCALE, form.ratings)];
  const player = spanEditor(item.videoUrl, item.seconds, clues);
  player.element.append(el('small', [`Task #${item.id}`, ...item.origin].join(' · ')));
  const cues = list(item.cues.map(({ what, value }) => `${what}: ${value}`));
  const details = el(
    'div.details',
    item.rejection && section('Screening turned this down', el('p.warning', item.rejection.reason)),
    labelled('Instruction', instruction),
    el('div.pair', labelled('Domain', domain), labelled('Clue span', clues)),
    section('Target and cues', el('p', `${item.target}, on ${item.site}`), cues),
    section('Why it needs the video', el('p', item.whyVideo)),
  );
  return {
    details,
    media: player.element,
    fields: [grades.element, note],
    shortcuts: () => [
      ...player.shortcuts,
      { keys: ['e'], name: 'edit', opensField: true, run: () => instruction.focus() },
      { keys: ['d'], name: 'domain', run: () => nextOption(domain) },
      { keys: ['c'], name: 'clue span', opensField: true, run: () => [clues.focus(), clues.select()] },
      ...grades.shortcuts,
      { keys: ['PageUp', 'PageDown'], repeats: true, run: (down) => scrollPage(details, down) },
      { keys: ['n'], name: 'note', opensField: true, run: () => note.focus() },
    ],
    form: () => ({
      instruction: instruction.value,
      domain: domain.value,
      clues: clues.value,
      ratings: { ...grades.values },
      note: note.value,
    }),
  };
}

new ReviewSession({
  item: 'Draft',
  done: 'reviewed',
  yes: { key: 'a', name: 'Accept' },
  no: { key: 'r', name: 'Reject' },
  nextStep: 'The accepted tasks are in the dataset. Press Ctrl-C in the terminal, which tells you how to run them.',
  view,
}).start();
