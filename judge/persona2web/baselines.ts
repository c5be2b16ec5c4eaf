import { z } from 'zod';
import type { ScoreName } from '../../data/run/labels/label.ts';
import { hashOf } from '../../util/names.ts';
import type { Part } from '../../models/model.ts';
import type { Judge, JudgeInput } from '../judge.ts';
import { askModel } from '../parts/askModel.ts';
import { actionsPart, answerPart } from '../parts/episodeText.ts';
import { untrusted, UNTRUSTED_RULE } from '../parts/untrusted.ts';
import { lastScreenshots } from '../parts/screenshots.ts';
import { creditOf, gradeSchema, groundTruthOf, INTENT_RULE, keyPoint } from './grading.ts';
import { meanCredit, perPreference, SETTING } from './grading.ts';

/** A baseline sees no searches and no reasoning, so it cannot grade retrieval and use separately, or name a cause. */
function baseline(name: string, view: string, evidence: (input: JudgeInput) => Promise<Part[]>): Judge {
  const system = `${SETTING}

You get ${view}. Grade each of these as "full", "partial" or "none":
- website: was the task done on that website?
- preferences: for each one, was it met?
- ${INTENT_RULE}

${UNTRUSTED_RULE}`;
  return {
    name,
    promptHash: hashOf(system),
    async judge(input) {
      const truth = groundTruthOf(input.episode);
      const { website, intent, ...reply } = await askModel(input, {
        system,
        parts: [...truth.parts, ...(await evidence(input)), answerPart(input.episode)],
        schema: z.object({ website: gradeSchema, preferences: perPreference(truth, gradeSchema), intent: gradeSchema }),
      });
      const preferences = Object.values(reply.preferences);
      const scores: Record<ScoreName, number> = {
        website: creditOf(website),
        preference: meanCredit(preferences),
        intent: creditOf(intent),
      };
      const keyPoints = [
        keyPoint(`Used the website: ${truth.website}`, website),
        ...preferences.map((grade, index) => keyPoint(`Met the preference: ${truth.preferences[index]}`, grade)),
        keyPoint('Did the task', intent),
      ];
      const unmet = keyPoints.find(({ met }) => !met);
      return { outcome: unmet ? 'failed' : 'passed', reasoning: (unmet ?? intent).reason, scores, keyPoints };
    },
  };
}

export const actionWiseJudge = baseline(
  'action-wise',
  "each of the agent's actions with the page that it led to, the last screenshot and the answer",
  async (input) => [actionsPart(input.episode), ...(await lastScreenshots(input, 1))],
);

export const outcomeOnlyJudge = baseline(
  'outcome-only',
  'only the end of the attempt: the last page, its screenshot and the answer',
  async (input) => [
    untrusted('last page', input.episode.steps.at(-1)?.url ?? ''),
    ...(await lastScreenshots(input, 1)),
  ],
);
