import { z } from 'zod';
import { oneLine } from '../../util/names.ts';
import { guided } from '../../models/guide.ts';
import type { Part } from '../../models/model.ts';
import type { JudgeInput } from '../judge.ts';
import { askAndRemember } from '../parts/askModel.ts';
import { actionsPart } from '../parts/episodeText.ts';
import { selectScreenshots, type Screenshot } from '../parts/screenshots.ts';
import { untrusted, UNTRUSTED_RULE } from '../parts/untrusted.ts';

const NEW_TEXT_LENGTH = 200;

export const SCREENS_PROMPT = `A grader will check a web agent's attempt against some criteria, and can look at only a \
few of its screenshots. There is one screenshot after each step, and the grader always gets the last. You get the \
criteria, the agent's actions, and the start of the text that each step brought on screen.

Choose the steps whose screenshots best settle the criteria, for or against the agent, most useful first. Prefer the page \
of an item that was chosen, a cart or a filter after its last change, and the place where a reported fact stands.

${UNTRUSTED_RULE}

Reply in JSON: {"steps": [...]}.`;

/** The text that each step newly brought on screen. This leaves out a site's menus, which are on every page. */
function newTextPart({ episode: { steps } }: JudgeInput): Part {
  const lines = steps.flatMap(({ index, screenText = '' }, at) => {
    const before = new Set(steps[at - 1]?.screenText?.split('\n'));
    const fresh = screenText.split('\n').filter((line) => !before.has(line));
    return screenText ? `Step ${index}: ${oneLine(fresh.join(' / '), NEW_TEXT_LENGTH)}` : [];
  });
  return untrusted('new text', lines.join('\n') || '(none was recorded)');
}

/** Gives the last screenshot and those that a model picks from the recorded text. That is cheaper than viewing all. */
export async function chooseScreenshots(
  input: JudgeInput,
  { criteria, screenshots, limit }: { criteria: Part; screenshots: Screenshot[]; limit: number },
): Promise<Screenshot[]> {
  const latestFirst = screenshots.toReversed();
  if (new Set(screenshots.map(({ hash }) => hash)).size <= limit) return selectScreenshots(latestFirst, limit);
  const { steps } = await askAndRemember(input, {
    system: SCREENS_PROMPT,
    parts: [criteria, actionsPart(input.episode), newTextPart(input)],
    schema: z.object({ steps: guided(z.array(z.int()), { maxItems: limit }) }),
  });
  const picked = steps.flatMap((step) => screenshots.find((each) => each.step === step) ?? []);
  return selectScreenshots([...latestFirst.slice(0, 1), ...picked, ...latestFirst], limit);
}
