import { expect, test } from 'vitest';
import { ego2web, readJson, scratch } from '../support/commands.ts';

// The records of a scripted run, as format version 1 stored them. Never edit that file: add one for each new version.
const VERSION_1: Record<string, string> = readJson(import.meta.dirname, 'run-v1.json');

test('a run folder of version 1 opens whole', async () => {
  const run = scratch(VERSION_1);
  expect(await ego2web(['report', run])).toMatchObject({ code: 0 });
  expect(readJson(run, 'summary.json').agents.gemini).toMatchObject({
    total: 2,
    passed: 1,
    failed: 1,
    cost: { calls: 9 },
    agreement: { n: 1, tp: 1 },
  });
});

test('a later version is refused with the remedy', async () => {
  const later = Object.entries(VERSION_1).map(([file, text]) => [
    file,
    text.replace('"formatVersion":1', '"formatVersion":2'),
  ]);
  const { code, output } = await ego2web(['report', scratch(Object.fromEntries(later))]);
  expect(code).toBe(1);
  expect(output).toContain('has format version 2. Upgrade playwright-ego2web');
});
