import type { OutlineEntry } from './outline.ts';
import type { ScrollRoom, PageFacts } from '../page/facts.ts';
import { clip, place, quote } from '../record/words.ts';

const SNAPSHOT_LENGTH = 12_000;
const MOST_AREAS = 8;

/** These are tried in order until the snapshot fits. Text is shortened before controls are. */
const DETAILS = [
  { text: 3000, name: 200, url: 120, options: 60, indent: 6, refersToText: true },
  { text: 600, name: 200, url: 0, options: 30, indent: 6, refersToText: true },
  { text: 120, name: 80, url: 0, options: 12, indent: 0 },
  { text: 0, name: 40, url: 0, options: 5, indent: 0 },
];

interface Surroundings extends Pick<PageFacts, 'scroll'> {
  url: string;
  /** The addresses of the open tabs, and the place among them of the one on show. */
  tabs: { urls: string[]; current: number };
}

/** What is on screen, as text for a model. */
export function renderSnapshot(entries: OutlineEntry[], surroundings: Surroundings): string {
  const onScreen = firstOf(entries.filter(({ isOnScreen }) => isOnScreen).filter(saysSomething), ['front']);
  const origin = URL.parse(surroundings.url)?.origin;
  let lines: string[] = [];
  for (const detail of DETAILS) {
    // What is pinned over the page, such as a cookie bar, must not be what is cut off.
    const shown = detail.text > 0 ? onScreen : firstOf(onScreen, ['front', 'pinned']).filter(({ ref }) => ref);
    lines = [...header(surroundings, onScreen), ...shown.map((entry) => lineFor(entry, detail, origin))];
    if (detail.text === 0) lines.unshift('Text is left out, as the screen is crowded: read the page to get it.');
    const snapshot = lines.join('\n');
    if (snapshot.length <= SNAPSHOT_LENGTH) return snapshot;
  }
  let room = SNAPSHOT_LENGTH - 200;
  const kept = lines.filter((line) => (room -= line.length + 1) >= 0);
  const rest = `${lines.length - kept.length} more controls are on screen. Read the page, finding one's text, to get its reference.`;
  return [...kept, rest].join('\n');
}

function firstOf(entries: OutlineEntry[], layers: OutlineEntry['layer'][]): OutlineEntry[] {
  return entries.toSorted((a, b) => Number(layers.includes(b.layer)) - Number(layers.includes(a.layer)));
}

function saysSomething({ ref, name, text, depth }: OutlineEntry, index: number, entries: OutlineEntry[]): boolean {
  return Boolean(ref || name || text) || (entries[index + 1]?.depth ?? 0) > depth;
}

function header({ scroll, tabs }: Surroundings, onScreen: OutlineEntry[]): string[] {
  const more = (label: string, beyond: ScrollRoom): string[] => {
    const sides = Object.entries(beyond).flatMap(([side, pixels]) =>
      pixels > 1 ? `${Math.round(pixels)} px ${side}` : [],
    );
    return sides.length > 0 ? [`${label}: ${sides.join(', ')}`] : [];
  };
  const areas = onScreen.flatMap((entry) => entry.scroll ?? []);
  const list = tabs.urls.map((url, index) => `${index}: ${index === tabs.current ? '(this one)' : clip(url, 80)}`);
  return [
    ...(list.length > 1 ? [`Tabs: ${clip(list.join(', '), 1000)}`] : []),
    ...more('Scroll for more', scroll),
    ...areas.slice(0, MOST_AREAS).flatMap((area) => more(`Scroll the area at ${place(area)} for more`, area.beyond)),
  ];
}

function lineFor(entry: OutlineEntry, detail: (typeof DETAILS)[number], origin?: string): string {
  const { role, url, states, options, hint, isField } = entry;
  const ref = entry.ref ?? (detail.refersToText && entry.textRef);
  // Text that can be clicked is named by its words, and is written like any other text.
  const [name, words] = role === 'text' && !entry.text ? ['', entry.name] : [entry.name, entry.text];
  const text = words && clip(words, isField ? detail.name : Math.max(detail.text, detail.name));
  const address = url?.startsWith(`${origin}/`) ? url.slice(origin?.length) : url;
  const parts = [
    `${'  '.repeat(Math.min(entry.depth, detail.indent))}- ${role}`,
    name && ` ${quote(name, detail.name)}`,
    ...states.map((state) => ` [${state}]`),
    ref && ` [ref=${ref}]`,
    address && detail.url > 0 && ` [url=${clip(address, detail.url)}]`,
    hint && ` [hint=${detail.text > 0 ? hint : hint.replace(/.*(?=at )/, '')}]`,
    text && `: ${text}`,
    options && ` (options: ${listOptions(options, detail.options)})`,
  ];
  return parts.filter(Boolean).join('');
}

export function listOptions(options: string[], most: number): string {
  const listed = options.slice(0, most).map((option) => quote(option, 60));
  return listed.join(', ') + (options.length > most ? `, and ${options.length - most} more` : '');
}
