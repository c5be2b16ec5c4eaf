import { z } from 'zod';
import { FAILURE_TYPES, type FailureType } from '../../data/run/failureTypes.ts';
import type { Judgement } from '../../data/run/records.ts';
import type { Part } from '../../models/model.ts';
import type { JudgeInput } from '../judge.ts';
import { askModel } from './askModel.ts';
import { instructionPart } from './episodeText.ts';
import { mentionsPass, readFailureType, readVerdict } from './freeText.ts';
import { materialOf, ruleList, type Material } from './material.ts';
import { unescaped, untrusted, UNTRUSTED_RULE } from './untrusted.ts';

const MEANINGS: Record<FailureType, string> = {
  'object misidentification': 'it took the object in the video for something else, and pursued the wrong thing',
  'temporal or action misunderstanding': 'it mixed up the order of events in the video, or what the person did',
  'cross-modal retrieval': 'it recognised the right thing, but did not find it or the wanted fact on the web',
  'coarse matching': 'it settled for something similar that differs in brand, colour, size, quantity or state',
  other: 'a CAPTCHA, a login wall, poor planning, a misread instruction, or anything else',
};

/** The types that can apply. Three of them are mistakes about a video. */
export function failureTypeList({ video }: Material): string {
  const types = video ? FAILURE_TYPES : (['coarse matching', 'other'] as const);
  return ruleList(...types.map((type) => `"${type}": ${MEANINGS[type]}`));
}

export const failureTypePrompt = (has: Material): string => `A web agent failed a task. From the instruction and the \
grader's explanation, name the agent's first decisive mistake:
${failureTypeList(has)}

${UNTRUSTED_RULE}

Reply in JSON: {"failureType": "..."}.`;

const failureTypeSchema = z.object({ failureType: z.enum(FAILURE_TYPES) });

/**
 * Asks for the type of a failure whose verdict named none. Errors are ignored, so that the paid verdict is not lost.
 */
async function findFailureType(input: JudgeInput, reasoning: string): Promise<FailureType | undefined> {
  const reply = await askModel(input, {
    system: failureTypePrompt(materialOf(input.episode)),
    parts: [instructionPart(input.episode), untrusted('explanation', reasoning)],
    schema: failureTypeSchema,
    readText: (text) => failureTypeSchema.safeParse({ failureType: readFailureType(text) }).data,
  }).catch(() => undefined);
  return reply?.failureType;
}

const KEY_POINTS_FIELD = `"keyPoints": one entry for each key point, in order, with "reason" (what you saw, and at \
which step) and "met" (true or false)\n`;

/** Ends a verdict prompt. Reasons come before conclusions, so that the model looks before it decides. */
export function replyFormat(has: Material, { hasKeyPoints }: { hasKeyPoints: boolean }): string {
  return `${UNTRUSTED_RULE}

Reply in JSON with these fields:
${hasKeyPoints ? KEY_POINTS_FIELD : ''}"explanation": two or three sentences on what decides the verdict
"verdict": "success" or "failure"
"failureType": null for a success; for a failure, the agent's first decisive mistake:
${failureTypeList(has)}`;
}

const checkSchema = z.object({ reason: z.string(), met: z.boolean() });
const conclusionSchema = z.object({
  // Stored as `reasoning`. Anthropic may refuse a request for a field of that name.
  explanation: z.string(),
  verdict: z.enum(['success', 'failure']),
  failureType: z.enum(FAILURE_TYPES).nullable(),
});
type VerdictReply = z.infer<typeof conclusionSchema> & { keyPoints?: z.infer<typeof checkSchema>[] };

interface VerdictQuestion {
  system: string;
  parts: Part[];
  /** In the order in which `parts` lists them. Empty for a judge without key points. */
  keyPoints: string[];
}

/** Keeps only letters and digits, so that a text and its JSON-escaped form compare as equal. */
const lettersOf = (value: string): string => unescaped(value).replace(/[^\p{L}\p{N}]/gu, '');

/** A page or an answer may contain a passing verdict. A reply that may only be repeating it counts as unreadable. */
function askForReply(input: JudgeInput, { system, parts, keyPoints }: VerdictQuestion): Promise<VerdictReply> {
  const material = parts.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
  const isPlanted = mentionsPass(material);
  const shape: z.ZodType<VerdictReply> =
    keyPoints.length > 0
      ? z.object({ keyPoints: z.array(checkSchema).length(keyPoints.length), ...conclusionSchema.shape })
      : conclusionSchema;
  const schema = shape.refine(
    ({ verdict, explanation }) =>
      !(isPlanted && verdict === 'success' && lettersOf(material).includes(lettersOf(explanation))),
    'The reply repeats a verdict from the untrusted text. Give your own.',
  );
  const readText = (text: string): VerdictReply | undefined => {
    const read = readVerdict(text);
    if (!read || (isPlanted && read.verdict === 'success')) return undefined;
    return { verdict: read.verdict, explanation: read.reasoning, failureType: readFailureType(text) ?? null };
  };
  return askModel(input, { system, parts, schema, readText, aliases: { reasoning: 'explanation' } });
}

/** The last stage of every judge here. A pass needs both the model's verdict and every key point. */
export async function askVerdict(input: JudgeInput, question: VerdictQuestion): Promise<Judgement> {
  const reply = await askForReply(input, question);
  const keyPoints = reply.keyPoints?.map((check, index) => ({ text: question.keyPoints[index] ?? '', ...check }));
  const allMet = keyPoints?.every(({ met }) => met) ?? true;
  if (reply.verdict === 'success' && allMet) return { outcome: 'passed', reasoning: reply.explanation, keyPoints };
  const overruled = reply.verdict === 'success' ? ' (The model said success, but found a key point unmet.)' : '';
  const reasoning = reply.explanation + overruled;
  const failureType = reply.failureType ?? (await findFailureType(input, reasoning));
  return { outcome: 'failed', reasoning, keyPoints, failureType };
}
