// The baselines' scores under other conditions. tests/sample/scores.slow.test.ts has the shipped sample's own.
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { passes } from '../sample/support.ts';
import { ego2web, scratch } from '../support/commands.ts';

test('without the video it drops to about chance', async () => {
  // One guess in 12 is right, so 6 or more of 20 come up less than once in 200 samples.
  const { passed } = await passes('perception none', [], { EGO2WEB_PERCEPTION: 'none' });
  expect(passed).toBeLessThan(6);
});

test.each(['2', '3'])('seed %s is as small and scores about the same', async (seed) => {
  const out = scratch();
  const drawn = await ego2web(['sample', '--seed', seed, '--out', out]);
  expect(drawn.code, drawn.output).toBe(0);
  const files = readdirSync(out, { recursive: true, encoding: 'utf8' });
  expect(files.reduce((bytes, file) => bytes + statSync(path.join(out, file)).size, 0)).toBeLessThan(3_000_000);
  const { passed } = await passes(`seed ${seed}`, [], { EGO2WEB_DATA: out });
  expect(passed).toBeGreaterThanOrEqual(14);
  expect(passed).toBeLessThan(20);
});

test('on level 2, persona-offline does clearly better with the history than without', async () => {
  const level2 = (project: string) => passes(project, [`--project=${project}`, '--grep', '@level-2']);
  const [withHistory, without] = [await level2('persona-offline'), await level2('persona-offline-no-history')];
  expect(withHistory.total).toBe(12);
  expect(withHistory.passed - without.passed).toBeGreaterThanOrEqual(6);
});
