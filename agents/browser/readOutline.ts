import { ifAnswered } from './deadline.ts';
import { answeringFrames, isHung, withOnlyFrames } from './frames.ts';
import { MASK } from './guards/passwords.ts';
import { type AriaNode, type Entry, outline } from './outline.ts';
import type { Rig } from './rig.ts';
import type { Tab } from './tab.ts';

/** All that is on the page, with passwords masked before anything is cut short. */
export async function readOutline({ witness, passwords, notices, patienceMs }: Rig, { page }: Tab): Promise<Entry[]> {
  const timeout = 2 * patienceMs;
  const frames = await answeringFrames(page, patienceMs / 2);
  if (page.frames().some(isHung)) notices.add('A frame in the page is not responding, and was left out.');
  const tree = await withOnlyFrames(frames, patienceMs, () =>
    ifAnswered(timeout + patienceMs, page.ariaSnapshotJSON({ mode: 'ai', boxes: true, timeout })),
  );
  if (!tree) {
    notices.add("The page's text could not be read in time.");
    return [];
  }
  const viewport = page.viewportSize() ?? (await witness.facts(page.mainFrame())).viewport;
  const entries = outline(tree as AriaNode[], viewport, page.url());
  const hasValues = entries.some(({ isField, text, options }) => isField && text && !options);
  const asked = hasValues ? await answeringFrames(page, patienceMs / 2) : [];
  const told = await Promise.all(asked.map((frame) => witness.learnPasswords(frame, patienceMs)));
  // If a frame will not say which of its fields are passwords, any of them may be.
  const isUnsure = asked.some((frame, index) => !told[index] && !frame.isDetached());
  return entries.map((entry) => ({
    ...entry,
    name: passwords.scrub(entry.name),
    text: isUnsure && entry.role === 'textbox' && entry.text ? MASK : passwords.scrub(entry.text),
    url: entry.url && passwords.scrub(entry.url),
  }));
}
