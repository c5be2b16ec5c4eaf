import { hashOf } from '../../util/names.ts';
import type { Judge } from '../judge.ts';
import { instructionPart, recordParts } from '../parts/episodeText.ts';
import { keyPointsPart } from '../parts/keyPoints.ts';
import { IMAGE_LIMITS, limitsOf } from '../parts/limits.ts';
import { everyWording } from '../parts/material.ts';
import { loadScreenshots, screenshotParts } from '../parts/screenshots.ts';
import { videoParts } from '../parts/video.ts';
import { chooseScreenshots, describeClip, findCriteria, PREPARATION_PROMPTS } from './prepare.ts';
import { grade, gradePrompt } from './grade.ts';

const SCREENSHOTS = 5;

/**
 * Grades each criterion of the instruction, and checks the cited evidence in code. It is not from the Ego2Web paper.
 */
export const rubricJudge: Judge = {
  name: 'rubric',
  promptHash: hashOf([...PREPARATION_PROMPTS, everyWording(gradePrompt), SCREENSHOTS, IMAGE_LIMITS]),
  async judge(input) {
    const limits = limitsOf(input.model);
    // Everything is read first, so that a missing file costs no call.
    const instruction = instructionPart(input.episode);
    const video = videoParts(input, limits.frames);
    const screenshots = await loadScreenshots(input.screenshots);

    const criteria = await findCriteria(input);
    const clip = await describeClip(input, video);
    const listed = keyPointsPart(criteria, 'criteria');
    const shown = await chooseScreenshots(input, listed, screenshots, Math.min(SCREENSHOTS, limits.screenshots));
    const parts = [instruction, ...clip, ...recordParts(input, screenshotParts(shown)), listed];
    return grade(input, { parts, criteria, shownSteps: shown.map(({ step }) => step) });
  },
};
