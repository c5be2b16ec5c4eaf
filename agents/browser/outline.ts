import type { PageElement } from './actions.ts';

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

const STATES = ['checked', 'disabled', 'expanded', 'pressed', 'selected', 'invalid', 'active'] as const;

/** A node of `page.ariaSnapshotJSON({ mode: 'ai', boxes: true })`. */
export interface AriaNode extends Partial<Record<(typeof STATES)[number], boolean | string>> {
  role: string;
  name?: string;
  text?: string;
  ref?: string;
  url?: string;
  baseURI?: string;
  placeholder?: string;
  cursor?: string;
  box?: Box;
  children?: (AriaNode | string)[];
}

/** One thing on a page: a control, a stretch of text, or a landmark that holds others. */
export interface Entry extends Omit<PageElement, 'ref'> {
  /** Only a control has one. */
  ref?: string;
  /** The reference of text that stands alone, since sites make plain elements clickable without saying so. */
  textRef?: string;
  depth: number;
  /** For a field, its value. */
  text: string;
  /** For text taller than the window, the share of it that lies above. */
  scrolledPast: number;
  states: string[];
  options?: string[];
  isField: boolean;
  isOnScreen: boolean;
}

const FIELDS = new Set(['textbox', 'searchbox', 'combobox', 'spinbutton', 'slider']);
const CONTROLS = /^(link|button|checkbox|radio|switch|tab|option|listbox|menuitem\w*|treeitem)$/;
/** Wrappers that say nothing beyond what they hold. */
const PLAIN =
  /^(generic|text|paragraph|list|rowgroup|cell|gridcell|strong|emphasis|code|superscript|subscript|separator)$/;

/** A longer name is cut short when shown, so it does not stand in for the text that it was made from. */
const WHOLE_NAME = 200;
const LONGEST_RUN = 600;

interface Place {
  depth: number;
  /** The visible part of the frame, in the frame's own coordinates. */
  view: Box;
  baseUrl: string;
  isOnScreen: boolean;
  /** The name of the enclosing control or heading, which its contents need not repeat. */
  said: string;
}

/** Flattens the accessibility tree in reading order, marking what is on screen. */
export function outline(tree: AriaNode[], viewport: { width: number; height: number }, baseUrl: string): Entry[] {
  const entries: Entry[] = [];
  let last: { entry: Entry; node: AriaNode } | undefined;
  const add = (entry: Entry, node: AriaNode): void => {
    if (last && continues(last, { entry, node })) {
      last.entry.text += /^[.,;:)]/.test(entry.text) ? entry.text : ` ${entry.text}`;
      last.entry.textRef = undefined;
      last.node = node;
    } else {
      entries.push(entry);
      last = { entry, node };
    }
  };
  const visit = (node: AriaNode, place: Place): void => {
    const isOnScreen = node.box ? overlaps(node.box, place.view) : place.isOnScreen;
    const entry = entryFor(node, { ...place, isOnScreen });
    if (entry) add(entry, node);
    if (entry?.options) return;
    const inner: Place = {
      ...place,
      isOnScreen,
      depth: place.depth + (entry ? 1 : 0),
      said: entry?.name && entry.name.length <= WHOLE_NAME ? entry.name : place.said,
    };
    if (node.role === 'iframe' && node.box) {
      inner.view = viewInside(node.box, place.view);
      inner.baseUrl = node.baseURI ?? place.baseUrl;
    }
    node.children?.forEach((child, index, siblings) => {
      if (typeof child !== 'string') return visit(child, inner);
      const box = node.box && boxBetween(node.box, siblings[index - 1], siblings[index + 1]);
      visit({ role: 'text', text: child, box }, inner);
    });
  };
  for (const node of tree)
    visit(node, { depth: 0, view: { x: 0, y: 0, ...viewport }, baseUrl, isOnScreen: true, said: '' });
  return entries;
}

