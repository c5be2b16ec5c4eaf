import type { Point } from '../../actions.ts';
import type { ScrollRoom } from '../facts.ts';
import type { AriaNode } from '../../playwrightInternals.ts';

/** The roles of what can be operated. */
export const CONTROL_ROLES =
  /^(link|button|checkbox|radio|switch|tab|option|listbox|menuitem\w*|treeitem|(text|search|combo)box|spinbutton|slider)$/;

export interface Rect {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** What stays in place over the page is `pinned`. A dialog is the `front`. */
export type Layer = 'page' | 'pinned' | 'front';

/** How much of a frame can be seen from outside it, in the frame's own coordinates. */
export interface FrameView {
  /** Absent for the top frame. */
  shown?: Rect;
  covers: Rect[];
  /** Where the frame's top left corner is on the screenshot, and how much the frame is enlarged. */
  origin: Point;
  scale: number;
  layer: Layer;
}

/** Where to look for an element in Playwright's tree, which tells only the box of each node. */
export interface Spot {
  /** The elements that are of one kind and have one box, as the slides of a gallery do. */
  twins: { key: string; count: number };
  /** Its place among them, in the order of the document. */
  index: number;
}

export interface TextPart {
  text: string;
  isOnScreen: boolean;
  layer: Layer;
}

/** An element that is on screen, or could be scrolled to. */
export interface ElementPart {
  parts: SurveyPart[];
  isOnScreen: boolean;
  layer: Layer;
  spot?: Spot;
  /** A reference of our own, for an element that the tree may lack. */
  ref?: string;
  isControl?: boolean;
  /** Its tag or its role makes it a control. */
  isDeclared?: boolean;
  /** A control that holds many others, as a map does, and that its words do not name. */
  isArea?: boolean;
  /** It ignores the pointer. */
  isInert?: boolean;
  /** What can be done with it, where only a listener shows that. */
  sign?: 'clickable' | 'hoverable';
  /** A listener on it or on an ancestor may react to a click on it. */
  isHeard?: boolean;
  /** Text whose clicks a listener on an ancestor may handle separately. */
  isChoice?: boolean;
  /** An empty cell, kept so that the others stay in their columns. */
  isBlank?: boolean;
  isInline?: boolean;
  isInSentence?: boolean;
  /** An icon, a shape or a coloured box. */
  picture?: 'small' | 'large';
  /** Named by an ARIA attribute rather than by its contents. */
  isLabelled?: boolean;
  hasTransparentText?: boolean;
  /** These replace the tree's. */
  role?: string;
  value?: string;
  /** Its node in Playwright's tree. The survey gives a simpler one, which stays if that is not found. */
  node?: AriaNode;
  /** Used where the node has no name. */
  spareName?: string;
  states?: string[];
  /** What tells a control without a name from others. */
  hint?: string;
  scroll?: Point & { beyond: ScrollRoom };
  frame?: FrameView;
}

export type SurveyPart = TextPart | ElementPart;

export const isElement = (part: SurveyPart): part is ElementPart => 'parts' in part;

export const elementsIn = (parts: SurveyPart[]): ElementPart[] =>
  parts.flatMap((part) => (isElement(part) ? [part, ...elementsIn(part.parts)] : []));

export interface SurveyRequest {
  view: FrameView;
  /** Whether to include all that is off screen. Else only the headings and table headers above it are. */
  isWhole: boolean;
  /** The prefix for references in a document that has none yet. */
  framePrefix: string;
}
