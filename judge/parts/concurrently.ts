import pLimit from 'p-limit';

/**
 * Maps `items` in order, `limit` at a time. After an error nothing new starts, and it is thrown once the calls under
 * way have ended: they are paid for, so their results must reach the run folder.
 */
export async function mapConcurrently<T, R>(items: T[], limit: number, work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const errors: unknown[] = [];
  await pLimit(limit).map(items, async (item, index) => {
    if (errors.length > 0) return;
    try {
      results[index] = await work(item);
    } catch (error) {
      errors.push(error);
    }
  });
  if (errors.length > 0) throw errors[0];
  return results;
}
