import { hashOf } from '../util/names.ts';
import type { Judgement } from '../data/run/records.ts';
import type { Judge, JudgeInput } from './judge.ts';
import { askVerdict, failureTypePrompt } from './parts/verdict.ts';
import { findKeyPoints, KEY_POINTS_PROMPT, keyPointsPart } from './parts/keyPoints.ts';
import { IMAGE_LIMITS, limitsOf, type ImageLimits } from './parts/limits.ts';
import { KEEP_FROM_SCORE, keepRelevant, RELEVANCE_PROMPT, scoreScreenshots } from './parts/relevance.ts';
import { loadScreenshots, screenshotParts } from './parts/screenshots.ts';
import { actionsPart, instructionPart, recordParts } from './parts/episodeText.ts';
import { everyWording, materialOf, type Material } from './parts/material.ts';
import { videoParts } from './parts/video.ts';

/** The settings in which three-stage judges differ. All of them go into the prompt hash. */
interface Design {
  name: string;
  verdictPrompt: (has: Material) => string;
  /** A baseline sees only the actions and the screenshots. */
  isBaseline?: boolean;
  /** If these are given, stage 1 is skipped. */
  keyPoints?: string[];
  /** Replaces the model's default limits. */
  limits?: ImageLimits;
}

async function judgeInStages(design: Design, input: JudgeInput): Promise<Judgement> {
  const { episode, model } = input;
  const limits = design.limits ?? limitsOf(model);
  // Everything is read first, so that a missing file costs no call.
  const video = design.isBaseline ? [] : videoParts(input, limits.frames);
  const screenshots = await loadScreenshots(input.screenshots);

  const keyPoints = design.keyPoints ?? (await findKeyPoints(input));
  const scored = await scoreScreenshots(input, keyPoints, screenshots);
  const kept = keepRelevant(scored, limits.screenshots);

  const shown = screenshotParts(kept);
  const record = design.isBaseline ? [actionsPart(episode), ...shown] : recordParts(input, shown);
  const parts = [instructionPart(episode), ...video, ...record, keyPointsPart(keyPoints)];
  return {
    ...(await askVerdict(input, { system: design.verdictPrompt(materialOf(episode)), parts, keyPoints })),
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
  const prompts = [KEY_POINTS_PROMPT, RELEVANCE_PROMPT, ...[design.verdictPrompt, failureTypePrompt].map(everyWording)];
  const promptHash = hashOf([design, prompts, KEEP_FROM_SCORE, IMAGE_LIMITS]);
  return { name: design.name, promptHash, judge: (input) => judgeInStages(design, input) };
}
