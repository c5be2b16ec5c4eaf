/** For work whose failure needs no explanation, such as parsing text that may be anything. */
export function tryOrUndefined<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
