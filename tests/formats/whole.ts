import { readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect } from 'vitest';
import { frozenFiles, type frozenProject020 } from './frozen.ts';
import { inAllure, lostAdditions, reportText } from './shown.ts';

const FROZEN = frozenFiles('finished-0.2.0');
const rowsOf = (csv: string | Buffer): object[] => parse(csv, { columns: true, bom: true });

/** Expects the reports in `run` to show all that `finished-0.2.0` holds, and its records to be unchanged. */
export function expectWhole(project: ReturnType<typeof frozenProject020>, run = project.run) {
  // Every released field and column has its released value.
  const read = (name: string) => readFileSync(path.join(run, name), 'utf8');
  expect(JSON.parse(read('summary.json'))).toMatchObject(JSON.parse(FROZEN['run/summary.json'] as string));
  expect(rowsOf(read('results.csv'))).toMatchObject(rowsOf(FROZEN['run/results.csv']!));

  const shown = {
    "the agent's request": 'You do one task for a user in a web browser',
    "the agent's reply": 'explanation\\W.{0,40}Scripted',
    "the judge's request": 'untrusted',
    "the judge's reply": 'failureType\\W.{0,40}coarse matching',
    'the failed call of an earlier start': 'The provider is overloaded',
    'a look': 'watch the video from 1 s to 2 s',
    "a look's picture": 'look-2-1.jpg',
    'a label': 'The judge is too strict',
    'a search': 'Trail shoes, EU 44',
  };
  const text = reportText(run);
  expect(Object.entries(shown).filter(([, words]) => !new RegExp(words).test(text))).toEqual([]);

  for (const [id, status] of ['passed', 'failed'].entries()) {
    expect(lostAdditions(run, id)).toEqual([]);
    const kept = new RegExp(`/${id}-\\w+/recordings/video.webm`);
    const [, recording] = Object.entries(FROZEN).find(([file]) => kept.test(file))!;
    const result = inAllure(run, id);
    expect(result.status).toBe(status);
    expect(
      result.files.some((file) => file.equals(recording as Buffer)),
      'the screen video',
    ).toBe(true);
  }
  expect(inAllure(run, 0).text).toContain('The provider is overloaded');
  expect(inAllure(run, 1).text).toContain('Its video or history changed');
  expect(inAllure(run, 0).steps.join('\n')).toMatch(/watch the video[^]*zoom into the video/);
  expect(project.changed(/^run\/(attempts|evidence|labels|usage|cache)\//)).toEqual([]);
}