function entryFor(node: AriaNode, { depth, view, baseUrl, isOnScreen, said }: Place): Entry | undefined {
  const { role, box, children = [] } = node;
  const isField = FIELDS.has(role);
  const isControl = isField || CONTROLS.test(role) || node.cursor === 'pointer';
  const choices = role === 'combobox' ? children.filter(isClosedOption) : [];
  const repeatsContents = /^(row|cell|gridcell)$/.test(role) && children.length > 0;
  const name = (repeatsContents ? '' : node.name) || (isField ? node.placeholder : isControl && textIn(node)) || '';
  const ownText = choices.find(({ selected }) => selected)?.name ?? node.text ?? '';
  const isSaid = said.includes(ownText) || (name.length <= WHOLE_NAME && name.includes(ownText));
  const text = isField || !isSaid ? ownText : '';
  const isPlain = PLAIN.test(role) && !isControl;
  if (!isControl && !text && (isPlain || role === 'img') && said.includes(name)) return undefined;
  return {
    role: isPlain ? 'text' : role,
    name: isPlain ? '' : name,
    text: isPlain ? [name, text].filter(Boolean).join(' ') : text,
    ref: isControl ? node.ref : undefined,
    textRef: !isControl && /^(generic|listitem|cell|gridcell|img)$/.test(role) && (name || text) ? node.ref : undefined,
    url: node.url === undefined ? undefined : URL.parse(node.url, baseUrl)?.href,
    states: STATES.flatMap((state) => (node[state] === true ? state : node[state] ? `${state}=${node[state]}` : [])),
    options: choices.length > 0 ? choices.map((option) => option.name ?? '') : undefined,
    scrolledPast: box && box.height > view.height ? Math.max(0, (view.y - box.y) / box.height) : 0,
    depth,
    isField,
    isOnScreen,
  };
}

/** Emphasis and code split a sentence into many nodes, which are put back together. */
function continues(...pair: [{ entry: Entry; node: AriaNode }, { entry: Entry; node: AriaNode }]): boolean {
  const [before, after] = pair;
  const isProse =
    pair.every(({ entry }) => entry.role === 'text' && entry.text.length < LONGEST_RUN) &&
    pair.some(({ node }) => node.role === 'text') &&
    pair.every(({ node }) => node.role !== 'paragraph');
  const [above, below] = pair.map(({ node }) => node.box);
  const isAlike = before.entry.depth === after.entry.depth && before.entry.isOnScreen === after.entry.isOnScreen;
  return isProse && isAlike && Boolean(above && below && overlaps(above, below));
}

/** The options of a closed native select have no place on the page, and so no reference. */
function isClosedOption(child: AriaNode | string): child is AriaNode {
  return typeof child !== 'string' && child.role === 'option' && !child.ref;
}

/** A field's value is no part of the name of a control around it. */
function textIn(node: AriaNode | string): string {
  if (typeof node === 'string') return node;
  if (FIELDS.has(node.role)) return '';
  return node.name || node.text || (node.children ?? []).map(textIn).filter(Boolean).join(' ');
}

function overlaps(box: Box, view: Box): boolean {
  const across = Math.min(box.x + box.width, view.x + view.width) - Math.max(box.x, view.x);
  const down = Math.min(box.y + box.height, view.y + view.height) - Math.max(box.y, view.y);
  return across > 0 && down > 0;
}

function viewInside(frame: Box, view: Box): Box {
  const x = Math.max(0, view.x - frame.x);
  const y = Math.max(0, view.y - frame.y);
  const width = Math.min(frame.width, view.x + view.width - frame.x) - x;
  const height = Math.min(frame.height, view.y + view.height - frame.y) - y;
  return { x, y, width, height };
}

/** Bare text has no box of its own, but it lies between its neighbours. */
function boxBetween(parent: Box, before?: AriaNode | string, after?: AriaNode | string): Box {
  const [above, below] = [before, after].map((node) =>
    typeof node === 'object' && node.box?.height ? node.box : parent,
  );
  const height = below!.y + below!.height - above!.y;
  return height > 0 ? { ...parent, y: above!.y, height } : parent;
}
