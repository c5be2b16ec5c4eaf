import type { PageElement } from '../actions.ts';
import { FIELDS, type ScreenNode } from './screenTree.ts';

/** One thing on a page: a control, a stretch of text, or a landmark that holds others. */
export interface OutlineEntry
  extends
    Omit<PageElement, 'ref'>,
    Pick<ScreenNode, 'text' | 'states' | 'options' | 'hint' | 'scroll' | 'isOnScreen' | 'layer'> {
  /** Only a control, or an area that scrolls, has one. */
  ref?: string;
  /** The reference of text that stands alone, because a listener on an ancestor may react to clicks on it. */
  textRef?: string;
  depth: number;
  isField: boolean;
  line?: LinePlace;
}

/** Wrappers that say nothing beyond what they hold. */
const PLAIN =
  /^(generic|text|paragraph|list|rowgroup|cell|gridcell|strong|emphasis|code|superscript|subscript|separator)$/;

/** A longer name is cut short when shown, so it does not stand in for the text that it was made from. */
const WHOLE_NAME = 200;

/** The heading, paragraph or table row that an entry lies in. The entries of one are read as one line. */
interface LinePlace {
  /** The same object for all the entries of a line. */
  group: { role: string; columns: number; isHeader: boolean };
  column?: number;
}

/** Call it for each node in reading order, with the result for its parent. */
function linePlaceOf({ role }: { role: string }, parent: LinePlace | undefined): LinePlace | undefined {
  if (parent?.group.role === 'row' && /^(cell|gridcell|columnheader|rowheader)$/.test(role)) {
    parent.group.isHeader ||= role === 'columnheader';
    return { group: parent.group, column: parent.group.columns++ };
  }
  const startsLine = role === 'row' || role === 'heading' || (role === 'paragraph' && parent?.group.role !== 'row');
  return startsLine ? { group: { role, columns: 0, isHeader: false } } : parent;
}

interface Nesting {
  depth: number;
  /** The name of the enclosing control or heading, which its contents need not repeat. */
  said: string;
  line?: LinePlace;
}

/** Flattens the tree in reading order. */
export function outline(tree: ScreenNode[]): OutlineEntry[] {
  const entries: OutlineEntry[] = [];
  const visit = (node: ScreenNode, { depth, said, line: outer }: Nesting): void => {
    const line = linePlaceOf(node, outer);
    const [only, second] = node.children;
    const ownText = only?.role === 'text' && !second && !node.text ? only.text : undefined;
    const entry = entryFor(node, ownText ?? node.text, { depth, said, line });
    if (entry) entries.push(entry);
    if (ownText !== undefined) return;
    // Where its name leaves out the links in a passage, the passage is still given in order.
    const isTold = entry?.name && entry.name.length <= WHOLE_NAME && !entry.scroll && !(node.sign && hasLink(node));
    const inner = {
      line,
      depth: depth + (entry ? 1 : 0),
      said: isTold ? entry.name : said,
    };
    for (const child of node.children) visit(child, inner);
  };
  for (const node of tree) visit(node, { depth: 0, said: '' });
  return entries;
}

const hasLink = ({ role, children }: ScreenNode): boolean => role === 'link' || children.some(hasLink);

const holds = ({ children }: ScreenNode, words: string): boolean =>
  children.some((child) => [child.name, child.text].some((own) => own && own.includes(words)) || holds(child, words));

function entryFor(node: ScreenNode, ownText: string, { depth, said, line }: Nesting): OutlineEntry | undefined {
  const { role, ref, url, options, scroll, isControl, isOnScreen, layer } = node;
  const isField = FIELDS.has(role);
  const repeatsContents = /^(row|cell|gridcell)$/.test(role) && !node.isLabelled && !isControl;
  const isWholePassage = node.sign && !node.isLabelled && node.name.length > WHOLE_NAME;
  const isPlain = PLAIN.test(role) && !isControl && !scroll;
  // A wrapper's tooltip adds nothing if it repeats what the wrapper holds, or describes the words of a control.
  const isTooltip = isPlain && (holds(node, node.name) || (said !== '' && !node.isLabelled && holds(node, '')));
  const name = repeatsContents || isWholePassage || isTooltip ? '' : node.name;
  const isSaid = (said.includes(ownText) && !node.isChoice) || (name.length <= WHOLE_NAME && name.includes(ownText));
  const text = isField || !isSaid ? ownText : '';
  if (!isControl && !text && (isPlain || role === 'img') && said.toLowerCase().includes(name.toLowerCase()))
    return undefined;
  const isClickableText =
    node.sign && /^(generic|paragraph)$/.test(role) && name !== '' && !node.hint && !hasLink(node);
  const mayBeClicked = node.isChoice || (node.isHeard && /^(generic|listitem|cell|gridcell|img)$/.test(role));
  return {
    role: isPlain || isClickableText ? 'text' : role,
    name: isPlain ? '' : name,
    text: isPlain ? [name, text].filter(Boolean).join(' ') : text,
    ref: isControl || scroll ? ref : undefined,
    textRef: !isControl && mayBeClicked && (name || text) ? ref : undefined,
    states: [...(isControl ? node.states : []), ...(node.sign ? [node.sign] : []), ...(scroll ? ['scrolls'] : [])],
    hint: /[\p{L}\p{N}]/u.test(name + text) ? undefined : node.hint,
    url,
    options,
    scroll,
    depth,
    line,
    layer,
    isField,
    isOnScreen,
  };
}
