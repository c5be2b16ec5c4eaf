import type { Observation } from '../actions.ts';
import { CONTROL_ROLES, type ElementPart, type Layer, type Part, type TextPart } from '../page/survey/parts.ts';
import { ARIA_STATES, type AriaNode, isClosedOption } from '../playwrightInternals.ts';

/** A node of Playwright's tree, corrected by the survey of the page, or one that only the survey found. */
export interface ScreenNode extends Pick<ElementPart, 'isUnmarked' | 'isChoice' | 'isLabelled' | 'hint' | 'scroll'> {
  role: string;
  name: string;
  /** For a field, its value. */
  text: string;
  ref?: string;
  url?: string;
  states: string[];
  options?: string[];
  isControl: boolean;
  isOnScreen: boolean;
  layer: Layer;
  children: ScreenNode[];
}

/** One document: its part of Playwright's tree, what the survey found in it, and the same for its frames. */
export interface SurveyedFrame {
  tree: AriaNode[];
  baseUrl: string;
  /** Absent if the survey failed. */
  parts?: Part[];
  nodeOf: (part: ElementPart) => AriaNode | undefined;
  frames: Map<ElementPart, SurveyedFrame>;
}

export const FIELDS = new Set(['textbox', 'searchbox', 'combobox', 'spinbutton', 'slider']);
/** Inside a sentence, elements with these roles are read as plain words. */
const INLINE = /^(generic|strong|emphasis|code|superscript|subscript|mark|time|term|insertion)$/;

/** Icon fonts draw private-use characters, which say nothing to a reader. */
const tidy = (text = ''): string =>
  text
    .replace(/[\p{Co}\u200b\u00ad]/gu, '')
    .replace(/\s+/g, ' ')
    .trim();
const isControl = ({ role, cursor }: AriaNode): boolean => CONTROL_ROLES.test(role) || cursor === 'pointer';

/** The nodes of one document, without those of its frames. */
export function nodesIn(tree: (AriaNode | string)[]): AriaNode[] {
  return tree
    .filter((node) => typeof node !== 'string')
    .flatMap((node) => [node, ...(node.role === 'iframe' ? [] : nodesIn(node.children ?? []))]);
}

/** Playwright may leave a plain element out of its tree, and never leaves out the others. */
function kindOf({ role, name }: AriaNode): 'control' | 'plain' | 'other' {
  if (CONTROL_ROLES.test(role)) return 'control';
  return /^(generic|img)$/.test(role) && !name ? 'plain' : 'other';
}

/**
 * Finds an element's node by its kind and its box, and among twins by their order. If the two sides count the twins
 * differently, it finds none, because no node is better than that of another element.
 */
export function nodeFinder(nodes: AriaNode[]): SurveyedFrame['nodeOf'] {
  const byKey = new Map<string, AriaNode[]>();
  for (const node of nodes) {
    const { x, y, width, height } = node.box ?? {};
    const key = [kindOf(node), x, y, width, height].join();
    if (x || y || width || height) byKey.set(key, [...(byKey.get(key) ?? []), node]);
  }
  return ({ spot }) => {
    const twins = spot && byKey.get(spot.twins.key);
    return twins && twins.length === spot.twins.count ? twins[spot.index] : undefined;
  };
}

/** The words in a node. A field's value is no part of the name of a control around it. */
function textIn(node: AriaNode | ScreenNode | string): string {
  if (typeof node === 'string') return node;
  if (FIELDS.has(node.role)) return '';
  return node.name || node.text || (node.children ?? []).map(textIn).filter(Boolean).join(' ');
}

function textNode({ text, isOnScreen, layer }: TextPart): ScreenNode {
  return { role: 'text', name: '', text: tidy(text), states: [], isControl: false, isOnScreen, layer, children: [] };
}

/** A node as Playwright gives it, without its contents. */
function asGiven(node: AriaNode, baseUrl: string): ScreenNode {
  const choices = node.role === 'combobox' ? (node.children ?? []).filter(isClosedOption) : [];
  const isField = FIELDS.has(node.role);
  return {
    role: node.role,
    name: tidy(node.name || (isField ? node.placeholder : isControl(node) ? textIn(node) : '')),
    text: isField ? (choices.find(({ selected }) => selected)?.name ?? node.text ?? '') : '',
    ref: node.ref,
    url: node.url === undefined ? undefined : URL.parse(node.url, baseUrl)?.href,
    states: ARIA_STATES.flatMap((state) =>
      node[state] === true ? state : node[state] ? `${state}=${node[state]}` : [],
    ),
    options: choices.length > 0 ? choices.map((option) => option.name ?? '') : undefined,
    isControl: isControl(node),
    isOnScreen: false,
    layer: 'page',
    children: [],
  };
}

