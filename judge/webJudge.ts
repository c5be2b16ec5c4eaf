import type { Judge } from './judge.ts';
import { EVIDENCE_RULES, ruleList, UNSEEN_VIDEO_RULE, type Material } from './parts/material.ts';
import { replyFormat } from './parts/verdict.ts';
import { threeStageJudge } from './threeStages.ts';

const NO_ANSWER_RULE = `You are not shown the agent's final answer. Where the user asked to be told something, it is enough \
that a screenshot shows it.`;

const verdictPrompt = (has: Material): string => `You grade a web agent's attempt at a task. You get the user's \
instruction, the agent's actions, screenshots of its browser and the key points.

Check each key point. The verdict is success only if every one is met.
${ruleList(...EVIDENCE_RULES, NO_ANSWER_RULE, has.video && UNSEEN_VIDEO_RULE)}

${replyFormat(has, { hasKeyPoints: true })}`;

/** A baseline: the same three stages without the video and without the agent's answer. */
export const webJudge: Judge = threeStageJudge({ name: 'webjudge', verdictPrompt, isBaseline: true });
