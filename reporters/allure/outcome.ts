import { NOTABLE_ENDINGS } from '../../data/run/faults.ts';
import type { Outcome, TaskResult } from '../../data/run/results.ts';
import { oneLine } from '../../util/names.ts';
import { failureTypeOf, type ResultRow } from '../summary/resultRow.ts';

/** Allure has five statuses. The fifth, `skipped`, is for excluded tasks. */
export const STATUSES = {
  passed: 'passed',
  failed: 'failed',
  blocked: 'failed',
  error: 'broken',
  unjudged: 'broken',
  missing: 'unknown',
} as const satisfies Record<Outcome, string>;

/** The label that puts a result in one of Allure's categories. */
export const CATEGORY = 'category';

function failureCategory(row: ResultRow): string {
  const type = failureTypeOf(row);
  if (row.notableEnding) return `Failed: ended in ${NOTABLE_ENDINGS[row.notableEnding]}`;
  if (type) return `Failed: ${oneLine(type, 80)} (model-labelled)`;
  return row.ending?.endsWith('-limit') ? `Failed: reached its ${row.ending.replace('-', ' ')}` : 'Failed';
}

/** It follows the stored types alone, so no page, agent or provider can move a task by its words. */
export function categoryOf({ error }: TaskResult, row: ResultRow): string | undefined {
  return {
    passed: undefined,
    failed: failureCategory(row),
    blocked: 'Blocked by the site',
    error: error?.owner ? `Error of the ${error.owner}: not scored` : 'Error with no recorded owner: not scored',
    unjudged: 'Unjudged: no readable verdict',
    missing: 'Missing: not finished',
  }[row.outcome];
}

/** What a task that has no verdict needs. */
export function whyUnscored({ outcome, error, verdict }: TaskResult): string | undefined {
  if (outcome === 'error') return error?.owner ? `[${error.owner}] ${error.message}` : error?.message;
  if (outcome === 'unjudged' && !verdict) return 'The scoring judge has not judged this episode. Run `ego2web judge`.';
  if (outcome !== 'missing') return undefined;
  const advice = 'This task has not finished. Resume the run, or add its shard to the merge.';
  return error ? `${advice}\n${error.message}` : advice;
}

export const wallOf = ({ episode }: TaskResult): string | undefined =>
  episode?.block && `Blocked (${episode.block.kind}) at ${episode.block.url}: ${episode.block.evidence}`;

/** Why a task did not pass, in a few lines. */
export function outcomeMessage(result: TaskResult): string | undefined {
  const { outcome, verdict } = result;
  if (outcome === 'passed') return undefined;
  const missed = (verdict?.keyPoints ?? []).filter(({ met }) => !met);
  const lines = [
    whyUnscored(result),
    outcome === 'blocked' && wallOf(result),
    ...missed.map(({ text, reason }) => `✗ ${text}\n   ${reason}`),
    verdict?.reasoning,
    verdict?.rawReply && `Its last reply: ${oneLine(verdict.rawReply, 2000)}`,
  ];
  return lines.filter(Boolean).join('\n');
}
