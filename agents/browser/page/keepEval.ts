/** Runs in the page. Some sites replace `eval` with a function that throws, which breaks every `page.evaluate`. */
export function keepEval(): void {
  const original: unknown = Reflect.get(window, 'eval');
  Object.defineProperty(window, 'eval', { get: () => original, set: () => {}, configurable: true });
}
