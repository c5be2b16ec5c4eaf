import { pageExcerpts, type ExcerptLimits } from '../../data/run/pageText/excerpts.ts';
import type { Episode } from '../../data/run/records.ts';
import type { Part } from '../../models/model.ts';
import { untrusted } from './untrusted.ts';

/** Belongs in the system prompt of a judge that is shown `pageTextParts`. */
export const PAGE_TEXT_RULE = `- "page text" is what the harness recorded of the pages: what the agent read, also off \
screen, and the passages that bear on its answer. It is evidence of what a page said, just as a screenshot is. Check that \
a fact stands under the right heading, row and column, on the right page. Words that the agent typed itself, in a field or \
echoed by a search page, prove nothing.`;

/** Each excerpt has its own <untrusted> tags, so that a page's text cannot pretend to come from another step. */
export function pageTextParts(episode: Episode, limits?: ExcerptLimits): Part[] {
  return pageExcerpts(episode, limits).map(({ title, text }) => untrusted(`page text: ${title}`, text));
}
