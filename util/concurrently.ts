import pLimit from 'p-limit';

/** Like `Promise.all`, but after a failure it starts nothing more and lets paid calls finish before it throws. */
export async function mapConcurrently<T, R>(
  items: T[],
  concurrency: number,
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const failures: unknown[] = [];
  const results = await pLimit(concurrency).map(items, async (item) => {
    try {
      return failures.length > 0 ? [] : [await work(item)];
    } catch (error) {
      failures.push(error);
      return [];
    }
  });
  if (failures.length > 0) throw failures[0];
  return results.flat();
}
