import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readScore, readVerdict } from '../../judge/parts/freeText.ts';
import { NO_REAL, REAL } from '../support/commands.ts';

const replies = (name: string) =>
  fs
    .readFileSync(path.join(REAL, 'labels', name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

describe.skipIf(NO_REAL)("WebJudge's published free-text replies", () => {
  test('read to the published verdicts, but for one that was published against its own words', () => {
    const all = replies('webjudge-verdict-replies.jsonl');
    const differing = all.filter(
      (row) => readVerdict(row.response)?.verdict !== (row.published_verdict ? 'success' : 'failure'),
    );
    expect(all).toHaveLength(1284);
    // It quotes a filter named "Status: Processing" on the way to its verdict.
    expect(differing).toMatchObject([
      {
        task_id: 'webarena.677',
        published_verdict: 0,
        response: expect.stringMatching(/All key points are met\.\s+Status: success$/),
      },
    ]);
    expect(readVerdict(differing[0].response)?.verdict).toBe('success');
  });

  test('read to the recorded scores, and those without a score are refused', () => {
    const all = replies('webjudge-score-replies.jsonl');
    const read = (rows: typeof all) => rows.map((row) => readScore(row.response)?.score);
    const recorded = all.filter((row) => row.recorded_score > 0);
    expect(read(recorded)).toEqual(recorded.map((row) => row.recorded_score));
    // A recorded 0 marks a parse failure of that run: two of those replies do end in "Score: 1".
    expect(read(all.filter((row) => row.recorded_score === 0))).toEqual([1, 1, undefined, undefined]);
  });
});
