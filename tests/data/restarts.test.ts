import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Attempt } from '../../data/run/attempt.ts';
import { scratch } from '../support/commands.ts';

test.each([
  ['is damaged', (dir: string) => fs.writeFileSync(path.join(dir, 'restart.json'), '{"format')],
  ['was removed', (dir: string) => fs.rmSync(dir, { recursive: true })],
])('a new start overwrites no earlier one when the first one %s', (_, harm) => {
  const attempt = new Attempt(scratch());
  const start = (action: string) => {
    attempt.saveStep({ index: 0, action, notices: [], url: '', title: '' });
    attempt.reset();
  };
  start('first');
  start('second');
  harm(attempt.restarts()[0]!.dir);
  start('third');
  expect(attempt.restarts().map(({ dir }) => new Attempt(dir).stepsSoFar()[0]?.action)).toEqual(['second', 'third']);
});
