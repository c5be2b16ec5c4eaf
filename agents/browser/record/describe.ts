import type { Action, Target } from '../actions.ts';
import { MASK } from '../guards/passwords.ts';
import type { OutlineEntry } from '../observe/outline.ts';
import type { RecordedInput } from '../session/inputMonitor.ts';
import { clip, nameOf, place, quote } from './words.ts';

/** What is known of an action once it has been tried. */
export interface ActionTrace {
  /** The page that the agent chose its references from. */
  entries: OutlineEntry[];
  /** The input that the page received meanwhile. */
  inputs: RecordedInput[];
  hasFailed: boolean;
  isUntried?: boolean;
  scrub: (text: string) => string;
}

/** Describes an action before it is tried. Nothing shows yet that its field is no password field, so no text is given. */
export const UNTRIED: Omit<ActionTrace, 'entries' | 'scrub'> = { inputs: [], hasFailed: true, isUntried: true };

/** An action in words, naming its element: `click button "Add to cart"`. The judge reads these. */
export function describeAction(action: Action, trace: ActionTrace): string {
  const { entries, inputs, scrub } = trace;
  const on = (target: Target | undefined, kind?: RecordedInput['kind']): string => {
    const seen = inputs.find((input) => input.kind === kind)?.element;
    if (!target) return seen ?? '';
    if (!('ref' in target)) return [seen, `at ${place(target)}`].filter(Boolean).join(' ');
    const entry = entries.find(({ ref, textRef }) => (ref ?? textRef) === target.ref);
    return entry
      ? nameOf(entry.ref ? entry : { role: entry.role, name: entry.name || entry.text })
      : (seen ?? `element ${quote(target.ref)}`);
  };
  const words = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');

  switch (action.type) {
    case 'navigate':
      return `go to ${clip(scrub(action.url), 500)}`;
    case 'back':
    case 'forward':
      return `go ${action.type}`;
    case 'click': {
      const { button = 'left', count = 1, modifiers = [] } = action;
      const manner = [...modifiers, button !== 'left' && button, ['double', 'triple'][count - 2], 'click'];
      return words(manner.filter(Boolean).join('-'), on(action.target, 'click'));
    }
    case 'hover':
      return `hover ${'ref' in action.target ? 'over ' : ''}${on(action.target)}`;
    case 'type': {
      const field = on(action.target, 'type');
      return words(
        'type',
        typedText(action.text, trace),
        field && !field.startsWith('at ') && 'into',
        field,
        action.submit && 'and press Enter',
      );
    }
    case 'select':
      return `select ${quote(action.option)} in ${on(action.target, 'select')}`;
    case 'scroll':
      return words(
        'scroll',
        action.fitsArea ? (action.dy > 0 ? 'down' : 'up') : distance(action.dx, action.dy),
        action.target && 'ref' in action.target && 'over',
        on(action.target),
      );
    case 'press':
      return words('press', keyName(action.keys, trace), focusedElement(inputs));
    case 'keyDown':
      return `hold ${keyName(action.key, trace)}`;
    case 'keyUp':
      return `release ${action.key.length > 1 ? action.key : 'the key'}`;
    case 'mouseDown':
      return words('press the mouse button', on(action.target));
    case 'mouseUp':
      return words('release the mouse button', on(action.target));
    case 'drag':
      return `drag along ${clip(action.path.map(place).join(', '), 200)}`;
    case 'wait':
      return `wait ${action.seconds} s`;
    case 'read':
      return words('read the page', action.find && `from ${quote(scrub(action.find))}`);
    case 'switchTab':
      return `switch to tab ${action.index}`;
    default:
      return 'an unknown action';
  }
}

/** Text that never reached a field is left out, since nothing shows that it was not a password. */
export function typedText(text: string, { inputs, hasFailed, scrub }: Omit<ActionTrace, 'entries'>): string {
  const typing = inputs.filter(({ kind }) => kind === 'type');
  if (typing.some(({ isPassword }) => isPassword)) return quote(MASK);
  return hasFailed && typing.length === 0 ? 'text' : quote(scrub(text), 500);
}

export function keyName(keys: string, { inputs, isUntried }: Omit<ActionTrace, 'entries'>): string {
  const mayBeSecret = isUntried
    ? /^(Shift\+)?(.|Key.|Digit.|Numpad\d)$/u.test(keys)
    : inputs.some(({ kind, isPassword }) => kind === 'type' && isPassword);
  return mayBeSecret ? 'a key' : clip(keys, 60);
}

export function focusedElement(inputs: RecordedInput[]): string {
  const element = inputs.find(({ kind }) => kind === 'key')?.element;
  return element && element !== 'the page' ? `in ${element}` : '';
}

export function distance(dx: number, dy: number): string {
  const ways = [
    dy && `${dy > 0 ? 'down' : 'up'} ${Math.abs(Math.round(dy))} px`,
    dx && `${dx > 0 ? 'right' : 'left'} ${Math.abs(Math.round(dx))} px`,
  ];
  return ways.filter(Boolean).join(' and ') || 'nowhere';
}
