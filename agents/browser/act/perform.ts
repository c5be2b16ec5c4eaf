import { setTimeout as sleep } from 'node:timers/promises';
import { errors } from '@playwright/test';
import type { Action } from '../actions.ts';
import { ignore } from '../../../util/timeouts.ts';
import { addressRefusal } from '../guards/network.ts';
import { readOutline } from '../observe/readOutline.ts';
import type { BrowserSession } from '../session/session.ts';
import { stopLoading } from '../session/settle.ts';
import { pageTextFrom } from '../observe/pageText.ts';
import { click, drag, moveTo, scroll } from './pointer.ts';
import { elementFor } from './target.ts';
import { inPage } from '../session/pageScript.ts';
import { chooseOption, typeText } from './typing.ts';
import { leadsToErrorPage, siteAnswered } from '../playwrightInternals.ts';
import type { Tab } from '../session/tab.ts';

export const LONGEST_WAIT_SECONDS = 30;
/** An agent cannot know that the browser runs on macOS, where these take Command in place of Control. */
const EDITING_SHORTCUT = /^(Control|Meta)(?=\+(Shift\+)?(Key)?[acvxyz]$)/i;

/** Carries out one action on the current tab, and gives its result if it has one. */
export async function perform(session: BrowserSession, action: Action): Promise<string | void> {
  const { page } = session.tabs.current;
  switch (action.type) {
    case 'navigate':
      return navigate(session, withScheme(action.url.trim(), page.url()));
    case 'back':
    case 'forward':
      return goThroughHistory(session, action.type);
    case 'click':
      return click(session, action);
    case 'hover':
      return moveTo(session, action.target, true);
    case 'type':
      return typeText(session, action);
    case 'select':
      return chooseOption(session, await elementFor(session, action.target, true), action.option);
    case 'scroll':
      return scroll(session, action);
    case 'press':
      return page.keyboard.press(action.keys.replace(EDITING_SHORTCUT, 'ControlOrMeta'));
    case 'keyDown':
      return page.keyboard.down(action.key);
    case 'keyUp':
      return page.keyboard.up(action.key);
    case 'mouseDown':
    case 'mouseUp':
      if (action.target) await moveTo(session, action.target);
      return action.type === 'mouseDown' ? page.mouse.down() : page.mouse.up();
    case 'drag':
      return drag(page, action.path);
    case 'wait':
      return sleep(1000 * Math.min(Math.max(action.seconds, 0) || 0, LONGEST_WAIT_SECONDS), undefined, {
        signal: session.signal,
      });
    case 'read':
      return read(session, action.find);
    case 'switchTab':
      return switchTab(session, action.index);
    default:
      throw new Error(`There is no action ${JSON.stringify((action satisfies never as Action).type)}.`);
  }
}

async function read(session: BrowserSession, find: string | undefined): Promise<string> {
  const tab = session.tabs.current;
  const { contentType, elementCount } = await inPage(tab.page.mainFrame(), 'facts');
  if (contentType === 'application/pdf')
    throw new Error(
      "The browser's PDF viewer gives no text. Scroll through the PDF, and read it from the screenshots.",
    );
  tab.lastRead = await readOutline(session, tab, 'page', elementCount);
  const text = pageTextFrom(tab.lastRead, find);
  if (!text) throw new Error('The page has no text to read. Whatever it shows is in a picture, a canvas or a PDF.');
  return text;
}

/** Reads an address as a browser's address bar would, and a path as one on the current site. */
function withScheme(address: string, current: string): string {
  if (address.startsWith('/')) return URL.parse(address, current)?.href ?? address;
  return /^[a-z][a-z\d+.-]*:(?!\d+(\/|$))/i.test(address) ? address : `https://${address}`;
}

/** Throws if the guard refuses an address. Requests are checked too, but pages such as `chrome://` make none. */
export async function requireReachable({ addressRule, notices }: BrowserSession, url: string): Promise<void> {
  const reason = url === 'about:blank' ? undefined : await addressRule(url);
  if (!reason) return;
  notices.refuse(addressRefusal(url.slice(0, 200), reason));
  throw new Error(notices.refusal);
}

export async function navigate(session: BrowserSession, url: string): Promise<void> {
  const tab = session.tabs.current;
  await requireReachable(session, url);
  try {
    await tab.page.goto(url, { waitUntil: 'commit', timeout: session.navigationTimeoutMs });
  } catch (error) {
    // The site did answer, and the observation says how.
    if (siteAnswered(error)) return;
    if (!(error instanceof errors.TimeoutError)) {
      // Chromium's error page follows a moment later, and would interrupt the agent's next navigation.
      if (leadsToErrorPage(error))
        await tab.page.waitForURL(/^chrome-error:/, { timeout: session.pageTimeoutMs }).catch(ignore);
      throw error;
    }
    await stopLoading(tab, session.pageTimeoutMs);
    throw new Error(`${url} did not answer in ${session.navigationTimeoutMs / 1000} s.`, { cause: error });
  }
}

/** The address that lies one step through a tab's history, if any does. */
export async function addressInHistory({ send }: Tab, way: 'back' | 'forward'): Promise<string | undefined> {
  const { currentIndex, entries } = await send('Page.getNavigationHistory');
  return entries[currentIndex + (way === 'back' ? -1 : 1)]?.url;
}

async function goThroughHistory({ tabs, navigationTimeoutMs }: BrowserSession, way: 'back' | 'forward'): Promise<void> {
  const { page } = tabs.current;
  const next = await addressInHistory(tabs.current, way);
  const options = { waitUntil: 'commit', timeout: navigationTimeoutMs } as const;
  if (next && next !== 'about:blank') await (way === 'back' ? page.goBack(options) : page.goForward(options));
  // An agent that has only coordinates has no other way out of a tab that a link opened.
  else if (way === 'back' && tabs.pages.indexOf(page) > 0) await page.close();
  else throw new Error(`There is no page to go ${way} to.`);
}

function switchTab({ tabs }: BrowserSession, index: number): void {
  const page = tabs.pages[index];
  if (!page) throw new Error(`There is no tab ${index}. The tabs are numbered 0 to ${tabs.pages.length - 1}.`);
  tabs.switchTo(page);
}
