import { distance, type ActionTrace, keyName, typedText, focusedElement } from './describe.ts';
import type { RecordedInput } from '../session/inputMonitor.ts';
import { clip, place, quote } from './words.ts';
import { isHandle, isInputDevice, isPageOrFrame } from '../playwrightInternals.ts';

/** A call that an agent made on a page, frame, locator, element handle, mouse or keyboard. */
export interface PlaywrightCall {
  target: object;
  method: string;
  args: unknown[];
}

type Describe = (trace: Omit<ActionTrace, 'entries'>) => string;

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
