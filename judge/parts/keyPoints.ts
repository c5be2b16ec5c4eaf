import { z } from 'zod';
import { oneLine } from '../../util/names.ts';
import type { Part } from '../../models/model.ts';
import type { JudgeInput } from '../judge.ts';
import { askAndRemember } from './askModel.ts';
import { readList } from './freeText.ts';
import { instructionPart } from './episodeText.ts';
import { criteria, UNTRUSTED_RULE } from './untrusted.ts';

const MAX_KEY_POINTS = 12;

export const KEY_POINTS_PROMPT = `You write the checklist by which a web agent's attempt at a task will be graded. \
You get the user's instruction and nothing else.

List its key points: the conditions that must all hold for the user to be satisfied. Most tasks have two to five.
- Give each condition its own short sentence: the site to use, the thing to find, each constraint on it, the action to \
complete, each fact to report.
- Take them from the instruction alone. Add no requirement, and do not prescribe a route such as which menu to open.
- The instruction may point to something that you cannot see, in a video or in the user's history. Keep every such \
reference in a key point, as it is worded, and never guess what the thing is.
- Keep numbers, ranges and words such as "cheapest" or "latest" exactly.

${UNTRUSTED_RULE}

Reply in JSON: {"keyPoints": ["...", "..."]}.`;

/** A small model may copy the "..." from the prompt. Every attempt would meet such a key point. */
const keyPointSchema = z
  .string()
  .min(1)
  .refine((point) => /[\p{L}\p{N}]/u.test(point), 'Write the condition in words.');
const replySchema = z.object({ keyPoints: z.array(keyPointSchema).min(1).max(MAX_KEY_POINTS) });

/** Stage 1. It sees only the instruction, so every agent is graded against the same list. */
export async function findKeyPoints(input: JudgeInput): Promise<string[]> {
  const reply = await askAndRemember(input, {
    system: KEY_POINTS_PROMPT,
    parts: [instructionPart(input.episode)],
    schema: replySchema,
    readText: (text) => replySchema.safeParse({ keyPoints: readList(text) }).data,
  });
  return reply.keyPoints;
}

/** The points as a numbered list. `name` is what the prompt calls them. */
export function keyPointsPart(keyPoints: string[], name = 'key points'): Part {
  return criteria(name, keyPoints.map((point, index) => `${index + 1}. ${oneLine(point, 1000)}`).join('\n'));
}