/** Without a survey, whatever has its box in the window is taken to be on screen. */
function unsurveyed(
  node: AriaNode | string,
  baseUrl: string,
  size: Observation['viewport'],
  isIn: boolean,
): ScreenNode {
  if (typeof node === 'string' || node.role === 'text')
    return textNode({ text: textIn(node), isOnScreen: isIn, layer: 'page' });
  const { x = 0, y = 0, width = 0, height = 0 } = node.box ?? {};
  const isOnScreen = x < size.width && y < size.height && x + width > 0 && y + height > 0;
  const given = asGiven(node, baseUrl);
  const contents = given.options || given.text ? [] : (node.children ?? [node.text ?? '']);
  return {
    ...given,
    isOnScreen,
    children: contents.map((child) => unsurveyed(child, node.baseURI ?? baseUrl, size, isOnScreen)),
  };
}

/** Joins neighbouring pieces of text. A piece that is only a space goes with any other. */
function joinText(pieces: (ScreenNode | TextPart)[]): ScreenNode[] {
  const joined: (ScreenNode | TextPart)[] = [];
  for (const piece of pieces) {
    const last = joined.at(-1);
    if ('role' in piece) joined.push(piece);
    else if (last && !('role' in last) && (piece.text === ' ' || piece.isOnScreen === last.isOnScreen))
      last.text += piece.text;
    else if (piece.text !== ' ') joined.push({ ...piece });
  }
  return joined
    .map((piece) => ('role' in piece ? piece : textNode(piece)))
    .filter(({ role, text }) => role !== 'text' || text);
}

/** A control that has no role is named by what it shows, outside the controls in it if it can be. */
function shownName(children: ScreenNode[]): string {
  const own = (node: ScreenNode): string =>
    node.isControl ? '' : node.name || node.text || node.children.map(own).join(' ');
  return tidy(children.map(own).join(' '));
}

function nameOf(part: ElementPart, node: AriaNode | undefined, given: ScreenNode): string {
  const { role, children } = given;
  const isField = FIELDS.has(role);
  // When a button has a visible label and a transparent one, Playwright's name for it holds both.
  const hasHiddenWords = part.hasTransparentText && !part.isLabelled && !isField;
  const told = hasHiddenWords ? '' : tidy(node?.name);
  if (told || !part.isControl) return told;
  if (isField) return tidy(node?.placeholder || part.spareName);
  if (role === 'listbox' || part.isArea) return '';
  const spoken = node && node !== part.spareNode && !hasHiddenWords ? tidy(textIn(node)) : '';
  const isDeclared = CONTROL_ROLES.test(role) && !part.role;
  const shown = shownName(children);
  const names = isDeclared ? [spoken, shown] : part.isLabelled ? [part.spareName, shown] : [shown];
  return tidy([...names, children.length === 0 && spoken, part.spareName].find(Boolean) || '');
}

/**
 * Playwright's tree gives the roles, names, states, values and references. The survey says which of its nodes can be
 * seen, cuts their text to match, and adds the controls that it lacks.
 */
export function screenTree(frame: SurveyedFrame, viewport: Observation['viewport']): ScreenNode[] {
  const { tree, baseUrl, parts, nodeOf, frames } = frame;
  if (!parts) return tree.map((node) => unsurveyed(node, baseUrl, viewport, true));

  function correct(part: Part): (ScreenNode | TextPart)[] {
    if ('text' in part) return [part];
    const node = nodeOf(part) ?? part.spareNode;
    const inner = frames.get(part);
    const contents = inner ? screenTree(inner, viewport) : part.parts.flatMap(correct);
    const role = part.role ?? node?.role ?? 'generic';
    const isOnlyContent = !part.isControl && !part.isChoice && !part.scroll && !inner && !part.value;
    if (isOnlyContent && (!node || (part.isInSentence && INLINE.test(role) && !part.isLabelled))) {
      const gap = { text: ' ', isOnScreen: false, layer: part.layer };
      return part.isInline ? contents : [gap, ...contents, gap];
    }
    const given = { ...asGiven(node ?? { role }, baseUrl), role };
    given.children = given.options || part.value !== undefined ? [] : joinText(contents);
    const { isUnmarked, isChoice, isLabelled, hint, scroll, isOnScreen, layer } = part;
    const states = [...given.states, ...(part.states ?? []), ...(part.isInert && part.isControl ? ['disabled'] : [])];
    return [
      {
        ...given,
        isUnmarked,
        isChoice,
        isLabelled,
        hint,
        scroll,
        isOnScreen,
        layer,
        name: nameOf(part, node, given),
        text: part.value === undefined ? given.text : tidy(part.value),
        ref: part.isInert ? undefined : (node?.ref ?? part.ref),
        states: [...new Set(states)],
        isControl: Boolean(part.isControl),
      },
    ];
  }

  return joinText(parts.flatMap(correct));
}
