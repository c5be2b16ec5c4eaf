import { oneLine } from '../../util/names.ts';
import type { Episode } from '../../data/run/records.ts';
import type { Part } from '../../models/model.ts';
import { describeStep } from '../parts/episodeText.ts';
import { untrusted } from '../parts/untrusted.ts';
import { describeRetrieval } from '../parts/retrievals.ts';

const MAX_ENTRY = 1000;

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
