import { REWRITE } from '../../data/persona/rubric.ts';
import { oneLine } from '../../data/names.ts';
import type { Episode, Retrieval } from '../../data/run/records.ts';
import type { Part } from '../../models/model.ts';
import { describeStep } from '../parts/trajectory.ts';
import { untrusted } from '../parts/untrusted.ts';

const MAX_ENTRY = 1000;

/** Searches overlap a great deal, so each record is written out once. */
function describeRetrieval({ query, method, records }: Retrieval, shown: Set<string>): string {
  if (method === REWRITE) return `The agent's own rewording of the task: ${oneLine(records.join(), 4 * MAX_ENTRY)}`;
  const fresh = records.filter((record) => !shown.has(record));
  for (const record of fresh) shown.add(record);
  const repeated = records.length - fresh.length;
  return [
    `Looked up in the user's history: ${oneLine(query, MAX_ENTRY)}`,
    ...fresh.map((record) => `record: ${oneLine(record, MAX_ENTRY)}`),
    ...(repeated > 0 ? [`and ${repeated} of the records above`] : []),
    ...(records.length === 0 ? ['nothing matched'] : []),
  ].join('\n  ');
}

/** All that the agent learned, thought and did, in order. */
export function tracePart({ steps, retrievals = [] }: Episode): Part {
  const shown = new Set<string>();
  const lastStep = steps.at(-1)?.index ?? 0;
  const lines = steps.flatMap((step, index) => [
    describeStep(step, steps[index - 1]),
    ...(step.thought ? [`  reasoning: ${oneLine(step.thought, MAX_ENTRY)}`] : []),
    ...retrievals
      .filter(({ afterStep }) => Math.min(afterStep, lastStep) === step.index)
      .map((retrieval) => describeRetrieval(retrieval, shown)),
  ]);
  return untrusted('trace', lines.join('\n'));
}
