import { HEADER_RULE, headingLine, linesAbove, rowLine } from '../../../data/run/pageText/lines.ts';
import { clip, quote } from '../record/words.ts';
import type { OutlineEntry } from './outline.ts';

const READ_LENGTH = 6_000;
const READ_LEAD_IN = 200;
/** A longer row lays the page out, and is no row of data. */
const LONGEST_ROW = 1500;

function wordsOf({ role, name, text, options, isField, states }: OutlineEntry): string {
  const words = [name, text, options?.join(', ')].filter(Boolean).join(': ');
  if (isField && text) return `[${role} ${words}]`;
  const chosen = states.find((state) => /^(checked|selected|pressed)$/.test(state));
  return words && chosen ? `${words} [${chosen}]` : words;
}

/** The entries' words. A heading's or a header's name already holds the words of the links in it. */
function joined(entries: OutlineEntry[], withRefs: boolean): string {
  let holder: OutlineEntry | undefined;
  const pieces = entries.flatMap((entry) => {
    const words = wordsOf(entry);
    const isRepeat = holder && entry.depth > holder.depth && holder.name.includes(words);
    if (/^(heading|rowheader|columnheader)$/.test(entry.role)) holder = entry;
    return [isRepeat ? '' : words, withRefs && entry.ref ? `[ref=${entry.ref}]` : ''];
  });
  return pieces.filter(Boolean).join(' ');
}

/** One line of a page's text, and the entries that it is made from. */
interface TextLine {
  entries: OutlineEntry[];
  write(withRefs: boolean): string;
}

const plainLine = (entries: OutlineEntry[]): TextLine => ({ entries, write: (withRefs) => joined(entries, withRefs) });

function linesOfGroup(entries: OutlineEntry[]): TextLine[] {
  const group = entries[0]?.line?.group;
  if (group?.role === 'heading') return [{ entries, write: (withRefs) => headingLine(joined(entries, withRefs)) }];
  if (group?.role !== 'row') return [plainLine(entries)];
  if (joined(entries, false).length > LONGEST_ROW) return entries.map((entry) => plainLine([entry]));
  const cells = Array.from({ length: group.columns || 1 }, (_, column) =>
    entries.filter(({ line }) => (line?.column ?? 0) === column),
  );
  const row: TextLine = { entries, write: (withRefs) => rowLine(cells.map((cell) => joined(cell, withRefs))) };
  return group.isHeader ? [row, { entries: [], write: () => HEADER_RULE }] : [row];
}

function linesOf(entries: OutlineEntry[]): TextLine[] {
  const groups: OutlineEntry[][] = [];
  for (const entry of entries) {
    const last = groups.at(-1);
    // A table starts with an empty line, so that its rows are never put under the header of the table before it.
    if (/^(table|grid|treegrid)$/.test(entry.role)) groups.push([{ ...entry, line: undefined, isOnScreen: false }]);
    else if (!wordsOf(entry)) continue;
    else if (entry.line && entry.line.group === last?.[0]?.line?.group) last.push(entry);
    else groups.push([entry]);
  }
  return groups.flatMap(linesOfGroup);
}

export const wholePageText = (entries: OutlineEntry[]): string =>
  linesOf(entries)
    .map((line) => line.write(false))
    .join('\n')
    .trim();

/** The text on screen, under its heading and its table's header even if those have scrolled away. */
export function screenText(entries: OutlineEntry[]): string {
  const lines = linesOf(entries);
  const shown = lines.map((line, at) =>
    (line.entries.length > 0 ? line : lines[at - 1])?.entries.some(({ isOnScreen }) => isOnScreen),
  );
  const texts = lines.slice(0, shown.lastIndexOf(true) + 1).map((line) => line.write(false));
  const kept = texts.flatMap((text, at) => {
    if (!shown[at]) return [];
    if (at === 0 || shown[at - 1]) return [text];
    // The context comes only from the lines that were skipped, as the others are already there.
    const skippedFrom = shown.lastIndexOf(true, at - 1) + 1;
    const above = linesAbove(texts.slice(skippedFrom), at - skippedFrom);
    const startsTable = skippedFrom > 0 && text.startsWith('|');
    return [...(startsTable ? [''] : []), ...above, text];
  });
  return kept.join('\n').trim();
}

/** A stretch of the whole page's text, from the first match of `find` or else from the top of the screen. */
export function pageTextFrom(entries: OutlineEntry[], find = ''): string {
  const lines = linesOf(entries);
  const wanted = find.trim().replace(/\s+/g, ' ').toLowerCase();
  // Searched without the references and the marks, so that a phrase may run across a link or a cell.
  const plain = lines.map((line) => `${joined(line.entries, false).toLowerCase()} `.trimStart());
  let offset = plain.join('').indexOf(wanted);
  if (offset < 0) throw new Error(`The page's text does not contain ${quote(find)}.`);
  const top = lines.findIndex((line) => line.entries.some(({ isOnScreen }) => isOnScreen));
  let first = wanted ? 0 : Math.max(0, top);
  if (wanted) while (offset >= plain[first]!.length) offset -= plain[first++]!.length;
  const texts = lines.map((line) => line.write(true));
  const stretch = texts.slice(first).join('\n');
  const start = /^[|#]/.test(stretch) ? 0 : Math.max(0, offset - READ_LEAD_IN);
  const above = linesAbove(texts, first).map((line) => clip(line, LONGEST_ROW));
  return clip([...above, stretch.slice(start)].join('\n').trim(), READ_LENGTH);
}
