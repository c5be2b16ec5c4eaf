import { CONTROL_ROLES, type ElementPart, type SurveyPart, type TextPart } from '../page/survey/parts.ts';
import { ARIA_STATES, type AriaNode, isClosedOption } from '../playwrightInternals.ts';

/** A node of Playwright's tree, corrected by the survey of the page, or one that only the survey found. */
export interface ScreenNode extends Omit<ElementPart, 'parts'> {
  role: string;
  name: string;
  /** For a field, its value. */
  text: string;
  url?: string;
  states: string[];
  options?: string[];
  children: ScreenNode[];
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

/** The words in a node. A field's value is no part of the name of a control around it. */
function textIn(node: AriaNode | string): string {
  if (typeof node === 'string') return node;
  if (FIELDS.has(node.role)) return '';
  const inside = node.text || (node.children ?? []).map(textIn).filter(Boolean).join(' ');
  // The name of a plain element is usually its tooltip.
  return (node.role === 'generic' && /\p{L}/u.test(inside) ? inside : node.name) || inside;
}

function textNode({ text, isOnScreen, layer }: TextPart): ScreenNode {
  return { role: 'text', name: '', text: tidy(text), states: [], isOnScreen, layer, children: [] };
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

function nameOf(part: ElementPart, role: string, children: ScreenNode[]): string {
  const { node } = part;
  const isField = FIELDS.has(role);
  // When a button has a visible label and a transparent one, Playwright's name for it holds both.
  const hasHiddenWords = part.hasTransparentText && !part.isLabelled && !isField;
  const told = hasHiddenWords ? '' : tidy(node?.name);
  if (told || !part.isControl) return told;
  if (isField) return tidy(node?.placeholder || part.spareName);
  if (role === 'listbox' || part.isArea) return '';
  const spoken = node && !hasHiddenWords ? tidy(textIn(node)) : '';
  const isDeclared = CONTROL_ROLES.test(role) && !part.role;
  const shown = shownName(children);
  const names = isDeclared ? [spoken, shown] : part.isLabelled ? [part.spareName, shown] : [shown];
  return tidy([...names, children.length === 0 && spoken, part.spareName].find(Boolean) || '');
}

function piecesOf(part: SurveyPart): (ScreenNode | TextPart)[] {
  if ('text' in part) return [part];
  const { parts, node = { role: 'generic' }, role = node.role, ...found } = part;
  const contents = parts.flatMap(piecesOf);
  const isOnlyContent = !part.isControl && !part.isChoice && !part.scroll && !part.value;
  if (isOnlyContent && (!part.node || (part.isInSentence && INLINE.test(role) && !part.isLabelled))) {
    const gap = { text: ' ', isOnScreen: false, layer: part.layer };
    return part.isInline ? contents : [gap, ...contents, gap];
  }
  const choices = node.role === 'combobox' ? (node.children ?? []).filter(isClosedOption) : [];
  const value = FIELDS.has(node.role) ? (choices.find(({ selected }) => selected)?.name ?? node.text ?? '') : '';
  const children = choices.length > 0 || part.value !== undefined ? [] : joinText(contents);
  const states = [
    ...ARIA_STATES.flatMap((state) => (node[state] === true ? state : node[state] ? `${state}=${node[state]}` : [])),
    ...(part.states ?? []),
    ...(part.isInert && part.isControl ? ['disabled'] : []),
  ];
  return [
    {
      ...found,
      role,
      name: nameOf(part, role, children),
      text: part.value === undefined ? value : tidy(part.value),
      ref: part.isInert ? undefined : (node.ref ?? part.ref),
      url: node.url,
      states: [...new Set(states)],
      options: choices.length > 0 ? choices.map((option) => option.name ?? '') : undefined,
      children,
    },
  ];
}

/**
 * Playwright's nodes give the roles, names, states, values and references. The survey says which of them can be seen,
 * cuts their text to match, and adds the controls that they lack.
 */
export const screenTree = (parts: SurveyPart[]): ScreenNode[] => joinText(parts.flatMap(piecesOf));
