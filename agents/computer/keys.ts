import type { Action } from '../browser/actions.ts';

/** Playwright's name for each key, with what models call it: xdotool's names, and the words on key caps. */
const OTHER_NAMES: Record<string, string[]> = {
  // A model cannot know which system the browser runs on, so both shortcut keys mean the one that works there.
  ControlOrMeta: ['ctrl', 'control', 'controll', 'cmd', 'command', 'meta', 'super', 'win'],
  Alt: ['altl', 'option'],
  Shift: ['shiftl'],
  Enter: ['return', 'kpenter'],
  Escape: ['esc'],
  Delete: ['del'],
  PageUp: ['prior', 'pgup'],
  PageDown: ['next', 'pgdn'],
  ArrowUp: ['up'],
  ArrowDown: ['down'],
  ArrowLeft: ['left'],
  ArrowRight: ['right'],
  '+': ['plus'],
};
const SAME_NAMES = 'Tab Space Backspace Home End Insert CapsLock Minus Equal Comma Period Slash Backslash Semicolon';
const KEYS = new Map([
  ...SAME_NAMES.split(' ').map((key) => [key.toLowerCase(), key] as const),
  ...Object.entries(OTHER_NAMES).flatMap(([key, names]) =>
    [key.toLowerCase(), ...names].map((name) => [name, key] as const),
  ),
]);

/** Shortcuts that belong to a browser's window, which a page never sees. */
const WINDOW_SHORTCUTS = new Map<string, Action>([
  ['Alt+ArrowLeft', { type: 'back' }],
  ['Alt+ArrowRight', { type: 'forward' }],
]);

export function keyNamed(name: string): string {
  if (/^f\d+$/.test(name)) return name.toUpperCase();
  return KEYS.get(name.toLowerCase().replace(/[_ ]/g, '')) ?? name;
}

/** Takes a list, or a chord such as `ctrl+shift+t` or `ctrl++`. */
export function keysNamed(keys: string | string[] | null | undefined): string[] {
  const names = typeof keys === 'string' ? (keys.match(/[^+\s]+|(?<=^|\+)\+/g) ?? []) : (keys ?? []);
  // Models write `CTRL+A`, where Playwright would take the capital to mean Shift as well.
  return names.map((name) => keyNamed(names.length > 1 && name.length === 1 ? name.toLowerCase() : name));
}

export function press(keys: string | string[]): Action {
  const chord = keysNamed(keys).join('+');
  return WINDOW_SHORTCUTS.get(chord) ?? { type: 'press', keys: chord };
}

/** Holds keys down during an action. */
export function holding(keys: string | string[] | null | undefined, action: Action): Action[] {
  const names = keysNamed(keys);
  const down = names.map((key): Action => ({ type: 'keyDown', key }));
  return [...down, action, ...names.toReversed().map((key): Action => ({ type: 'keyUp', key }))];
}

/** Models end their text with a line break to submit it. */
export function typing(text: string): Extract<Action, { type: 'type' }> {
  return { type: 'type', text: text.replace(/\n$/, ''), submit: text.endsWith('\n') };
}
