import { z } from 'zod';
import { UnreadableReplyError } from '../../models/errors.ts';
import { formatSpan } from '../tasks/dataset/clues.ts';
import { detectSites, siteTag } from '../tasks/dataset/sites.ts';
import type { Video } from '../video/video.ts';
import { spanProblem } from './drafts.ts';
import { askCached } from '../video/askAboutVideo.ts';
import type { Rejection, StoredDraft } from './records.ts';
import { mentions, namesSite, similarity } from './words.ts';
import type { Drafting, UnscreenedDraft } from './write.ts';

const MIN_CUES = 2;
const CONFIRMING_FRAMES = 8;
/** The share of words in common at which two targets, or two instructions, count as alike. */
const ALIKE = 0.5;

type Screening = Drafting & { video: Video };

/** Gives the reason to reject a draft, or nothing to keep it. */
type Rule = (draft: UnscreenedDraft, screening: Screening) => string | undefined | Promise<string | undefined>;

const span: Rule = ({ clues }, { video }) => spanProblem(clues, video.seconds);

const site: Rule = ({ site: name, instruction }, { plan }) => {
  const allowed = plan.sites.map((each) => siteTag(each.name));
  const unlisted = [siteTag(name), ...detectSites(instruction)].find((tag) => !allowed.includes(tag));
  if (unlisted !== undefined) return `"${unlisted}" is not on the list of sites`;
  return namesSite(instruction, name) ? undefined : `the instruction does not name its site, ${name}`;
};

const cues: Rule = (draft) =>
  draft.cues.filter(({ value }) => value.trim()).length < MIN_CUES
    ? `it has fewer than ${MIN_CUES} visual cues`
    : undefined;

const giveaway: Rule = (draft) => {
  const secrets = [draft.target, ...draft.cues.map(({ value }) => value)];
  const given = secrets.find((secret) => mentions(draft.instruction, secret));
  return given && `the instruction gives away "${given}"`;
};

const guessable: Rule = async ({ instruction, target }, { textModel, remember }) => {
  const { guess } = await askCached(textModel, remember, {
    schema: z.object({ guess: z.string() }),
    prompt: `This instruction comes with a video that you cannot see. From its wording and common sense alone, name the one thing in the video that it most likely refers to, as specifically as you can. Always guess.\n\nInstruction: ${instruction}`,
  });
  // A guess that contains the target needs no model call. A model decides about synonyms.
  const { sameThing } = mentions(guess, target)
    ? { sameThing: true }
    : await askCached(textModel, remember, {
        schema: z.object({ sameThing: z.boolean() }),
        prompt: `Does the guess identify the answer? A synonym does. A wider category, or another brand or kind, does not.\n\nAnswer: ${target}\nGuess: ${guess}`,
      });
  return sameThing ? `a model without the video guessed "${guess}"` : undefined;
};

const unconfirmed: Rule = async (draft, { video, visionModel, remember }) => {
  const claims = draft.cues.map(({ what, value }) => `- ${what}: ${value}`).join('\n');
  const { seen, confirmed } = await askCached(visionModel, remember, {
    schema: z.object({ seen: z.string(), confirmed: z.boolean() }),
    prompt: `This footage is ${draft.clues.map(formatSpan).join(', ')} of a longer video. A task was drafted from captions of it, which may be wrong.

Instruction: ${draft.instruction}
What it is meant to refer to: ${draft.target}
Details that are said to be visible:
${claims}

In "seen", say what you can make out yourself. Set "confirmed" only if all of these hold:
- The footage shows whatever the instruction says that the wearer has or does. Take a word such as "second" on trust where it depends on the rest of the video.
- A viewer could tell that the instruction refers to that thing, and make out enough of it to do the task.
- The footage contradicts none of the details. One that you cannot make out matters only if the task needs it.`,
    footage: { video, spans: draft.clues, frames: visionModel.acceptsVideo ? undefined : CONFIRMING_FRAMES },
  });
  return confirmed ? undefined : `a model shown the span did not confirm the task. It saw: ${seen}`;
};

/** The rules that call no model come first, so that a draft which fails one of them costs nothing more. */
const RULES = { span, site, cues, giveaway, guessable, unconfirmed };

/** Gives the first rule that a draft breaks. A check whose reply cannot be read counts as failed. */
export async function screen(draft: UnscreenedDraft, screening: Screening): Promise<Rejection | undefined> {
  for (const rule of Object.keys(RULES) as (keyof typeof RULES)[]) {
    try {
      const reason = await RULES[rule](draft, screening);
      if (reason) return { rule, reason };
    } catch (error) {
      if (!(error instanceof UnreadableReplyError)) throw error;
      return { rule, reason: `it could not be checked: ${error.message}` };
    }
  }
  return undefined;
}

/** The last rule looks across all videos: a duplicate has the same site, and a similar target and instruction. */
export function duplicateOf(draft: UnscreenedDraft, kept: StoredDraft[]): Rejection | undefined {
  const original = kept.find(
    (other) =>
      siteTag(other.site) === siteTag(draft.site) &&
      similarity(other.target, draft.target) > ALIKE &&
      similarity(other.instruction, draft.instruction) > ALIKE,
  );
  return original && { rule: 'duplicate', reason: `it is nearly the same as draft ${original.id}` };
}
