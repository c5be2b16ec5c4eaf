import { ifAnswered } from '../../../util/timeouts.ts';
import { answeringFrames, isHung } from '../session/frames.ts';
import { MASK } from '../guards/passwords.ts';
import { type OutlineEntry, outline } from './outline.ts';
import type { BrowserSession } from '../session/session.ts';
import type { Tab } from '../session/tab.ts';
import { ariaTree, withOnlyFrames } from '../playwrightInternals.ts';
import { joinTrees } from './joinTrees.ts';
import { screenTree } from './screenTree.ts';

/** All that a person can see or scroll to, or the screen alone with the headings above it. */
export type Extent = 'page' | 'screen';

/** What is on the page. Passwords are masked before anything is cut short. */
export async function readOutline(
  { inputMonitor, passwords, notices, pageTimeoutMs }: BrowserSession,
  { page }: Tab,
  extent: Extent,
): Promise<OutlineEntry[]> {
  const timeout = 2 * pageTimeoutMs;
  const frames = await answeringFrames(page, pageTimeoutMs / 2);
  if (page.frames().some(isHung)) notices.add('A frame in the page is not responding, and was left out.');
  const tree = await withOnlyFrames(frames, pageTimeoutMs, () =>
    ifAnswered(timeout + pageTimeoutMs, ariaTree(page, timeout)),
  );
  if (!tree) {
    notices.add("The page's text could not be read in time.");
    return [];
  }
  const viewport = page.viewportSize() ?? (await page.evaluate(() => ({ width: innerWidth, height: innerHeight })));
  const how = { isWhole: extent === 'page', answering: frames, viewport, ms: timeout };
  const { parts, isGuessed } = await joinTrees(page.mainFrame(), tree, how);
  if (isGuessed) notices.add('What is hidden on this page could not be told from what is shown.');
  const entries = outline(screenTree(parts));
  const hasValues = entries.some(({ isField, text, options }) => isField && text && !options);
  const asked = hasValues ? await answeringFrames(page, pageTimeoutMs / 2) : [];
  const told = await Promise.all(asked.map((frame) => inputMonitor.learnPasswords(frame, pageTimeoutMs)));
  // If a frame will not say which of its fields are passwords, any of them may be.
  const isUnsure = asked.some((frame, index) => !told[index] && !frame.isDetached());
  return entries.map((entry) => ({
    ...entry,
    name: passwords.scrub(entry.name),
    text: isUnsure && entry.role === 'textbox' && entry.text ? MASK : passwords.scrub(entry.text),
    url: entry.url && passwords.scrub(entry.url),
    hint: entry.hint && passwords.scrub(entry.hint),
  }));
}
