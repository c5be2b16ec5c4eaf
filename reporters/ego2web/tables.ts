import type { ResultRow } from '../summary/resultRow.ts';
import { scoredCount, scoreOf } from '../stats/score.ts';
import { ranked, type AgentSummary, type Summary } from '../summary/summary.ts';
import { SUCCESS_COLUMNS, tableOf, type Column, type Table } from '../tables/table.ts';

const GROUPS = [
  ['seen', true, 'yes'],
  ['unseen', false, 'no'],
  ['unknown', undefined, 'unknown'],
] as const;

/** Absent where it is known of no episode. */
export function scoresByClue(rows: ResultRow[]): AgentSummary['byClue'] {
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

/** It has nothing to say of an agent that always saw the clue, or that was shown no video. */
export function clueTable(summary: Summary): Table {
  const agents = ranked(summary).filter(
    ([, { byClue, provenance }]) => byClue?.unseen && provenance.perception !== 'none',
  );
  const lines = agents.flatMap(([agent, { byClue }]) =>
    GROUPS.flatMap(([name, , saw]) => (byClue?.[name] ? [{ agent, saw, ...byClue[name] }] : [])),
  );
  const columns: Column<(typeof lines)[number]>[] = [
    ['Agent', ({ agent }) => agent],
    ['Saw the clue', ({ saw }) => saw],
    ...SUCCESS_COLUMNS,
    ['Passed', (score) => `${score.passed}/${scoredCount(score)}`],
  ];
  return tableOf('Success by whether the agent saw the clue', lines, columns, [NOTE]);
}
