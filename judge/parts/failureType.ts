import { z } from 'zod';
import { FAILURE_TYPES, type FailureType } from '../../data/run/failureTypes.ts';
import type { JudgeInput } from '../judge.ts';
import { askModel } from './askModel.ts';
import { readFailureType } from './freeText.ts';
import { instructionPart } from './episodeText.ts';
import { untrusted, UNTRUSTED_RULE } from './untrusted.ts';

const MEANINGS: Record<FailureType, string> = {
  'object misidentification': 'it took the object in the video for something else, and pursued the wrong thing',
  'temporal or action misunderstanding': 'it mixed up the order of events in the video, or what the person did',
  'cross-modal retrieval': 'it recognised the right thing, but did not find it or the wanted fact on the web',
  'coarse matching': 'it settled for something similar that differs in brand, colour, size, quantity or state',
  other: 'a CAPTCHA, a login wall, poor planning, a misread instruction, or anything else',
};

export const FAILURE_TYPE_LIST = FAILURE_TYPES.map((type) => `- "${type}": ${MEANINGS[type]}`).join('\n');

export const FAILURE_TYPE_PROMPT = `A web agent failed a task that a user set with a video. From the instruction and \
the grader's explanation, name the agent's first decisive mistake:
${FAILURE_TYPE_LIST}

${UNTRUSTED_RULE}

Reply in JSON: {"failureType": "..."}. If you cannot write JSON, reply with the type's name alone.`;

const replySchema = z.object({ failureType: z.enum(FAILURE_TYPES) });

/**
 * Asks for the type of a failure whose verdict named none. Errors are ignored, so that the paid verdict is not lost.
 */
export async function findFailureType(input: JudgeInput, reasoning: string): Promise<FailureType | undefined> {
  const reply = await askModel(input, {
    system: FAILURE_TYPE_PROMPT,
    parts: [instructionPart(input.episode), untrusted('explanation', reasoning)],
    schema: replySchema,
    readText: (text) => replySchema.safeParse({ failureType: readFailureType(text) }).data,
  }).catch(() => undefined);
  return reply?.failureType;
}
