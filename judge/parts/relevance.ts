import { z } from 'zod';
import { image } from '../../models/model.ts';
import type { JudgeInput } from '../judge.ts';
import { askAndRemember } from './askModel.ts';
import { mapConcurrently } from '../../util/concurrently.ts';
import { readScore } from './freeText.ts';
import { keyPointsPart } from './keyPoints.ts';
import { limitsOf } from './limits.ts';
import { selectScreenshots, type Screenshot } from './screenshots.ts';
import { instructionPart } from './episodeText.ts';
import { UNTRUSTED_RULE } from './untrusted.ts';

/** WebJudge's threshold. The Ego2Web paper's own is not known to us. */
export const KEEP_FROM_SCORE = 3;

export const RELEVANCE_PROMPT = `You sort the screenshots of a web agent's attempt at a task, so that a grader need \
only look at those that matter. You get the user's instruction, its key points and one screenshot of the browser.

First summarise in one or two sentences what the screenshot shows that bears on the key points. Copy names, prices, \
quantities, filters and error messages exactly, and mention only what is visible.

Then score how much the grader needs it. Evidence of a mistake counts as much as evidence of success. The task may \
refer to something that you cannot see, so treat any item that the agent opened or chose as possibly the right one.
1: nothing about the task, such as a blank, loading or unrelated page
2: only the way there, such as a home page or an empty search box
3: partial evidence, such as a list of results or a half-filled form
4: clear evidence for or against a key point, such as an item's page or an applied filter
5: the outcome itself, such as the cart, a confirmation or the fact that was asked for

${UNTRUSTED_RULE}

Reply in JSON: {"summary": "...", "score": 1 to 5}.`;

const replySchema = z.object({ summary: z.string(), score: z.number().int().min(1).max(5) });

type ScoredScreenshot = Screenshot & z.infer<typeof replySchema>;

/** Stage 2. Identical screenshots cost one call. */
export async function scoreScreenshots(
  input: JudgeInput,
  keyPoints: string[],
  screenshots: Screenshot[],
): Promise<ScoredScreenshot[]> {
  const context = [instructionPart(input.episode), keyPointsPart(keyPoints)];
  const distinct = [...new Map(screenshots.map(({ hash, data }) => [hash, data]))];
  const scored = await mapConcurrently(distinct, limitsOf(input.model).concurrentCalls, async ([hash, data]) => {
    const parts = [...context, image(data)];
    const reply = await askAndRemember(input, {
      system: RELEVANCE_PROMPT,
      parts,
      schema: replySchema,
      readText: readScore,
      effort: 'low',
    });
    return screenshots.filter((each) => each.hash === hash).map((each) => ({ ...each, ...reply }));
  });
  return scored.flat().sort((a, b) => a.step - b.step);
}

/** Keeps the last screenshot whatever its score, because it shows the end. Then keeps the best, latest first. */
export function keepRelevant(scored: ScoredScreenshot[], limit: number): ScoredScreenshot[] {
  const best = scored
    .filter(({ score }) => score >= KEEP_FROM_SCORE)
    .sort((a, b) => b.score - a.score || b.step - a.step);
  return selectScreenshots([...scored.slice(-1), ...best], limit);
}
