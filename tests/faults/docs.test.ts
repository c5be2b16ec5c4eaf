import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { markdownOf, ROWS } from './table.ts';

test('docs/faults.md shows the table that is tested', () => {
  const page = readFileSync(new URL('../../docs/faults.md', import.meta.url), 'utf8');
  expect(/\| Tested with \|\n.*\n([^]*?)\n\n/.exec(page)?.[1]).toBe(ROWS.map(markdownOf).join('\n'));
});
