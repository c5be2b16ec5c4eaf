import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readLabelTable } from '../../data/run/labels/table.ts';
import { NO_REAL, REAL } from '../support/commands.ts';

const read = (name: string, kind: 'label' | 'verdict') => readLabelTable(path.join(REAL, 'labels', name), { kind });

describe.skipIf(NO_REAL)('published label files load as they are', () => {
  test.each([
    ['arb-human.csv', 'label', 295],
    ['arb-webjudge-gpt-4o.csv', 'verdict', 285],
    ['arb-webjudge-o4-mini.csv', 'verdict', 172],
  ] as const)('%s', (name, kind, successes) => {
    const { rows, notes } = read(name, kind);
    expect([rows.length, rows.filter((row) => row.success).length, notes]).toEqual([1106, successes, []]);
  });

  test("AgentRewardBench's raw annotations", () => {
    const { rows, notes } = read('arb-annotations.csv', 'label');
    expect([rows.length, rows.filter((row) => row.success).length]).toEqual([1407, 395]);
    expect([...new Set(rows.map((row) => row.annotator))].join('')).toMatch(/^[A-H]{8}$/);
    expect(new Set(rows.map((row) => row.agent)).size).toBe(4);
    expect(notes).toEqual([expect.stringContaining('1 label left out')]);
  });

  test("Online-Mind2Web's labels give its published success rates", () => {
    const { rows, notes } = read('online-mind2web-human_label.json', 'label');
    const percent = (agent: string) => (rows.filter((row) => row.agent === agent && row.success).length / 3).toFixed(1);
    const agents = [
      'SeeAct',
      'Agent-E',
      'Browser_Use',
      'Claude_Computer_Use_3.5',
      'Claude_Computer_Use_3.7',
      'Operator',
    ];
    expect(rows).toHaveLength(1800);
    expect(agents.map(percent)).toEqual(['30.7', '28.0', '30.0', '29.0', '56.3', '61.3']);
    expect(notes.join('\n')).toContain('20 labels marked 2 (not executable)');
  });
});
