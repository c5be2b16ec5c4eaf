import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { leadsFromHistory, leadsFromVideo } from '../../agents/offline/leads.ts';
import { readCatalogue } from '../../data/sample/catalogue.ts';
import { SAMPLE_PATH } from '../../data/tasks/dataset/index.ts';
import { ROOT, userProject } from '../support/commands.ts';

describe('reading a clip', () => {
  const frame = (size: number, text: string) => text.split(' ').map((word) => ({ text: word, size }));
  const table = frame(10, 'Acorn Birch Mild Strong');
  const frames = [
    table,
    frame(20, 'Birch'),
    [...frame(10, 'Acorn'), ...frame(25, 'Birch Mild')],
    [...table, ...frame(80, 'smudge')],
    frame(25, 'Acorn Mild'),
    frame(25, 'Acorn Strong'),
  ];

  test.each([
    ['the second one', ['Acorn Mild']],
    ['the First and the last', ['Birch Mild', 'Acorn Strong']],
    ['the fifth', []],
  ])('%s', (instruction, queries) => {
    expect(leadsFromVideo(instruction, frames).map(({ query }) => query)).toEqual(queries);
  });
});

test('a habit is what the user chose and kept, not what they looked at or cancelled', async () => {
  const records = [
    ...Array(2).fill('2025-01-01T10:00Z | purchase | Acorn soap | Northshop'),
    ...Array(3).fill('2025-02-01T10:00Z | purchase | Birch soap | Southshop'),
    ...Array(3).fill('2025-02-02T10:00Z | cancellation | Birch soap | Southshop'),
    ...Array(2).fill('2025-03-01T10:00Z | visit | Cedar soap | Southshop'),
  ];
  const leads = await leadsFromHistory('Buy soap', { search: async () => records });
  expect(leads.map(({ query }) => query)).toEqual(['buy soap acorn northshop']);
});

test('the agent knows nothing of the sample', () => {
  const dir = path.join(ROOT, 'agents/offline');
  const source = readdirSync(dir)
    .map((name) => readFileSync(path.join(dir, name), 'utf8'))
    .join('\n');
  expect(source).not.toMatch(/data\/(sample|dataset|persona|task)/);
  const { sites } = readCatalogue(SAMPLE_PATH);
  const names = sites.flatMap(({ name, entries }) => [name, ...entries.flatMap((e) => [e.category, e.thing.name])]);
  expect(source).not.toMatch(new RegExp(`\\b(${[...new Set(names)].join('|')})\\b`, 'i'));
});

test('it solves what it can read, fails what it cannot, and leaves no file behind', async () => {
  const project = userProject();
  // Both are about one clip: the seed packet that is picked up second, and the one that is never touched.
  const { output } = await project.test(['--grep', '#1[23] ', '--workers=1']);
  expect(project.summary().agents.offline, output).toMatchObject({ total: 2, passed: 1, failed: 1 });
  expect(output).toMatch(/failed +#13 /);
  expect(readdirSync(project.dir).filter((name) => /traineddata|\.log$/.test(name))).toEqual([]);
});
