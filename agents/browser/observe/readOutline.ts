import type { Frame } from '@playwright/test';
import { ifAnswered, ignore } from '../../../util/timeouts.ts';
import { answeringFrames, isHung } from '../session/frames.ts';
import { MASK } from '../guards/passwords.ts';
import { type OutlineEntry, outline } from './outline.ts';
import type { BrowserSession } from '../session/session.ts';
import type { Tab } from '../session/tab.ts';
import type { ElementPart, FrameView, Part } from '../page/survey/parts.ts';
import { type AriaNode, ariaTree, framePrefixOf, withOnlyFrames } from '../playwrightInternals.ts';
import { nodeFinder, nodesIn, screenTree, type SurveyedFrame } from './screenTree.ts';
import { surveyedElementIn, surveyFrame } from './surveyFrames.ts';

const WHOLE_WINDOW: FrameView = { covers: [], origin: { x: 0, y: 0 }, scale: 1, layer: 'page' };
let unnumberedFrames = 0;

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
  const viewport = page.viewportSize() ?? (await inputMonitor.readFacts(page.mainFrame())).viewport;
  const how = { isWhole: extent === 'page', answering: frames, ms: timeout };
  const surveyed = await surveyWithFrames(page.mainFrame(), { tree, baseUrl: page.url() }, WHOLE_WINDOW, how);
  if (!surveyed.parts) notices.add('What is hidden on this page could not be told from what is shown.');
  const entries = outline(screenTree(surveyed, viewport));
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

function iframesIn(parts: Part[]): ElementPart[] {
  return parts.flatMap((part) => ('text' in part ? [] : part.frame ? part : iframesIn(part.parts)));
}

/** Surveys a document, and then each frame that can be seen in it. */
async function surveyWithFrames(
  frame: Frame,
  { tree, baseUrl }: Pick<SurveyedFrame, 'tree' | 'baseUrl'>,
  view: FrameView,
  how: { isWhole: boolean; answering: Frame[]; ms: number },
): Promise<SurveyedFrame> {
  const nodes = nodesIn(tree);
  const anyRef = nodes.find(({ ref }) => ref)?.ref;
  // A document in which Playwright found nothing still needs a prefix that no other has.
  const framePrefix = anyRef ? framePrefixOf(anyRef) : `f0${++unnumberedFrames}`;
  const parts = await surveyFrame(frame, { view, isWhole: how.isWhole, framePrefix }, how.ms);
  const nodeOf = nodeFinder(nodes);
  const frames: SurveyedFrame['frames'] = new Map();
  const enter = async (part: ElementPart): Promise<void> => {
    const element = await surveyedElementIn(frame, part.ref!);
    const child = await element?.contentFrame();
    element?.dispose().catch(ignore);
    if (!child || !how.answering.includes(child)) return;
    const node = nodeOf(part);
    const inner = { tree: (node?.children ?? []) as AriaNode[], baseUrl: node?.baseURI ?? child.url() };
    frames.set(part, await surveyWithFrames(child, inner, part.frame!, how));
  };
  await Promise.all(iframesIn(parts ?? []).map((part) => ifAnswered(how.ms, enter(part))));
  return { tree, baseUrl, parts, nodeOf, frames };
}
