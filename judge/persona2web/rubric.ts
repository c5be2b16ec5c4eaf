import { z } from 'zod';
import { hashOf } from '../../util/names.ts';
import { type FailureCause, type RubricScore } from '../../data/tasks/persona2web/rubric.ts';
import { REWRITE, type Episode, type Judgement } from '../../data/run/records.ts';
import type { Judge, KeyPoint } from '../judge.ts';
import { askModel } from '../parts/askModel.ts';
import { answerPart, tracePart } from '../parts/episodeText.ts';
import { UNTRUSTED_RULE } from '../parts/untrusted.ts';
import { lastScreenshots } from '../parts/screenshots.ts';
import { creditOf, gradeSchema, groundTruthOf, INTENT_RULE, keyPoint } from './grading.ts';
import { meanCredit, perPreference, SETTING, type Grade, type GroundTruth } from './grading.ts';

const SCREENSHOTS = 5;

const RUBRIC_PROMPT = `${SETTING}

You get the whole trace: the agent's searches of the user's history with the records they returned, its reasoning, its \
actions, its last screenshots and its answer. Grade the website, and each preference, on two separate questions.

retrieval: do the records that came back let a careful reader work out this website or preference? Records show \
behaviour and seldom state a preference, so a pattern counts. Look only at the records, not at what the agent made of \
them. "partial" if they hint at it but leave it open.

utilisation: did the agent act on it? For the website, it did the task there. For a preference, it searched, filtered \
or chose by that value. Its reasoning shows what an action was for, but a plan never acted on is "none". A right action \
that the site then refused is still "full". "partial" if it used a value close to the right one, or dropped it later.

Then grade ${INTENT_RULE}

${UNTRUSTED_RULE}`;

const halvesSchema = z.object({ retrieval: gradeSchema, utilisation: gradeSchema });
type Halves = z.infer<typeof halvesSchema>;

interface Grades {
  website: Halves;
  preferences: Halves[];
  intent: Grade;
}

/** Overrules the model's retrieval grade in two cases: nothing had to be retrieved, or nothing was retrieved. */
function withKnownRetrieval(halves: Halves, isStated: boolean, { retrievals = [] }: Episode): Halves {
  if (isStated) return { ...halves, retrieval: { grade: 'full', reason: 'The instruction states it.' } };
  if (retrievals.some(({ method, records }) => method !== REWRITE && records.length > 0)) return halves;
  return { ...halves, retrieval: { grade: 'none', reason: "Nothing was retrieved from the user's history." } };
}

/** The paper's weights are not known to us. Retrieval and use count equally, and so do all preferences. */
function scoresOf({ website, preferences, intent }: Grades): Record<RubricScore, number> {
  const both = ({ retrieval, utilisation }: Halves): Grade[] => [retrieval, utilisation];
  return {
    website: meanCredit(both(website)),
    websiteRetrieval: creditOf(website.retrieval),
    websiteUtilisation: creditOf(website.utilisation),
    preference: meanCredit(preferences.flatMap(both)),
    preferenceRetrieval: meanCredit(preferences.map(({ retrieval }) => retrieval)),
    preferenceUtilisation: meanCredit(preferences.map(({ utilisation }) => utilisation)),
    intent: creditOf(intent),
  };
}

const EXPLANATIONS: Record<FailureCause, string> = {
  'not retrieved': 'The records that show what the user meant were not all retrieved.',
  'not used': 'The agent had what it needed to know of the user, but did not act on all of it.',
  navigation: 'The agent knew and used what the user meant, but did not finish the task.',
};

function causeOf(scores: Record<RubricScore, number>): FailureCause | undefined {
  if (scores.websiteRetrieval < 1 || scores.preferenceRetrieval < 1) return 'not retrieved';
  if (scores.websiteUtilisation < 1 || scores.preferenceUtilisation < 1) return 'not used';
  return scores.intent < 1 ? 'navigation' : undefined;
}

function judgementOf(grades: Grades, truth: GroundTruth): Judgement {
  const scores = scoresOf(grades);
  const cause = causeOf(scores);
  const checklist = (subject: string, { retrieval, utilisation }: Halves): KeyPoint[] => [
    keyPoint(`Retrieved ${subject}`, retrieval),
    keyPoint(`Used ${subject}`, utilisation),
  ];
  return {
    outcome: cause ? 'failed' : 'passed',
    reasoning: cause ? EXPLANATIONS[cause] : grades.intent.reason,
    failureType: cause,
    scores,
    keyPoints: [
      ...checklist(`the website: ${truth.website}`, grades.website),
      ...grades.preferences.flatMap((halves, index) =>
        checklist(`the preference: ${truth.preferences[index]}`, halves),
      ),
      keyPoint('Did the task', grades.intent),
    ],
  };
}

/** The paper's reasoning-aware rubric. The model grades the parts; the scores and the verdict are computed from them. */
export const persona2webJudge: Judge = {
  name: 'persona2web',
  promptHash: hashOf([RUBRIC_PROMPT, SCREENSHOTS]),
  async judge(input) {
    const { episode } = input;
    const truth = groundTruthOf(episode);
    const reply = await askModel(input, {
      system: RUBRIC_PROMPT,
      parts: [...truth.parts, tracePart(episode), ...(await lastScreenshots(input, SCREENSHOTS)), answerPart(episode)],
      schema: z.object({ website: halvesSchema, preferences: perPreference(truth, halvesSchema), intent: gradeSchema }),
    });
    const website = withKnownRetrieval(reply.website, truth.level === 0, episode);
    const preferences = Object.values(reply.preferences).map((halves) =>
      withKnownRetrieval(halves, truth.level < 2, episode),
    );
    return judgementOf({ website, preferences, intent: reply.intent }, truth);
  },
};
