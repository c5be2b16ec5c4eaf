import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { majority } from '../../data/run/labels/majority.ts';
import { damagedLabelFiles, readLabels, readLabelStates, saveLabels } from '../../data/run/labels/store.ts';
import { RunFolder } from '../../data/run/runFolder.ts';
import { scratch } from '../support/commands.ts';

function label(run: RunFolder, annotator: string, episodeId: string, success: boolean | null) {
  saveLabels(run, [{ episodeId, annotator, source: 'random-order', opinion: success === null ? null : { success } }]);
}
const current = (...runs: RunFolder[]) =>
  readLabels(runs)
    .map(({ annotator, episodeId, success }) => `${annotator} ${episodeId} ${success}`)
    .sort();

afterEach(() => vi.useRealTimers());

test("a person's last word counts, even when the clock goes back, and earlier ones stay on disk", () => {
  const run = new RunFolder(scratch());
  label(run, 'A', 'e1', true);
  label(run, 'B', 'e1', true);
  label(run, 'B', 'e2', true);
  vi.setSystemTime(0);
  label(run, 'a', 'e1', false);
  label(run, 'B', 'e2', null);
  expect(current(run)).toEqual(['B e1 true', 'a e1 false']);
  expect(readdirSync(run.path('labels'))).toHaveLength(5);
});

test('copying folders over each other loses no label and revives none', () => {
  const [mine, theirs] = [new RunFolder(scratch()), new RunFolder(scratch())];
  label(mine, 'A', 'e1', true);
  cpSync(mine.dir, theirs.dir, { recursive: true });
  label(mine, 'A', 'e1', null);
  label(mine, 'A', 'e2', true);
  label(theirs, 'B', 'e2', false);
  const merged = ['A e2 true', 'B e2 false'];
  expect([current(mine, theirs), current(theirs, mine, mine)]).toEqual([merged, merged]);
  cpSync(theirs.dir, mine.dir, { recursive: true });
  expect(current(mine)).toEqual(merged);
});

test.each(['this version', '0.1.0'])('of labels that %s stored on two copies, the later counts', (version) => {
  const [mine, theirs] = [new RunFolder(scratch()), new RunFolder(scratch())];
  const conflicts = () => [...readLabelStates([mine, theirs]).values()].map(({ hasConflict }) => hasConflict);
  for (const [time, run, success] of [
    [1, mine, false],
    [2, mine, true],
    [3, theirs, false],
  ] as const) {
    vi.setSystemTime(time * 1000);
    label(run, 'A', 'e1', success);
  }
  for (const name of version === '0.1.0' ? readdirSync(mine.path('labels')) : []) {
    const file = mine.path('labels', name);
    writeFileSync(file, readFileSync(file, 'utf8').replace('"replaces"', '"unknown"'));
  }
  expect([current(mine, theirs), current(theirs, mine), conflicts()]).toEqual([['A e1 false'], ['A e1 false'], [true]]);

  cpSync(theirs.dir, mine.dir, { recursive: true });
  vi.setSystemTime(0);
  label(mine, 'A', 'e1', true);
  expect([current(mine, theirs), conflicts()]).toEqual([['A e1 true'], [false]]);
});

test('damaged files are named and do no harm, and a newer format is an error', () => {
  const run = new RunFolder(scratch());
  label(run, 'A', 'e1', true);
  writeFileSync(run.path('labels', 'torn.json'), '{"formatVersion":1,"entr');
  writeFileSync(run.path('labels', 'empty.json'), '');
  writeFileSync(run.path('labels', 'other.json'), '{"formatVersion":1,"entries":[7]}');
  expect(current(run)).toEqual(['A e1 true']);
  expect(damagedLabelFiles([run]).join()).toMatch(/labels\/empty.json,.*other.json,.*torn.json$/);
  writeFileSync(run.path('labels', 'newer.json'), '{"formatVersion":2}');
  expect(() => current(run)).toThrow(/Upgrade/);
});

test('the majority decides, and a tie is nobody’s answer', () => {
  expect([[true], [true, false, false], [true, false]].map(majority)).toEqual([true, false, 'tie']);
});
