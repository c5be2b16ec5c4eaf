import { InputError } from '../util/errors.ts';
import type { Judge } from './judge.ts';
import type { ImageLimits } from './parts/limits.ts';
import { recordRules, type Material } from './parts/material.ts';
import { replyFormat } from './parts/verdict.ts';
import { threeStageJudge } from './threeStages.ts';

const START_WITH_THE_VIDEO = `

The user filmed something from their own point of view, and the instruction refers to it. Start with the video, and work \
out for yourself what is meant. The agent may have misread the video, so take none of this from the agent. The video shows \
the user's surroundings, and is never evidence of what the agent did.`;

const verdictPrompt = (has: Material): string => `You grade a web agent's attempt at a task. You get the user's \
instruction, a record of the attempt, the agent's final answer and the key points.${has.video ? START_WITH_THE_VIDEO : ''}

Check each key point. They are the only criteria, and the verdict is success only if every one is met.
${recordRules(has)}

${replyFormat(has, { hasKeyPoints: true })}`;

/** The Ego2Web paper's method, in our own prompts. */
export const ego2webJudge: Judge = threeStageJudge({ name: 'ego2web', verdictPrompt });

/**
 * Ego2WebJudge with other image limits, for a model that takes more or fewer images than we assume for its provider.
 */
export function ego2webJudgeWith(limits: ImageLimits): Judge {
  if (![limits.screenshots, limits.frames].every((count) => Number.isInteger(count) && count > 0)) {
    throw new InputError('Give both limits as whole numbers above 0, such as { screenshots: 20, frames: 8 }.');
  }
  const name = `ego2web-${limits.screenshots}-screenshots-${limits.frames}-frames`;
  return threeStageJudge({ name, verdictPrompt, limits });
}

/** Ego2WebJudge with the user's own criteria. It does not derive key points from the instruction. */
export function keyPointsJudge(keyPoints: string[]): Judge {
  if (keyPoints.length === 0 || keyPoints.some((point) => point.trim() === '')) {
    throw new InputError("Give at least one key point and no empty one, such as ['The cart holds one red mug'].");
  }
  return threeStageJudge({ name: 'key-points', verdictPrompt, keyPoints });
}
