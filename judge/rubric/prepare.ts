import { z } from 'zod';
import { guided } from '../../models/guide.ts';
import type { Part } from '../../models/model.ts';
import { oneLine } from '../../util/names.ts';
import type { JudgeInput } from '../judge.ts';
import { askAndRemember } from '../parts/askModel.ts';
import { actionsPart, instructionPart } from '../parts/episodeText.ts';
import { selectScreenshots, type Screenshot } from '../parts/screenshots.ts';
import { untrusted, UNTRUSTED_RULE } from '../parts/untrusted.ts';
import { isQuoteOf } from './grade.ts';

// The calls that come before the grading: the criteria, an account of the video, and a choice of screenshots.

const MOST_CRITERIA = 10;

const CRITERIA_PROMPT = `You write the criteria by which a web agent's attempt at a task will be graded. You get \
the user's instruction and nothing else.

Each criterion is one thing that must be true at the end. No two may overlap, so that one mistake fails one criterion.
- "quote": the words of the instruction that ask for it, copied exactly. What no words ask for is no criterion.
- "criterion": the condition, in one short sentence.
- A site that the instruction names is a criterion. A route, such as which menu to open, is not.
- The instruction may point to something in a video or in the user's history, which you cannot see. Keep the reference \
as it is worded, and never guess what it is.
- Keep numbers, ranges and words such as "cheapest" exactly.

${UNTRUSTED_RULE}

Reply in JSON: {"criteria": [{"quote": "...", "criterion": "..."}]}.`;

/**
 * The criteria are written once for each instruction, without seeing an attempt, so they are the same for all agents.
 */
export async function findCriteria(input: JudgeInput): Promise<string[]> {
  const { episode } = input;
  const quote = z
    .string()
    .refine((words) => isQuoteOf(words, [episode.task.instruction]), 'Copy words that stand in the instruction.');
  const item = z.object({
    quote,
    criterion: z.string().refine((text) => /[\p{L}\p{N}]/u.test(text), 'Write it in words.'),
  });
  const { criteria } = await askAndRemember(input, {
    system: CRITERIA_PROMPT,
    parts: [instructionPart(episode)],
    schema: z.object({ criteria: guided(z.array(item).min(1).max(MOST_CRITERIA), { maxItems: MOST_CRITERIA }) }),
  });
  return criteria.map((each) => `${each.criterion} ("${each.quote}")`);
}

const CLIP_PROMPT = `A user filmed something from their own point of view, and gave a web agent an instruction \
that refers to it. You get the instruction and the video, or the part of it that matters. A grader who cannot see the video will \
compare your account with what the agent found.

- "events": what the user does, in order, in a few sentences.
- "meant": the thing or action that the instruction refers to, with every visible detail that tells it from a similar one: \
kind, brand, label, colour, shape, size, quantity and state. Copy text letter for letter, small print too.
- "lookAlikes": similar things in view, and how each differs; or null.
- "unclear": what matters and is not shown clearly, such as a detail, or which of two things is meant; or null. Never guess.

${UNTRUSTED_RULE}

Reply in JSON with these four fields.`;

const accountSchema = z.object({
  events: z.string(),
  meant: z.string().min(1),
  lookAlikes: z.string().nullable(),
  unclear: z.string().nullable(),
});

/** A model describes the clue span without seeing the attempt, so the agent's choice cannot influence it. */
export async function describeClip(input: JudgeInput, video: Part[]): Promise<Part[]> {
  if (video.length === 0) return [];
  const parts = [...video, instructionPart(input.episode)];
  const { events, meant, lookAlikes, unclear } = await askAndRemember(input, {
    system: CLIP_PROMPT,
    parts,
    schema: accountSchema,
  });
  const lines = [
    `What happens: ${events}`,
    `What the instruction means: ${meant}`,
    lookAlikes && `Similar things in view: ${lookAlikes}`,
    unclear && `Not clear from the video: ${unclear}`,
  ];
  return [untrusted('video', lines.filter(Boolean).join('\n'))];
}

const NEW_TEXT_LENGTH = 200;

const SCREENS_PROMPT = `A grader will check a web agent's attempt against some criteria, and can look at only a \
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
  criteria: Part,
  screenshots: Screenshot[],
  limit: number,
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

/** They are part of the judge's prompt hash, in this order. */
export const PREPARATION_PROMPTS = [CRITERIA_PROMPT, CLIP_PROMPT, SCREENS_PROMPT];
