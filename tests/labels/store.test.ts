import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { majority } from '../../data/labels/majority.ts';
import { readLabels, saveLabels } from '../../data/labels/store.ts';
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

test('a torn file does no harm, and a newer format is named', () => {
  const run = new RunFolder(scratch());
  label(run, 'A', 'e1', true);
  writeFileSync(run.path('labels', 'torn.json'), '{"formatVersion":1,"entr');
  expect(current(run)).toEqual(['A e1 true']);
  writeFileSync(run.path('labels', 'newer.json'), '{"formatVersion":2}');
  expect(() => current(run)).toThrow(/Upgrade/);
});

test('the majority decides, and a tie is nobody’s answer', () => {
  expect([[true], [true, false, false], [true, false]].map(majority)).toEqual([true, false, 'tie']);
});
