import { hashOf } from '../util/names.ts';
import type { Judge } from './judge.ts';
import { askVerdict, failureTypePrompt, replyFormat } from './parts/verdict.ts';
import { everyWording, materialOf, ruleList, UNSEEN_VIDEO_RULE, type Material } from './parts/material.ts';
import { IMAGE_LIMITS } from './parts/limits.ts';
import { lastScreenshots } from './parts/screenshots.ts';
import { answerPart, instructionPart } from './parts/episodeText.ts';

const LAST_SCREENSHOTS = 15;

const RULES = [
  'The verdict is success only if every part of the instruction was carried out.',
  'Where the answer and a screenshot disagree, believe the screenshot.',
  'The screenshots may not cover the whole attempt. Where they neither support nor contradict a detail of the answer, ' +
    'accept the detail.',
];

const verdictPrompt = (has: Material): string => `You grade a web agent's attempt at a task. You get the user's \
instruction, the last screenshots of the agent's browser and its final answer.

${ruleList(...RULES, has.video && UNSEEN_VIDEO_RULE)}

${replyFormat(has, { hasKeyPoints: false })}`;

/** A baseline: one call on the answer and the last screenshots, without the actions or the video. */
export const webVoyagerJudge: Judge = {
  name: 'webvoyager',
  promptHash: hashOf([[verdictPrompt, failureTypePrompt].map(everyWording), LAST_SCREENSHOTS, IMAGE_LIMITS]),
  async judge(input) {
    const { episode } = input;
    if (!episode.answer?.trim()) {
      return {
        outcome: 'failed',
        reasoning: 'The agent gave no answer, which this judge counts as a failure.',
        failureType: 'other',
      };
    }
    const parts = [instructionPart(episode), ...(await lastScreenshots(input, LAST_SCREENSHOTS)), answerPart(episode)];
    return askVerdict(input, { system: verdictPrompt(materialOf(episode)), parts, keyPoints: [] });
  },
};
