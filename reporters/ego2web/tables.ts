import { distinct, percent, range } from '../format.ts';
import type { ResultRow } from '../summary/resultRow.ts';
import { scoredCount, scoreOf } from '../stats/score.ts';
import { ranked, type AgentSummary, type Summary } from '../summary/summary.ts';
import { tableOf, type Table } from '../tables/table.ts';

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

function clueTables(summary: Summary): Table[] {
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

/** The paper's table, for several agents or an ablation's perceptions: one row each, and a column for each domain. */
function domainTables(summary: Summary): Table[] {
  const agents = ranked(summary).filter(([, { provenance }]) => provenance.dataset.benchmark === 'ego2web');
  if (agents.length < 2) return [];
  const domains = distinct(agents.flatMap(([, agent]) => Object.keys(agent.domains)));
  const rows = agents.map(([name, agent]) => [
    agent.complete ? name : `${name} (partial)`,
    ...[...domains.map((domain) => agent.domains[domain]), agent].map((score) => percent(score?.successRate)),
  ]);
  return [{ title: 'Success by domain', header: ['Agent', ...domains, 'All'], rows, notes: [] }];
}

export const ego2webTables = (summary: Summary): Table[] => [...domainTables(summary), ...clueTables(summary)];
