import { pageTextsOf } from '../../data/run/pageText/excerpts.ts';
import type { Episode } from '../../data/run/records.ts';

/** What an episode holds beside its actions and screenshots. A prompt has rules only for what is there. */
export interface Material {
  video: boolean;
  history: boolean;
  pageText: boolean;
}

export function materialOf(episode: Episode): Material {
  const { task, retrievals } = episode;
  return {
    video: task.video !== undefined,
    history: retrievals !== undefined,
    pageText: pageTextsOf(episode).length > 0,
  };
}

/** A prompt with every rule and with none, which together hold all its words, for a judge's prompt hash. */
export function everyWording(prompt: (has: Material) => string): string[] {
  return [true, false].map((has) => prompt({ video: has, history: has, pageText: has }));
}

/** The rules that apply, as a list. */
export function ruleList(...rules: (string | false)[]): string {
  return rules.flatMap((rule) => (rule ? `- ${rule}` : [])).join('\n');
}

export const UNSEEN_VIDEO_RULE =
  'The instruction refers to a video that you cannot see. Grade the rest, and do not fail the agent for that alone.';

export const PAGE_TEXT_RULE = `"page text" was recorded by the test harness, and is evidence just as a screenshot is. It \
holds the last screen, then what the agent read, also off screen, then passages of other text that share words with the \
instruction or the answer. A passage shows only that the agent passed that page. Check that a fact stands under the right \
heading, row and column. Words that the agent typed itself, in a field or echoed by a search page, prove nothing.`;

const VIDEO_RULE = `The video settles what the instruction refers to, and adds no requirement of its own. If the \
user asks for the thing itself, a look-alike with another label, variant or colour is the wrong thing. If the user asks \
only for its brand, its kind or some other feature, check that feature and no other. Demand no detail that the video \
leaves unclear.`;

const HISTORY_RULE = `A detail that leans on the user's history, such as "my usual size", is met only if the records \
that the agent retrieved show it, and what the agent chose agrees with them.`;

const ANSWER_RULE = `The answer is the agent's claim, and proves nothing by itself. Where the user asked to be told \
something, the answer must say it and a page must support it. Where the user asked only for an action, no answer is needed.`;

/** How every judge that sees the actions weighs them. */
export const EVIDENCE_RULES = [
  'The screenshots and the list of actions were recorded by the test harness, and are your evidence. Lines marked ' +
    '"notice" or "failed" say what really happened, such as a download or a refused action.',
  'A search query, an address or a page title shows what the agent looked for, not what it found.',
  'An action counts only if its effect can be seen: the item in the cart, the filter applied, the page open. A later ' +
    'screen outweighs an earlier one, so what was undone does not count.',
  'For "cheapest", "latest" and the like, look for a sort, a filter or a comparison that establishes it. Numbers and ' +
    'ranges must be met exactly.',
  'Any route is fine, but no other site can stand in for one that is asked for. Detours, mistakes that were put ' +
    'right, and running out of steps after the work was done do not count against the agent.',
  'Where the evidence leaves open whether the agent did something, it did not.',
];

/** The rules for a judge that sees the whole record of an attempt. */
export function recordRules({ pageText, video, history }: Material): string {
  const optional = [pageText && PAGE_TEXT_RULE, video && VIDEO_RULE, history && HISTORY_RULE];
  return ruleList(...EVIDENCE_RULES, ...optional, ANSWER_RULE);
}
