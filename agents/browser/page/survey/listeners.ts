/** How an element answers the mouse. */
export interface Listening {
  /** Whether it has a listener of its own for a press, for the pointer's arrival, and for the wheel. */
  presses: boolean;
  hovers: boolean;
  wheels: boolean;
  /** Whether a listener looks at which element inside was hit. */
  readsTarget: boolean;
  /** Whether one does so without naming the elements that it is meant for, and not only to notice clicks outside a menu. */
  picksTarget: boolean;
  /** Selectors for the elements inside that its listeners are meant for. */
  selectors: string[];
}

const PRESSES = ['click', 'dblclick', 'contextmenu', 'mousedown', 'mouseup', 'pointerdown', 'pointerup'];
const TYPES = new Set([...PRESSES, 'mouseenter', 'mouseover', 'wheel']);
const PROPERTIES = [...TYPES].map((type) => `on${type}`);
/** Where Svelte and Solid keep the handlers that their one listener on the document calls. */
const HANDLER_KEY = /^(__|\$\$)(dblclick|click|(mouse|pointer)(down|up))$/;
const REACT_PROP = /^on(DoubleClick|Click|ContextMenu|(Mouse|Pointer)(Down|Up|Enter)|Wheel)$/;

interface Added {
  type: string;
  listener: unknown;
  isCapture: boolean;
  signal?: AbortSignal;
}
/** A handler, with the selector that a library has tied it to. */
interface Handler {
  type: string;
  handler: unknown;
  selector?: unknown;
}
type JQuery = { _data?: (target: EventTarget) => { events?: Record<string, Handler[]> } | undefined };

const added = new WeakMap<object, Added[]>();

/** A page cannot list its listeners, so they are noted as they are added. */
export function watchListeners(): void {
  for (const method of ['addEventListener', 'removeEventListener'] as const) {
    const apply = (original: () => void, self: object | undefined, args: unknown[]): void => {
      Reflect.apply(original, self, args);
      const [type, listener, options] = args as [string, unknown, AddEventListenerOptions | boolean | undefined];
      if (!TYPES.has(type) || !listener) return;
      const { capture, signal }: AddEventListenerOptions = Object(options);
      const isCapture = options === true || Boolean(capture);
      const others = (added.get(self ?? window) ?? []).filter(
        (one) => one.type !== type || one.listener !== listener || one.isCapture !== isCapture,
      );
      if (method === 'addEventListener') others.push({ type, listener, isCapture, signal });
      added.set(self ?? window, others);
    };
    Reflect.set(EventTarget.prototype, method, new Proxy(Reflect.get(EventTarget.prototype, method), { apply }));
  }
}

function handlersOf(target: EventTarget): Handler[] {
  const keys = target === window ? [] : Object.keys(target);
  // React listens for everything on its root, and calls the handlers in each element's props.
  if (keys.some((key) => key.startsWith('_reactListening')) && target instanceof Element) return [];
  const found: Handler[] = [];
  let jQueryEvents: Record<string, Handler[]> | undefined;
  for (const key of keys) {
    if (HANDLER_KEY.test(key)) found.push({ type: key, handler: Reflect.get(target, key) });
    else if (/^jQuery\d+$/.test(key))
      jQueryEvents ??= (Reflect.get(target, key)?.events ??
        (Reflect.get(window, 'jQuery') as JQuery | undefined)?._data?.(target)?.events) as typeof jQueryEvents;
    else if (/^__react(Props|EventHandlers)\$/.test(key))
      for (const [name, handler] of Object.entries(Reflect.get(target, key) ?? {}))
        if (REACT_PROP.test(name)) found.push({ type: name, handler });
  }
  for (const { type, listener, signal } of added.get(target) ?? []) {
    if (signal?.aborted) continue;
    // Bootstrap notes its selector on the listener.
    const own = { type, handler: listener, selector: Reflect.get(Object(listener), 'delegationSelector') };
    found.push(...(jQueryEvents?.[type] ?? [own]));
  }
  const attributes = target instanceof Element ? target.getAttributeNames() : [];
  for (const name of PROPERTIES) {
    // Reading the property would compile the attribute, and report its errors to the page.
    const handler = attributes.includes(name) ? (target as Element).getAttribute(name) : Reflect.get(target, name);
    if (handler) found.push({ type: name, handler });
  }
  // Google's pages name their handlers in this attribute, where a click needs no prefix.
  const actions = attributes.includes('jsaction') ? (target as Element).getAttribute('jsaction')! : '';
  if (/(^|;)\s*((click|mousedown|pointerdown):|[\w.]+\s*(;|$))/.test(actions))
    found.push({ type: 'click', handler: actions });
  return found.filter(({ handler }) => handler);
}

/** Hand-written delegation names its targets in the listener's source. A negated test is for clicks outside them. */
function selectorsIn(source: string): string[] {
  const all = (pattern: RegExp): string[] => [...source.matchAll(pattern)].map((match) => match.at(-1)!);
  return [
    ...all(/(?<!![\w$.?()]*)\.(?:closest|matches|is)\(\s*(['"`])([^*]+?)\1/g),
    ...all(/(?<!![\w$.?()]*)\.(?:classList\.contains|hasClass)\(\s*['"`]([\w-]+)/g).map((name) => `.${name}`),
    ...all(/target\.dataset\.(\w+)/g).map((name) => `[data-${name.replace(/[A-Z]/g, '-$&').toLowerCase()}]`),
    ...all(/target\.(?:get|has)Attribute\(\s*['"`](data-[\w-]+)/g).map((name) => `[${name}]`),
    ...all(/target\.className\s*===?\s*['"`]([\w-]+)/g).map((name) => `.${name}`),
    ...all(/target\.id\s*===?\s*['"`]([\w-]+)/g).map((id) => `#${id}`),
  ];
}

export function listeningOf(target: EventTarget): Listening | undefined {
  const all = handlersOf(target);
  if (all.length === 0) return undefined;
  const listening: Listening = {
    presses: false,
    hovers: false,
    wheels: false,
    readsTarget: false,
    picksTarget: false,
    selectors: [],
  };
  for (const { type, handler, selector } of all) {
    if (/wheel/i.test(type)) listening.wheels = true;
    else if (selector && typeof selector === 'string') listening.selectors.push(selector);
    else {
      listening[/enter|over/i.test(type) ? 'hovers' : 'presses'] = true;
      const source = typeof handler === 'object' ? '' : String(handler as string).slice(0, 5000);
      if (!/\.target\b|\{\s*target\b|composedPath/.test(source)) continue;
      listening.readsTarget = true;
      const selectors = selectorsIn(source);
      listening.selectors.push(...selectors);
      listening.picksTarget ||=
        selectors.length === 0 && !/\.(contains|closest|is|has|includes|parents)\(/.test(source);
    }
  }
  return listening;
}
