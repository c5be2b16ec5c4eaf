// Tells what can be operated.
import { listeningOf, type Listening } from './listeners.ts';
import { CONTROL_ROLES, isElement, type ElementPart, type SurveyPart } from './parts.ts';

/** How an element's ancestors handle clicks on it. */
export interface ClickScope {
  cursor: string;
  /** The selectors that delegated listeners on ancestors respond to. */
  selectors: string;
  /** Inside a link, a button or a label, a click on any child has the same effect. */
  isInControl: boolean;
  /** A listener on an ancestor may react to a click on anything in it. */
  isHeard: boolean;
}

/** Why an element may be a control. */
interface Signs {
  /** Its tag or its role says so. */
  isDeclared: boolean;
  /** Its cursor says so, or it can be focused or dragged. */
  isMarked: boolean;
  /** A listener is meant for it. */
  isHeard: boolean;
  /** It only listens for the pointer's arrival. */
  isOnlyHovered: boolean;
  listening?: Listening;
  inner: ClickScope;
}

const DECLARED = `a[href], button, input, select, textarea, summary, option, video, audio[controls],
  [contenteditable]:read-write, [role=gridcell]:is([tabindex], [aria-selected])`;
/** Other cursors, such as `grab` and `zoom-in`, show that the element responds to the mouse. */
const IDLE_CURSOR = /^(auto|default|text|none|not-allowed|wait|progress)$/;
const MOST_IN_A_ROW = 6;

function withSelectors(known: string, listening?: Listening): string {
  // Libraries have selectors of their own, which the browser would refuse.
  const valid = (listening?.selectors ?? []).filter((one) => CSS.supports(`selector(:is(${one}))`));
  return [known, ...valid].filter(Boolean).join();
}

export function windowScope(): ClickScope {
  const all = [window, document].map(listeningOf);
  return {
    cursor: 'auto',
    selectors: all.reduce(withSelectors, ''),
    isInControl: false,
    isHeard: all.some((one) => one?.picksTarget),
  };
}

export function signsOf(element: Element, { cursor }: CSSStyleDeclaration, scope: ClickScope): Signs {
  const isPage = element === document.body || element === document.documentElement;
  const role = element.getAttribute('role') ?? '';
  const isDeclared = CONTROL_ROLES.test(role) || element.matches(DECLARED) || (isPage && document.designMode === 'on');
  const listening = listeningOf(element);
  const isMarked =
    (cursor !== scope.cursor && !IDLE_CURSOR.test(cursor) && !scope.isInControl) ||
    element.matches('[draggable=true], [tabindex]:not([tabindex^="-"], [role], iframe)');
  const isAwaited = scope.selectors !== '' && element.matches(`:is(${scope.selectors})`);
  const selectors = [listening, element.shadowRoot ? listeningOf(element.shadowRoot) : undefined].reduce(
    withSelectors,
    scope.selectors,
  );
  // Table libraries listen on every row, whether or not it does anything. Its texts still get references.
  const isRowOfControls = element.matches('tr:has(a, button, input)');
  const isPressed = (Boolean(listening?.presses) && !isRowOfControls) || isAwaited;
  // Tables light up the row under the pointer, and hovering over a part of a control is hovering over the control.
  const isHovered = Boolean(listening?.hovers) && scope.cursor !== 'pointer' && !element.matches('tr, td, th');
  // A listener on much of the page is seldom meant for one text in it, unless it looks at what was hit.
  const isSmall = (): boolean => !isPage && element.clientWidth * element.clientHeight < (innerWidth * innerHeight) / 3;
  const hearsContents = isAwaited || Boolean(listening?.picksTarget || (listening?.presses && isSmall()));
  const isInControl = scope.isInControl || element.matches('a[href], button, label');
  return {
    isDeclared,
    isMarked: isMarked && !isPage,
    isHeard: (isPressed || isHovered) && !isPage,
    isOnlyHovered: isHovered && !isPressed && !isMarked,
    listening,
    inner: { cursor, selectors, isInControl, isHeard: scope.isHeard || hearsContents },
  };
}

const hasText = ({ parts }: ElementPart): boolean => parts.some((part) => 'text' in part && /\S/.test(part.text));

/** The elements inside, down to and including the nearest controls. */
function piecesOf({ parts }: ElementPart): ElementPart[] {
  return parts.filter(isElement).flatMap((piece) => (piece.isControl ? piece : [piece, ...piecesOf(piece)]));
}

const isOrHoldsControl = (part: SurveyPart): boolean =>
  isElement(part) && Boolean(part.isControl || part.parts.some(isOrHoldsControl));
const hasOwnContent = (part: ElementPart): boolean =>
  hasText(part) || piecesOf(part).some((one) => !one.isControl && (hasText(one) || (one.picture && !one.isInert)));

/** Decides whether an element is a control, once its contents are known. It may make controls of those too. */
export function decideIfControl(
  part: ElementPart,
  { isDeclared, isMarked, isHeard, isOnlyHovered, listening, inner }: Signs,
  isLarge: boolean,
): void {
  part.isHeard = inner.isHeard && !inner.isInControl;
  if (!(isDeclared || isMarked || isHeard)) return;
  const before = piecesOf(part);
  const loose = before.filter(({ isControl }) => !isControl);
  const held = before.filter(({ isControl }) => isControl);
  // A control and another that is all it holds are one control, and the one with a role speaks for both.
  const only = held.length === 1 && !hasOwnContent(part) ? held[0] : undefined;
  if (isDeclared) {
    if (only && !only.isDeclared && !only.parts.some(isOrHoldsControl)) only.isControl = only.sign = undefined;
    part.isControl = part.isDeclared = true;
    return;
  }
  if (only && /^(auto|pointer|text)$/.test(inner.cursor)) return;
  if (isOnlyHovered) {
    if (held.length === 0) Object.assign(part, { isControl: true, sign: 'hoverable' });
    return;
  }
  const texts = loose.filter(hasText);
  const pictures = loose.filter(({ picture }) => picture);
  const isPointer = inner.cursor === 'pointer';
  // A listener that reads `event.target` without a selector may treat each child differently.
  const tellsApart = listening?.readsTarget && listening.selectors.length === 0;
  if (!inner.isInControl && new Set([...texts, ...pictures]).size + Number(hasText(part)) > 1) {
    for (const piece of pictures) piece.isControl = tellsApart || (piece.picture === 'small' && !isLarge);
    for (const piece of isLarge ? [] : texts) {
      if (tellsApart && loose.length === before.length) Object.assign(piece, { isControl: true, sign: 'clickable' });
      else piece.isChoice = piece.isHeard && !isPointer && !piece.isInSentence;
    }
  }
  // A wrapper that only passes clicks on to its controls would do nothing if it were clicked itself.
  const count = piecesOf(part).filter(({ isControl }) => isControl).length;
  const isWrapper = count > 0 && (!hasOwnContent(part) || (isLarge && !isMarked));
  const isDraggedOrCard = isMarked && (!isPointer || (isHeard && !listening?.readsTarget));
  part.isControl = !isWrapper || (isDraggedOrCard && !IDLE_CURSOR.test(inner.cursor));
  if (part.isControl && !isMarked) part.sign = 'clickable';
  part.isArea = count > (isLarge ? 0 : MOST_IN_A_ROW);
}
