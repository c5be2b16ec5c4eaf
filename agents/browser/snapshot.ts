import type { Entry } from './outline.ts';
import type { Beyond, PageFacts } from './page/facts.ts';
import { clip, place, quote } from './words.ts';

const SNAPSHOT_LENGTH = 12_000;
const READ_LENGTH = 6_000;
const READ_LEAD_IN = 200;

interface Detail {
  text: number;
  name: number;
  url: number;
  options: number;
  indent: number;
  refersToText?: boolean;
}

/** Tried in order until the screen fits. What can be acted on is the last to give way. */
const DETAILS: Detail[] = [
  { text: 3000, name: 200, url: 120, options: 60, indent: 6, refersToText: true },
  { text: 600, name: 200, url: 0, options: 30, indent: 6, refersToText: true },
  { text: 120, name: 80, url: 0, options: 12, indent: 0 },
  { text: 0, name: 40, url: 0, options: 5, indent: 0 },
];

interface Surroundings extends Pick<PageFacts, 'scroll' | 'scrollAreas'> {
  url: string;
  /** The addresses of the open tabs, and the place among them of the one on show. */
  tabs: { urls: string[]; current: number };
}

/** What is on screen, as text for a model. */
export function renderSnapshot(entries: Entry[], surroundings: Surroundings): string {
  const onScreen = entries.filter(({ isOnScreen }) => isOnScreen).filter(saysSomething);
  const origin = URL.parse(surroundings.url)?.origin;
  let lines: string[] = [];
  for (const detail of DETAILS) {
    const shown = onScreen.filter(({ ref }) => ref || detail.text > 0);
    lines = [...header(surroundings), ...shown.map((entry) => lineFor(entry, detail, origin))];
    if (detail.text === 0) lines.unshift('Text is left out, as the screen is crowded: read the page to get it.');
    const snapshot = lines.join('\n');
    if (snapshot.length <= SNAPSHOT_LENGTH) return snapshot;
  }
  let room = SNAPSHOT_LENGTH - 200;
  const kept = lines.filter((line) => (room -= line.length + 1) >= 0);
  const rest = `${lines.length - kept.length} more controls are on screen. Read the page, finding one's text, to get its reference.`;
  return [...kept, rest].join('\n');
}

function saysSomething({ ref, name, text, depth }: Entry, index: number, entries: Entry[]): boolean {
  return Boolean(ref || name || text) || (entries[index + 1]?.depth ?? 0) > depth;
}

function header({ scroll, scrollAreas, tabs }: Surroundings): string[] {
  const more = (label: string, beyond: Beyond): string[] => {
    const sides = Object.entries(beyond).flatMap(([side, pixels]) =>
      pixels > 1 ? `${Math.round(pixels)} px ${side}` : [],
    );
    return sides.length > 0 ? [`${label}: ${sides.join(', ')}`] : [];
  };
  const list = tabs.urls.map((url, index) => `${index}: ${index === tabs.current ? '(this one)' : clip(url, 80)}`);
  return [
    ...(list.length > 1 ? [`Tabs: ${clip(list.join(', '), 1000)}`] : []),
    ...more('Scroll for more', scroll),
    ...scrollAreas.flatMap((area) => more(`Scroll the area at ${place(area)} for more`, area.beyond)),
  ];
}

function lineFor(entry: Entry, detail: Detail, origin?: string): string {
  const { role, name, url, states, options, isField } = entry;
  const ref = entry.ref ?? (detail.refersToText && entry.textRef);
  const from = entry.text.length > detail.text ? Math.floor(entry.scrolledPast * entry.text.length) : 0;
  const text = isField ? clip(entry.text, detail.name) : (from ? '…' : '') + clip(entry.text.slice(from), detail.text);
  const address = url?.startsWith(`${origin}/`) ? url.slice(origin?.length) : url;
  const parts = [
    `${'  '.repeat(Math.min(entry.depth, detail.indent))}- ${role}`,
    name && ` ${quote(name, detail.name)}`,
    ...(ref ? states.map((state) => ` [${state}]`) : []),
    ref && ` [ref=${ref}]`,
    address && detail.url > 0 && ` [url=${clip(address, detail.url)}]`,
    text && `: ${text}`,
    options && ` (options: ${listOptions(options, detail.options)})`,
  ];
  return parts.filter(Boolean).join('');
}

export function listOptions(options: string[], most: number): string {
  const listed = options.slice(0, most).map((option) => quote(option, 60));
  return listed.join(', ') + (options.length > most ? `, and ${options.length - most} more` : '');
}

/** A stretch of the whole page's text, from the first match of `find` or else from the top of the screen. */
export function readText(entries: Entry[], find = ''): string {
  const pieces = entries
    .map((entry) => ({
      ...entry,
      text: [entry.name, entry.text, entry.options?.join(', ')].filter(Boolean).join(': '),
    }))
    .filter(({ text }) => text);
  const wanted = find.trim().replace(/\s+/g, ' ').toLowerCase();
  // Searched without the references, so that a phrase may run across a link.
  let offset = wanted
    ? pieces
        .map(({ text }) => text.toLowerCase())
        .join(' ')
        .indexOf(wanted)
    : 0;
  if (offset < 0) throw new Error(`The page's text does not contain ${quote(find)}.`);
  let first = wanted
    ? 0
    : Math.max(
        0,
        pieces.findIndex(({ isOnScreen }) => isOnScreen),
      );
  while (offset > (pieces[first]?.text.length ?? Infinity)) offset -= pieces[first++]!.text.length + 1;
  const lines = pieces.slice(first).map(({ text, ref }) => (ref ? `${text} [ref=${ref}]` : text));
  return clip(lines.join('\n').slice(Math.max(0, offset - READ_LEAD_IN)), READ_LENGTH);
}
