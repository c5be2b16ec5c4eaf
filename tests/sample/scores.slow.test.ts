import { expect, test } from 'vitest';
import { passes } from './support.ts';

test('offline passes most of the sample, but not all', async () => {
  const { passed, total } = await passes('the sample', []);
  expect(total).toBe(20);
  expect(passed).toBeGreaterThanOrEqual(14);
  expect(passed).toBeLessThan(20);
});
