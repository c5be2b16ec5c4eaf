import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LINES, markdownOf } from './table.ts';

test('docs/faults.md shows the table that is tested', () => {
  const page = readFileSync(new URL('../../docs/faults.md', import.meta.url), 'utf8');
  expect(/\| Tried again \|\n.*\n([^]*?)\n\n/.exec(page)?.[1]).toBe(Object.entries(LINES).map(markdownOf).join('\n'));
});
