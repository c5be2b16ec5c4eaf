import type { Action, Target } from '../actions.ts';
import { MASK } from '../guards/passwords.ts';
import type { OutlineEntry } from '../observe/outline.ts';
import type { RecordedInput } from '../session/inputMonitor.ts';
import { clip, nameOf, place, quote } from './words.ts';
import { isHandle, isInputDevice, isPageOrFrame } from '../playwrightInternals.ts';

/** What is known of an action once it has been tried. */
interface ActionTrace {
  /** The input that the page received meanwhile. */
  inputs: RecordedInput[];
  hasFailed: boolean;
  isUntried?: boolean;
  scrub: (text: string) => string;
}

/** Describes an action before it is tried. Nothing shows yet that its field is no password field, so no text is given. */
export const UNTRIED: Omit<ActionTrace, 'scrub'> = { inputs: [], hasFailed: true, isUntried: true };

/**
 * An action in words, naming its element: `click button "Add to cart"`. The judge reads these.
 * `entries` are the page that the agent chose its references from.
 */
export function describeAction(action: Action, entries: OutlineEntry[], trace: ActionTrace): string {
  const { inputs, scrub } = trace;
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
function typedText(text: string, { inputs, hasFailed, scrub }: ActionTrace): string {
  const typing = inputs.filter(({ kind }) => kind === 'type');
  if (typing.some(({ isPassword }) => isPassword)) return quote(MASK);
  return hasFailed && typing.length === 0 ? 'text' : quote(scrub(text), 500);
}

function keyName(keys: string, { inputs, isUntried }: ActionTrace): string {
  const mayBeSecret = isUntried
    ? /^(Shift\+)?(.|Key.|Digit.|Numpad\d)$/u.test(keys)
    : inputs.some(({ kind, isPassword }) => kind === 'type' && isPassword);
  return mayBeSecret ? 'a key' : clip(keys, 60);
}

function focusedElement(inputs: RecordedInput[]): string {
  const element = inputs.find(({ kind }) => kind === 'key')?.element;
  return element && element !== 'the page' ? `in ${element}` : '';
}

function distance(dx: number, dy: number): string {
  const ways = [
    dy && `${dy > 0 ? 'down' : 'up'} ${Math.abs(Math.round(dy))} px`,
    dx && `${dx > 0 ? 'right' : 'left'} ${Math.abs(Math.round(dx))} px`,
  ];
  return ways.filter(Boolean).join(' and ') || 'nowhere';
}

/** A call that an agent made on a page, frame, locator, element handle, mouse or keyboard. */
export interface PlaywrightCall {
  target: object;
  method: string;
  args: unknown[];
}

type Describe = (trace: ActionTrace) => string;

export const SCRIPT_METHODS = new Set(['evaluate', 'evaluateHandle', 'evaluateAll', '$eval', '$$eval']);

const ON_PAGE = new Map([
  ['goBack', 'go back'],
  ['goForward', 'go forward'],
  ['reload', 'reload the page'],
  ['setContent', "replace the page's content with the agent's own"],
  ['addScriptTag', "add the agent's own script to the page"],
  ['addStyleTag', "add the agent's own styles to the page"],
]);

const ON_ELEMENT = new Map([
  ['click', 'click'],
  ['dblclick', 'double-click'],
  ['tap', 'tap'],
  ['check', 'check'],
  ['uncheck', 'uncheck'],
  ['setChecked', 'set'],
  ['hover', 'hover over'],
  ['clear', 'clear'],
  ['dragTo', 'drag'],
  ['dragAndDrop', 'drag'],
  ['drop', 'drop data on'],
  ['dispatchEvent', 'send an event to'],
  ['setInputFiles', 'choose files for'],
  ['scrollIntoViewIfNeeded', 'scroll to'],
]);

/** How to put a call into words once it has run, or undefined if it is no action. */
export function describeCall({ target, method, args }: PlaywrightCall): Describe | undefined {
  const takesSelector = isPageOrFrame(target);
  const isDevice = isInputDevice(target);
  // A page's own `fill` and `click` take a selector first.
  const [value, second] = takesSelector && method !== 'goto' ? args.slice(1) : args;
  const element = (inputs: RecordedInput[], kind: RecordedInput['kind']): string => {
    const seen = inputs.find((input) => input.kind === kind)?.element;
    if (isDevice && typeof value === 'number')
      return `${seen ?? ''} at ${place({ x: value, y: Number(second) })}`.trim();
    if (seen || isDevice) return seen ?? 'the page';
    if (takesSelector) return quote(String(args[0]));
    return isHandle(target) ? 'an element' : clip((target as { toString(): string }).toString(), 200);
  };

  if (method === 'goto') return ({ scrub }) => `go to ${clip(scrub(String(value)), 500)}`;
  if (ON_PAGE.has(method)) return () => ON_PAGE.get(method)!;
  if (ON_ELEMENT.has(method)) {
    return ({ inputs }) => `${ON_ELEMENT.get(method)} ${element(inputs, method === 'clear' ? 'type' : 'click')}`;
  }
  switch (method) {
    case 'fill':
    case 'type':
    case 'pressSequentially':
    case 'insertText':
      return (trace) => `type ${typedText(String(value), trace)} into ${element(trace.inputs, 'type')}`;
    case 'press':
      return (trace) => `press ${keyName(String(value), trace)} ${focusedElement(trace.inputs)}`.trim();
    case 'selectOption':
      return ({ inputs }) => `select ${[value].flat().map(optionName).join(', ')} in ${element(inputs, 'select')}`;
    case 'wheel':
      return () => `scroll ${distance(Number(value), Number(second))}`;
    // Moving and pressing lead up to a release, which completes the gesture.
    case 'up':
      return (trace) =>
        typeof value === 'string'
          ? `press ${keyName(value, trace)}`
          : `press and release the mouse button on ${element(trace.inputs, 'click')}`;
    default:
      return undefined;
  }
}

function optionName(option: unknown): string {
  const { label, value, index } = Object(option) as { label?: string; value?: string; index?: number };
  const name = typeof option === 'string' ? option : (label ?? value);
  return name === undefined ? (index === undefined ? 'an option' : `option ${index + 1}`) : quote(name);
}
