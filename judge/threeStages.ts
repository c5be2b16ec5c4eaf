import { hashOf } from '../util/names.ts';
import type { Judgement } from '../data/run/records.ts';
import type { Judge, JudgeInput } from './judge.ts';
import { askVerdict, FAILURE_TYPE_PROMPT } from './parts/verdict.ts';
import { findKeyPoints, KEY_POINTS_PROMPT, keyPointsPart } from './parts/keyPoints.ts';
import { excerptLimits, IMAGE_LIMITS, imageLimits, type ImageLimits } from './parts/limits.ts';
import { KEEP_FROM_SCORE, keepRelevant, RELEVANCE_PROMPT, scoreScreenshots } from './parts/relevance.ts';
import { loadScreenshots, screenshotParts } from './parts/screenshots.ts';
import { actionsPart, answerPart, instructionPart, pageTextParts, retrievalParts } from './parts/episodeText.ts';
import { videoParts } from './parts/video.ts';

/** The settings in which three-stage judges differ. All of them go into the prompt hash. */
interface Design {
  name: string;
  verdictPrompt: string;
  seesVideo: boolean;
  seesAnswer: boolean;
  /** If these are given, stage 1 is skipped. */
  keyPoints?: string[];
  /** Checked after the others whenever the task has a video. */
  videoKeyPoint?: string;
  /** Shows what the agent retrieved whenever the task has a history. */
  seesHistory?: boolean;
  seesPageText?: boolean;
  /** Replaces the model's default limits. */
  limits?: ImageLimits;
}

async function judgeInStages(design: Design, input: JudgeInput): Promise<Judgement> {
  const { episode, model } = input;
  const limits = design.limits ?? imageLimits(model);
  // Everything is read first, so that a missing file costs no call.
  const video = design.seesVideo ? videoParts(input, limits.frames) : [];
  const screenshots = await loadScreenshots(input.screenshots);

  const taskPoints = design.keyPoints ?? (await findKeyPoints(input));
  const scored = await scoreScreenshots(input, taskPoints, screenshots);
  const kept = keepRelevant(scored, limits.screenshots);

  const keyPoints = design.videoKeyPoint && video.length > 0 ? [...taskPoints, design.videoKeyPoint] : taskPoints;
  const parts = [
    instructionPart(episode),
    ...video,
    ...(design.seesHistory ? retrievalParts(episode) : []),
    actionsPart(episode),
    ...screenshotParts(kept),
    ...(design.seesPageText ? pageTextParts(episode, excerptLimits(model)) : []),
    ...(design.seesAnswer ? [answerPart(episode)] : []),
    keyPointsPart(keyPoints),
  ];
  return {
    ...(await askVerdict(input, { system: design.verdictPrompt, parts, keyPoints })),
    screenshots: scored.map((each) => ({
      step: each.step,
      score: each.score,
      summary: each.summary,
      kept: kept.includes(each),
    })),
  };
}

/** Key points from the instruction, a relevance score for each screenshot, then one verdict on what was kept. */
export function threeStageJudge(design: Design): Judge {
  const shared = [KEY_POINTS_PROMPT, RELEVANCE_PROMPT, FAILURE_TYPE_PROMPT, KEEP_FROM_SCORE, IMAGE_LIMITS];
  return { name: design.name, promptHash: hashOf([design, shared]), judge: (input) => judgeInStages(design, input) };
}

/** How every three-stage judge weighs what it is shown. */
export const EVIDENCE_RULES = `- The screenshots and the list of actions were recorded by the test harness, and are \
your evidence. Lines marked "notice" or "failed" say what really happened, such as a download or a refused action.
- A search query, an address or a page title shows what the agent looked for, not what it found.
- An action counts only if its effect can be seen: the item in the cart, the filter applied, the page open.
- For "cheapest", "latest" and the like, look for a sort, a filter or a comparison that establishes it. Numbers and \
ranges must be met exactly.
- Any route is fine. Detours, mistakes that were put right, and running out of steps after the work was done do not \
count against the agent.
- A key point is met only if the evidence shows it. A near match, or one that you doubt, is not met.`;
