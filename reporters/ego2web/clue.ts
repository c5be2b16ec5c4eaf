import { percent, range } from '../format.ts';
import type { ResultRow } from '../summary/resultRow.ts';
import { scoredCount, scoreOf, type Score } from '../stats/score.ts';
import { ranked, type Summary } from '../summary/summary.ts';
import { tableOf, type Table } from '../tables/table.ts';

const GROUPS = [
  ['seen', true, 'yes'],
  ['unseen', false, 'no'],
  ['unknown', undefined, 'unknown'],
] as const;

/** The score of the episodes in which the agent was shown a frame of the clue span, and of the others. */
export type ScoresByClue = Partial<Record<(typeof GROUPS)[number][0], Score>>;

/** Absent where it is known of no episode. */
export function scoresByClue(rows: ResultRow[]): ScoresByClue | undefined {
  if (rows.every(({ sawClue }) => sawClue === undefined)) return undefined;
  const entries = GROUPS.flatMap(([name, value]) => {
    const group = rows.filter(({ episodeId, sawClue }) => episodeId && sawClue === value);
    return group.length > 0 ? [[name, scoreOf(group)] as const] : [];
  });
  return Object.fromEntries(entries);
}

const NOTE =
  'Yes: the agent was given the whole video, or a frame of the clue span. Long clues are seen more often, so the ' +
  'groups hold different tasks. It is unknown under captions, and for older or imported episodes.';

export function clueTables(summary: Summary): Table[] {
  const lines = ranked(summary).flatMap(([agent, { byClue }]) =>
    GROUPS.flatMap(([name, , saw]) => (byClue?.[name] ? [{ agent, saw, score: byClue[name] }] : [])),
  );
  if (lines.length === 0) return [];
  return [
    tableOf(
      'Success by whether the agent saw the clue',
      lines,
      [
        ['Agent', ({ agent }) => agent],
        ['Saw the clue', ({ saw }) => saw],
        ['Success', ({ score }) => percent(score.successRate)],
        ['95% interval', ({ score }) => range(score.interval)],
        ['Passed', ({ score }) => `${score.passed}/${scoredCount(score)}`],
      ],
      [NOTE],
    ),
  ];
}
