import { z } from 'zod';
import type { Part } from '../../models/model.ts';
import type { JudgeInput } from '../judge.ts';
import { askAndRemember } from '../parts/askModel.ts';
import { instructionPart } from '../parts/episodeText.ts';
import { untrusted, UNTRUSTED_RULE } from '../parts/untrusted.ts';

export const CLIP_PROMPT = `A user filmed something from their own point of view, and gave a web agent an instruction \
that refers to it. You get the instruction and the part of the video that matters. A grader who cannot see the video will \
compare your account with what the agent found.

- "events": what the user does, in order, in a few sentences.
- "meant": the thing or action that the instruction refers to, with every visible detail that tells it from a similar one: \
kind, brand, label, colour, shape, size, quantity and state. Copy text letter for letter.
- "lookAlikes": other things in view that could be mistaken for it, and how each differs; or null.
- "unclear": details that matter and that the video does not show clearly; or null. Never guess them.

${UNTRUSTED_RULE}

Reply in JSON with these four fields.`;

const replySchema = z.object({
  events: z.string(),
  meant: z.string().min(1),
  lookAlikes: z.string().nullable(),
  unclear: z.string().nullable(),
});

/** A model describes the clue span without seeing the attempt, so the agent's choice cannot influence it. */
export async function describeClip(input: JudgeInput, video: Part[]): Promise<Part[]> {
  if (video.length === 0) return [];
  const parts = [...video, instructionPart(input.episode)];
  const { events, meant, lookAlikes, unclear } = await askAndRemember(input, {
    system: CLIP_PROMPT,
    parts,
    schema: replySchema,
  });
  const lines = [
    `What happens: ${events}`,
    `What the instruction means: ${meant}`,
    lookAlikes && `Look-alikes that it does not mean: ${lookAlikes}`,
    unclear && `Not clear from the video: ${unclear}`,
  ];
  return [untrusted('video', lines.filter(Boolean).join('\n'))];
}
