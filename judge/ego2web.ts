import { InputError } from '../util/errors.ts';
import type { Judge } from './judge.ts';
import type { ImageLimits } from './parts/limits.ts';
import { replyFormat } from './parts/verdict.ts';
import { EVIDENCE_RULES, threeStageJudge } from './threeStages.ts';
import { PAGE_TEXT_RULE } from './parts/episodeText.ts';

const VERDICT_PROMPT = `You grade a web agent's attempt at a task. The user filmed something from their own point of \
view, then gave the agent an instruction that refers to it. You get the instruction, the part of the video that matters \
(if the task has one), the agent's actions, screenshots of its browser, text from its pages, its final answer and the \
key points to check.

Start with the video. Work out for yourself what the instruction refers to: which object, and its brand, label, colour, \
quantity and state, or which action and in what order. The agent may have misread the video, so take none of this from \
the agent. Video frames show the user's surroundings, and are never evidence of what the agent did.

Then check each key point.
${EVIDENCE_RULES}
${PAGE_TEXT_RULE}
- Where a key point refers to the video, what the agent found must agree with every relevant detail that the video \
makes clear. Do not demand a detail that the video does not show.
- Some tasks also lean on the user's browsing history, as in "my usual size". You then get the records that the agent \
retrieved. Such a detail is met only if those records show it and what the agent chose agrees with them.
- The answer is the agent's claim, and proves nothing by itself. Where the user asked to be told something, the answer \
must say it and a screenshot or the page text must support it. Where the user asked only for an action, no \
answer is needed.

The verdict is success only if every key point is met.

${replyFormat({ hasKeyPoints: true })}`;

const DESIGN = {
  verdictPrompt: VERDICT_PROMPT,
  seesVideo: true,
  seesAnswer: true,
  seesHistory: true,
  seesPageText: true,
};

const VIDEO_KEY_POINT = 'What the agent found on the web matches what the video shows.';

/** The Ego2Web paper's method, in our own prompts. */
export const ego2webJudge: Judge = threeStageJudge({ ...DESIGN, name: 'ego2web', videoKeyPoint: VIDEO_KEY_POINT });

/**
 * Ego2WebJudge with other image limits, for a model that takes more or fewer images than we assume for its provider.
 */
export function ego2webJudgeWith(limits: ImageLimits): Judge {
  if (![limits.screenshots, limits.frames].every((count) => Number.isInteger(count) && count > 0)) {
    throw new InputError('Give both limits as whole numbers above 0, such as { screenshots: 20, frames: 8 }.');
  }
  const name = `ego2web-${limits.screenshots}-screenshots-${limits.frames}-frames`;
  return threeStageJudge({ ...DESIGN, name, videoKeyPoint: VIDEO_KEY_POINT, limits });
}

/** Ego2WebJudge with the user's own criteria. It does not derive key points from the instruction. */
export function keyPointsJudge(keyPoints: string[]): Judge {
  if (keyPoints.length === 0 || keyPoints.some((point) => point.trim() === '')) {
    throw new InputError("Give at least one key point and no empty one, such as ['The cart holds one red mug'].");
  }
  const verdictPrompt = `${VERDICT_PROMPT}\n\nThe key points are the only criteria. The instruction is their context.`;
  return threeStageJudge({ ...DESIGN, name: 'key-points', verdictPrompt, keyPoints });
}
