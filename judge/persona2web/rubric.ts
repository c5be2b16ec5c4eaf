import { z } from 'zod';
import { hashOf, oneLine } from '../../util/names.ts';
import { type FailureCause, type RubricScore } from '../../data/tasks/persona2web/rubric.ts';
import { REWRITE, type Episode, type Judgement } from '../../data/run/records.ts';
import type { Judge, KeyPoint } from '../judge.ts';
import { askModel } from '../parts/askModel.ts';
import { answerPart, pageTextParts, tracePart } from '../parts/episodeText.ts';
import { everyWording, materialOf, PAGE_TEXT_RULE, type Material } from '../parts/material.ts';
import { untrusted, UNTRUSTED_RULE } from '../parts/untrusted.ts';
import { lastScreenshots } from '../parts/screenshots.ts';
import { creditOf, gradeSchema, groundTruthOf, INTENT_RULE, keyPoint, utilisationSchema } from './grading.ts';
import { meanCredit, perPreference, SETTING, type Grade, type GroundTruth } from './grading.ts';

const SCREENSHOTS = 5;
const LONGEST_RECORD = 300;

const MISSED_RULE = `"records not retrieved" is what a search that knew the answer also found in the history. If nothing \
there would make the matter clearer, the agent retrieved all that there was, and the grade is "full".`;

const NO_MISSED_RULE = `A history seldom settles a matter, so records that point to it more than to anything else are "full".`;

const rubricPrompt = ({ history, pageText }: Material): string => `${SETTING}

You get the whole trace: the agent's searches of the user's history with the records they returned, its reasoning, its \
actions and how it ended. Then come its last screenshots and its answer. Grade the website, and each preference, on two \
separate questions.

retrieval: did the agent retrieve the records that show this website or preference? Records show behaviour and seldom state \
a preference, so a pattern counts. Look only at the records, not at what the agent made of them. "partial" if it has some \
of the evidence and lacks some that matters, and "none" if it has none. ${history ? MISSED_RULE : NO_MISSED_RULE}

utilisation: did the agent act on it? "full" if it did the task on that website, or searched, filtered or chose by that \
value, even if the site then refused. "partial" if it used a value close to the right one, or dropped it later. "planned" \
if its reasoning states the right one, and it ran out of steps or was stopped before it came to use it. Else "none".

Then grade ${INTENT_RULE}
${pageText ? `\n${PAGE_TEXT_RULE}\n` : ''}
${UNTRUSTED_RULE}`;

const halvesSchema = z.object({ retrieval: gradeSchema, utilisation: utilisationSchema });
type Halves = z.infer<typeof halvesSchema>;

interface Grades {
  website: Halves;
  preferences: Halves[];
  intent: Grade;
}

const retrievedIn = ({ retrievals = [] }: Episode): string[] =>
  retrievals.flatMap(({ method, records }) => (method === REWRITE ? [] : records));

/** The relevant records that the agent never got. It is undefined if the harness found none, or did not look. */
function missedRecords(episode: Episode): string[] | undefined {
  const { relevantRecords = [] } = episode;
  const retrieved = new Set(retrievedIn(episode));
  return relevantRecords.length > 0 ? relevantRecords.filter((record) => !retrieved.has(record)) : undefined;
}

/** Overrules the model's retrieval grade where the record settles it. */
function withKnownRetrieval(halves: Halves, isStated: boolean, episode: Episode): Halves {
  const graded = (grade: 'none' | 'full', reason: string): Halves => ({ ...halves, retrieval: { grade, reason } });
  if (isStated) return graded('full', 'The instruction states it.');
  if (retrievedIn(episode).length === 0) return graded('none', "Nothing was retrieved from the user's history.");
  const isAllThereWas = halves.retrieval.grade === 'partial' && missedRecords(episode)?.length === 0;
  return isAllThereWas ? graded('full', 'The agent retrieved every relevant record that could be found.') : halves;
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
  navigation: 'The agent knew what the user meant, but did not finish the task.',
};

function causeOf(grades: Grades, { ending }: Episode): FailureCause | undefined {
  const scores = scoresOf(grades);
  const uses = [grades.website, ...grades.preferences].map(({ utilisation }) => utilisation.grade);
  const wasCutShort = uses.includes('planned') || (ending.endsWith('-limit') && scores.intent < 1);
  if (wasCutShort && uses.every((use) => use === 'planned' || use === 'full')) return 'navigation';
  if (scores.websiteRetrieval < 1 || scores.preferenceRetrieval < 1) return 'not retrieved';
  if (scores.websiteUtilisation < 1 || scores.preferenceUtilisation < 1) return 'not used';
  return scores.intent < 1 ? 'navigation' : undefined;
}

function judgementOf(grades: Grades, truth: GroundTruth, episode: Episode): Judgement {
  const cause = causeOf(grades, episode);
  const checklist = (subject: string, { retrieval, utilisation }: Halves): KeyPoint[] => [
    keyPoint(`Retrieved ${subject}`, retrieval),
    keyPoint(`Used ${subject}`, utilisation),
  ];
  return {
    outcome: cause ? 'failed' : 'passed',
    reasoning: cause ? EXPLANATIONS[cause] : grades.intent.reason,
    failureType: cause,
    scores: scoresOf(grades),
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
  promptHash: hashOf([everyWording(rubricPrompt), SCREENSHOTS]),
  async judge(input) {
    const { episode } = input;
    const truth = groundTruthOf(episode);
    const missed = missedRecords(episode)?.map((record) => oneLine(record, LONGEST_RECORD));
    const reply = await askModel(input, {
      system: rubricPrompt({ ...materialOf(episode), history: missed !== undefined }),
      parts: [
        ...truth.parts,
        tracePart(episode),
        ...(missed ? [untrusted('records not retrieved', missed.join('\n') || '(none)')] : []),
        ...(await lastScreenshots(input, SCREENSHOTS)),
        ...pageTextParts(input),
        answerPart(episode),
      ],
      schema: z.object({ website: halvesSchema, preferences: perPreference(truth, halvesSchema), intent: gradeSchema }),
    });
    const website = withKnownRetrieval(reply.website, truth.level === 0, episode);
    const preferences = Object.values(reply.preferences).map((halves) =>
      withKnownRetrieval(halves, truth.level < 2, episode),
    );
    return judgementOf({ website, preferences, intent: reply.intent }, truth, episode);
  },
};
