// Old libraries replace methods such as `Array.from` with ones that work differently. This file is loaded before them.
// It uses only plain loops, since it runs while their methods are in place.

const OWNERS = [Array, Array.prototype, Object, String.prototype, Map.prototype, Set.prototype, JSON, Math, Reflect];
const { get, set } = Reflect;

const methods = OWNERS.flatMap((owner) =>
  Object.entries(Object.getOwnPropertyDescriptors(owner))
    .filter(([, { value }]) => typeof value === 'function')
    .map(([name, { value }]) => ({ owner, name, original: value as unknown })),
);

/** Runs `work` with the browser's own methods, and then gives the page its own back. */
export function withBuiltIns<T>(work: () => T): T {
  const replaced: typeof methods = [];
  for (let index = 0; index < methods.length; index++) {
    const { owner, name, original } = methods[index]!;
    const current: unknown = get(owner, name);
    if (current === original) continue;
    replaced[replaced.length] = { owner, name, original: current };
    set(owner, name, original);
  }
  try {
    return work();
  } finally {
    for (let index = 0; index < replaced.length; index++) {
      const { owner, name, original } = replaced[index]!;
      set(owner, name, original);
    }
  }
}

/** `page.evaluate` calls the page's `eval`, which some sites replace with a function that throws. */
export function keepEval(): void {
  const original: unknown = Reflect.get(window, 'eval');
  Object.defineProperty(window, 'eval', { get: () => original, set: () => {}, configurable: true });
}
