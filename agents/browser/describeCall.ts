import { distance, type Evidence, keyName, typed, within } from './describe.ts';
import type { Deed } from './witness.ts';
import { clip, place, quote } from './words.ts';

/** A call that an agent made on a page, frame, locator, element handle, mouse or keyboard. */
export interface Call {
  target: object;
  method: string;
  args: unknown[];
}

type Describe = (evidence: Omit<Evidence, 'entries'>) => string;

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
export function describeCall({ target, method, args }: Call): Describe | undefined {
  const isPageOrFrame = 'goto' in target;
  const isDevice = !isPageOrFrame && !('evaluate' in target);
  // A page's own `fill` and `click` take a selector first.
  const [value, second] = isPageOrFrame && method !== 'goto' ? args.slice(1) : args;
  const element = (deeds: Deed[], kind: Deed['kind']): string => {
    const seen = deeds.find((deed) => deed.kind === kind)?.element;
    if (isDevice && typeof value === 'number')
      return `${seen ?? ''} at ${place({ x: value, y: Number(second) })}`.trim();
    if (seen || isDevice) return seen ?? 'the page';
    if (isPageOrFrame) return quote(String(args[0]));
    return 'asElement' in target ? 'an element' : clip((target as { toString(): string }).toString(), 200);
  };

  if (method === 'goto') return ({ scrub }) => `go to ${clip(scrub(String(value)), 500)}`;
  if (ON_PAGE.has(method)) return () => ON_PAGE.get(method)!;
  if (ON_ELEMENT.has(method)) {
    return ({ deeds }) => `${ON_ELEMENT.get(method)} ${element(deeds, method === 'clear' ? 'type' : 'click')}`;
  }
  switch (method) {
    case 'fill':
    case 'type':
    case 'pressSequentially':
    case 'insertText':
      return (evidence) => `type ${typed(String(value), evidence)} into ${element(evidence.deeds, 'type')}`;
    case 'press':
      return ({ deeds }) => `press ${keyName(String(value), deeds)} ${within(deeds)}`.trim();
    case 'selectOption':
      return ({ deeds }) => `select ${[value].flat().map(optionName).join(', ')} in ${element(deeds, 'select')}`;
    case 'wheel':
      return () => `scroll ${distance(Number(value), Number(second))}`;
    // Moving and pressing lead up to a release, which completes the gesture.
    case 'up':
      return ({ deeds }) =>
        typeof value === 'string'
          ? `press ${keyName(value, deeds)}`
          : `press and release the mouse button on ${element(deeds, 'click')}`;
    default:
      return undefined;
  }
}

function optionName(option: unknown): string {
  const { label, value, index } = Object(option) as { label?: string; value?: string; index?: number };
  const name = typeof option === 'string' ? option : (label ?? value);
  return name === undefined ? (index === undefined ? 'an option' : `option ${index + 1}`) : quote(name);
}
