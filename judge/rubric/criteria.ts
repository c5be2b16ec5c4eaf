import { z } from 'zod';
import { guided } from '../../models/guide.ts';
import type { JudgeInput } from '../judge.ts';
import { askAndRemember } from '../parts/askModel.ts';
import { instructionPart } from '../parts/episodeText.ts';
import { UNTRUSTED_RULE } from '../parts/untrusted.ts';
import { isQuoteOf } from './quotes.ts';

const MOST_CRITERIA = 10;

export const CRITERIA_PROMPT = `You write the criteria by which a web agent's attempt at a task will be graded. You get \
the user's instruction and nothing else.

Each criterion is one thing that must be true at the end. No two may overlap, so that one mistake fails one criterion.
- "quote": the words of the instruction that ask for it, copied exactly. What no words ask for is no criterion.
- "criterion": the condition, in one short sentence.
- A site that the instruction names is a criterion. A route, such as which menu to open, is not.
- The instruction may point to something in a video or in the user's history, which you cannot see. Keep the reference \
as it is worded, and never guess what it is.
- Keep numbers, ranges and words such as "cheapest" exactly.

${UNTRUSTED_RULE}

Reply in JSON: {"criteria": [{"quote": "...", "criterion": "..."}]}.`;

/**
 * The criteria are written once for each instruction, without seeing an attempt, so they are the same for all agents.
 */
export async function findCriteria(input: JudgeInput): Promise<string[]> {
  const { episode } = input;
  const quote = z
    .string()
    .refine((words) => isQuoteOf(words, [episode.task.instruction]), 'Copy words that stand in the instruction.');
  const item = z.object({
    quote,
    criterion: z.string().refine((text) => /[\p{L}\p{N}]/u.test(text), 'Write it in words.'),
  });
  const { criteria } = await askAndRemember(input, {
    system: CRITERIA_PROMPT,
    parts: [instructionPart(episode)],
    schema: z.object({ criteria: guided(z.array(item).min(1).max(MOST_CRITERIA), { maxItems: MOST_CRITERIA }) }),
  });
  return criteria.map((each) => `${each.criterion} ("${each.quote}")`);
}
