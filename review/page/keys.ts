import { el, set } from './dom.ts';

export interface Shortcut {
  /** Values of `KeyboardEvent.key`, letters in lower case. */
  keys: string[];
  /** Shown in the legend. */
  name?: string;
  /** Holding the key repeats it. A decision must not repeat, or it would decide items unseen. */
  repeats?: boolean;
  /** It works during a save too. Otherwise what is typed next would be taken for shortcuts. */
  opensField?: boolean;
  /** Gets the position in `keys` of the key that was pressed. */
  run(position: number): void;
}

/** A part of a page, with the keys that work it. */
export interface Widget {
  element: HTMLElement;
  shortcuts: Shortcut[];
}

const KEY_CAPS: Record<string, string> = {
  ' ': 'Space',
  ArrowLeft: '←',
  ArrowRight: '→',
  ArrowUp: '↑',
  ArrowDown: '↓',
  Backspace: '⌫',
  PageUp: 'PgUp',
  PageDown: 'PgDn',
};

export function keyCap(key: string): HTMLElement {
  return el('kbd', KEY_CAPS[key] ?? (key.length === 1 ? key.toUpperCase() : key));
}

/** Each key in the legend is also a button, for those who prefer the mouse. */
export function legend(shortcuts: Shortcut[]): HTMLElement[] {
  return shortcuts
    .filter(({ name }) => name)
    .map((shortcut) => {
      const buttons = shortcut.keys.map((key, position) =>
        set(el('button', keyCap(key)), { tabIndex: -1, onclick: () => shortcut.run(position) }),
      );
      return el('span', ...buttons, ` ${shortcut.name}`);
    });
}

/** In a field, keys type. Enter and Escape leave it; Shift+Enter breaks the line. */
function typeIn(field: HTMLElement, event: KeyboardEvent): void {
  if (event.isComposing || !(event.key === 'Escape' || (event.key === 'Enter' && !event.shiftKey))) return;
  event.preventDefault();
  field.blur();
}

const BRACKETS: Record<string, string> = { BracketLeft: '[', BracketRight: ']' };

/**
 * What a key press may stand for: its character, then the character in that place on a US keyboard. The second is for
 * layouts without Latin letters, such as Russian, and for those whose digits need Shift, such as French.
 */
function meaningsOf({ key, code }: KeyboardEvent): string[] {
  const goesByPlace = /\P{ASCII}|^(Dead|Process)$/u.test(key) || code.startsWith('Digit');
  const byPlace = BRACKETS[code] ?? /^(?:Key|Digit)(.)$/.exec(code)?.[1]?.toLowerCase();
  return [key.length === 1 ? key.toLowerCase() : key, ...(goesByPlace && byPlace ? [byPlace] : [])];
}

export function listenForKeys(current: () => Shortcut[]): void {
  const onKey = (event: KeyboardEvent): void => {
    const { target } = event;
    if (target instanceof HTMLElement && target.matches('input, textarea')) return typeIn(target, event);
    // Some layouts need AltGr or Option for brackets.
    if (event.metaKey || ((event.ctrlKey || event.altKey) && !/^[[\]]$/.test(event.key))) return;
    // A menu keeps the focus after a click, and letters and arrows would then change its choice.
    if (target instanceof HTMLSelectElement && !['Tab', 'Shift', 'Enter'].includes(event.key)) {
      event.preventDefault();
      target.blur();
    }
    const shortcuts = current();
    for (const key of meaningsOf(event)) {
      const shortcut = shortcuts.find(({ keys }) => keys.includes(key));
      if (!shortcut) continue;
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat || shortcut.repeats) shortcut.run(shortcut.keys.indexOf(key));
      return;
    }
  };
  // Capturing keeps a focused video player from acting on the same key.
  addEventListener('keydown', onKey, { capture: true });
}
