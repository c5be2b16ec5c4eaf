import { formatSpan, parseSpans } from '../../data/tasks/ego2web/clues.ts';
import type { Span } from '../../data/tasks/task.ts';
import { el, set, togglePlay } from './dom.ts';
import type { Shortcut } from './keys.ts';

/** Half-typed text has no spans yet. The server says what is wrong with it if it is saved that way. */
function spansIn(text: string): Span[] {
  try {
    return parseSpans(text).sort((a, b) => a.start - b.start);
  } catch {
    return [];
  }
}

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
export class SpanEditor {
  readonly elements: HTMLElement[];
  readonly shortcuts: Shortcut[] = [
    { keys: ['p'], name: 'play span', run: () => this.playSpans(this.spans()) },
    { keys: [' '], name: 'play', run: () => this.playFreely() },
    { keys: ['ArrowLeft', 'ArrowRight'], name: 'seek', repeats: true, run: (on) => this.seekBy(on ? 1 : -1) },
    { keys: ['[', ']'], name: 'start, end here', run: (end) => this.setEdge(end ? 'end' : 'start') },
  ];
  private readonly video: HTMLVideoElement;
  private readonly field: HTMLInputElement;
  private readonly seconds: number;
  private readonly timeline = el('div.timeline');
  /** The span that is playing and those that follow it. */
  private playing: Span[] = [];

  constructor(url: string, seconds: number, field: HTMLInputElement) {
    this.video = set(el('video'), { src: url, controls: true, muted: true });
    this.field = field;
    this.seconds = seconds;
    this.elements = [this.video, this.timeline];
    this.video.onerror = () => this.video.replaceWith(el('p.warning', 'The video is missing or cannot be played.'));
    this.video.onloadedmetadata = () => this.playSpans(this.spans());
    this.video.ontimeupdate = () => this.follow();
    this.timeline.onclick = ({ clientX }) => {
      const { left, width } = this.timeline.getBoundingClientRect();
      this.seekBy(((clientX - left) / width) * seconds - this.video.currentTime);
    };
    field.oninput = () => this.draw();
    this.draw();
  }

  private spans(): Span[] {
    return spansIn(this.field.value);
  }

  private playSpans(spans: Span[]): void {
    this.playing = spans;
    if (!spans[0]) return this.video.pause();
    this.video.currentTime = spans[0].start;
    if (this.video.paused) togglePlay(this.video);
  }

  private playFreely(): void {
    this.playing = [];
    togglePlay(this.video);
  }

  private seekBy(seconds: number): void {
    this.playing = [];
    this.video.currentTime += seconds;
  }

  private follow(): void {
    const [span, ...rest] = this.playing;
    if (span && this.video.currentTime >= span.end) {
      this.playSpans(rest);
      // The player stops a little late, and `]` would round that up to the next second.
      if (rest.length === 0) this.video.currentTime = span.end;
    }
    this.draw();
  }

  /** Whole seconds, as in the official file, rounded outwards. */
  private setEdge(edge: keyof Span): void {
    const time = (edge === 'start' ? Math.floor : Math.ceil)(Math.min(this.video.currentTime, this.seconds));
    this.field.value = withEdgeAt(this.spans(), edge, time).map(formatSpan).join(', ');
    this.field.dispatchEvent(new Event('input', { bubbles: true }));
  }

  private draw(): void {
    const at = (time: number): number => Math.min(time / this.seconds, 1) * 100;
    const mark = (kind: string, { start, end }: Span): HTMLElement => {
      const element = el(`div.${kind}`);
      Object.assign(element.style, { left: `${at(start)}%`, right: `${100 - at(end)}%` });
      return element;
    };
    const now = { start: this.video.currentTime, end: this.video.currentTime };
    this.timeline.replaceChildren(...this.spans().map((span) => mark('span', span)), mark('playhead', now));
  }
}
