import type { Judge } from './judge.ts';
import { replyFormat } from './parts/verdict.ts';
import { EVIDENCE_RULES, threeStageJudge } from './threeStages.ts';

const VERDICT_PROMPT = `You grade a web agent's attempt at a task. You get the user's instruction, the agent's actions, \
screenshots of its browser and the key points to check.

Check each key point.
${EVIDENCE_RULES}
- You are not shown the agent's final answer. Where the user asked to be told something, it is enough that a screenshot \
shows it.
- The instruction may refer to a video that you cannot see. Grade the rest, and do not fail the agent for that alone.

The verdict is success only if every key point is met.

${replyFormat({ hasKeyPoints: true })}`;

/** A baseline: the same three stages without the video and without the agent's answer. */
export const webJudge: Judge = threeStageJudge({
  name: 'webjudge',
  verdictPrompt: VERDICT_PROMPT,
  seesVideo: false,
  seesAnswer: false,
});
