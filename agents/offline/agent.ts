import type { AgentContext } from '../agent.ts';
import type { AgentBrowser, Observation, PageElement } from '../browser/actions.ts';
import { leadsFrom, type Lead, bestMatch, keywords, shares, type Weights } from './leads.ts';

/** What the user says outweighs any hint, since a hint weighs 1 at most. */
const ASKED = 3;

const linksOf = ({ elements }: Observation): PageElement[] => elements.filter(({ role }) => role === 'link');

function searchBox({ elements }: Observation): PageElement | undefined {
  return elements.find(({ role }) => role === 'searchbox' || role === 'textbox');
}

/** Results lie deeper in a site than its menus do. */
function resultLinks(page: Observation): PageElement[] {
  const depth = (url = ''): number => URL.parse(url, page.url)?.pathname.split('/').length ?? 0;
  return linksOf(page).filter(({ url }) => depth(url) > depth(page.url));
}

function follow(browser: AgentBrowser, links: PageElement[], weights: Weights): Promise<Observation> | undefined {
  const link = bestMatch(links, ({ name }) => name, weights);
  return link && browser.act({ type: 'click', target: { ref: link.ref } }, 'This link matches the most words.');
}

/** Enters a site if need be, searches it, and opens the best result on screen. Gives that page, if it gets there. */
async function openBestResult(
  browser: AgentBrowser,
  instruction: string,
  { query, hints, why }: Lead,
): Promise<Observation | undefined> {
  const weights = new Map([...hints, ...keywords(instruction).map((word) => [word, ASKED] as const)]);
  const start = await browser.observe();
  const site = searchBox(start) ? start : await follow(browser, linksOf(start), weights);
  const box = site && searchBox(site);
  if (!box) return undefined;
  const target = { ref: box.ref };
  const results = await browser.act({ type: 'type', target, text: query, clear: true, submit: true }, why);
  return follow(browser, resultLinks(results), weights);
}

async function addToCart(browser: AgentBrowser, { elements }: Observation): Promise<void> {
  const button = elements.find(({ role, name }) => role === 'button' && /^add to/i.test(name));
  if (button) await browser.act({ type: 'click', target: { ref: button.ref } });
}

/** The line of the page that has a number in it and most of the question's words. */
async function lookUp(browser: AgentBrowser, question: string): Promise<string | undefined> {
  const { result = '' } = await browser.act({ type: 'read' }, `Looking for: ${question}`);
  const lines = result.split('\n').filter((line) => /\d/.test(line));
  return bestMatch(lines, (line) => line, shares([question]))?.trim();
}

/**
 * A baseline with no language model. It finds what to look for by OCR of the keyframes, or by counting words in the
 * user's history, and then matches words against what the browser shows. It knows no task, goal or catalogue.
 */
export async function run(context: AgentContext): Promise<string | undefined> {
  const { instruction, browser } = context;
  const question = /[^.?]+\?/.exec(instruction)?.[0].trim();
  for (const lead of await leadsFrom(context)) {
    const page = await openBestResult(browser, instruction, lead);
    if (!page) continue;
    if (question) return lookUp(browser, question);
    if (/\b(cart|basket)\b/i.test(instruction)) await addToCart(browser, page);
  }
  return undefined;
}
