import type { ClipArea, Clipping } from './clipping.ts';
import type { Covering } from './covering.ts';
import type { Layer, TextPart } from './parts.ts';

export interface TextReader {
  /** The stretches of a text node that are on screen and, with `isWhole`, those that could be. */
  linesOf: (node: Text, clip: ClipArea, layer: Layer, isWhole: boolean) => TextPart[];
  /** The text that a style sheet puts before or after an element. */
  generated: (element: Element, pseudo: '::before' | '::after') => string;
}

/** Runs in the page. Judges text line by line, since a paragraph can be partly cut off or covered. */
export function textReader({ overlap }: Clipping, { showsAt }: Covering): TextReader {
  const LEGIBLE = 0.3;
  const range = document.createRange();

  /** The offset at which a line begins. A word that is broken there is kept whole. */
  function startOf(node: Text, line: number): number {
    let [low, high] = [0, node.length];
    range.setStart(node, 0);
    while (low < high) {
      const middle = (low + high) >> 1;
      range.setEnd(node, middle + 1);
      if (range.getClientRects().length > line) high = middle;
      else low = middle + 1;
    }
    return low - (/\s([!-~]*)$/.exec(node.data.slice(Math.max(0, low - 100), low))?.[1]?.length ?? 0);
  }

  function linesOf(node: Text, { shown, reach }: ClipArea, layer: Layer, isWhole: boolean): TextPart[] {
    range.selectNodeContents(node);
    const sights = [...range.getClientRects()].map((line) => {
      // An empty line goes with the one before it.
      if (line.width <= 1) return undefined;
      const area = overlap(line, shown);
      const showsPart = (share: number): boolean =>
        showsAt(node, { x: area!.left + share * (area!.right - area!.left), y: (area!.top + area!.bottom) / 2 });
      if (area && area.bottom - area.top > line.height * LEGIBLE && [0.5, 0.1, 0.9].some(showsPart)) return 'on';
      return isWhole && (overlap(line, reach)?.bottom ?? -Infinity) > line.top + line.height * LEGIBLE
        ? 'off'
        : 'hidden';
    });
    const parts: TextPart[] = [];
    let [start, sight] = [0, sights.find(Boolean)];
    const endAt = (end: number): void => {
      if (sight && sight !== 'hidden')
        parts.push({ text: node.data.slice(start, end), isOnScreen: sight === 'on', layer });
      start = end;
    };
    sights.forEach((next, line) => {
      if (!next || next === sight) return;
      endAt(Math.max(start, startOf(node, line)));
      sight = next;
    });
    endAt(node.length);
    return parts;
  }

  function generated(element: Element, pseudo: string): string {
    const style = getComputedStyle(element, pseudo);
    const text = /^"((?:[^"\\]|\\.)+)"/.exec(style.content)?.[1];
    if (!text || style.display === 'none' || style.visibility !== 'visible' || style.opacity === '0') return '';
    if (parseFloat(style.width) <= 1) return '';
    return text.replace(/\\[\da-f]+ ?/g, ' ').replace(/\\(.)/g, '$1');
  }

  return { linesOf, generated };
}
