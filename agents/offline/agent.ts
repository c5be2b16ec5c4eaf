import type { AgentContext } from '../agent.ts';
import { addToCart, lookUp, openBestResult } from './browse.ts';
import { leadsFromHistory } from './fromHistory.ts';
import { leadsFromVideo } from './fromVideo.ts';
import type { Lead } from './lead.ts';
import { readImages } from './ocr.ts';
import { keywords } from './words.ts';

/** With both contexts, the video says what to look for, and the history which of its variants to prefer. */
async function leadsFromContext({ instruction, video, history, signal }: AgentContext): Promise<Lead[]> {
  const files = video?.frames?.map(({ path }) => path) ?? [];
  const seen = leadsFromVideo(instruction, await readImages(files, signal));
  const habits = history ? await leadsFromHistory(instruction, history) : [];
  if (seen.length === 0) return habits;
  return seen.map((lead) => ({ ...lead, hints: new Map([...(habits[0]?.hints ?? []), ...lead.hints]) }));
}

function blindLead(instruction: string): Lead {
  return { query: keywords(instruction).join(' '), hints: new Map(), why: 'I have only the instruction to go on.' };
}

/**
 * A baseline with no language model. It finds what to look for by OCR of the keyframes, or by counting words in the
 * user's history, and then matches words against what the browser shows. It knows no task, goal or catalogue.
 */
export async function run(context: AgentContext): Promise<string | undefined> {
  const { instruction, browser } = context;
  const leads = await leadsFromContext(context);
  const question = /[^.?]+\?/.exec(instruction)?.[0].trim();
  for (const lead of leads.length > 0 ? leads : [blindLead(instruction)]) {
    const page = await openBestResult(browser, instruction, lead);
    if (!page) continue;
    if (question) return lookUp(browser, question);
    if (/\b(cart|basket)\b/i.test(instruction)) await addToCart(browser, page);
  }
  return undefined;
}
