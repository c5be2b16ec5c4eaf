import { ifAnswered, ignore } from '../../../util/timeouts.ts';
import { answeringFrames, isHung } from '../session/frames.ts';
import { MASK } from '../guards/passwords.ts';
import { type OutlineEntry, outline } from './outline.ts';
import type { BrowserSession } from '../session/session.ts';
import type { Tab } from '../session/tab.ts';
import { ariaTree, withOnlyFrames, type AriaNode, framePrefixOf } from '../playwrightInternals.ts';
import { screenTree, FIELDS } from './screenTree.ts';
import type { Frame } from '@playwright/test';
import type { Observation } from '../actions.ts';
import { CONTROL_ROLES, elementsIn, type ElementPart, type FrameView, type SurveyPart } from '../page/survey/parts.ts';
import { elementInPage, inPage } from '../session/pageScript.ts';

type AriaTree = (AriaNode | string)[];

const WHOLE_WINDOW: FrameView = { covers: [], origin: { x: 0, y: 0 }, scale: 1, layer: 'page' };
/** On a page with more elements Playwright's tree takes seconds, so only our own survey is used. */
const MOST_ELEMENTS_FOR_TREE = 15_000;
let unnumberedFrames = 0;

/** The nodes of one document, without those of its frames. */
function nodesIn(tree: AriaTree): AriaNode[] {
  return tree
    .filter((node) => typeof node !== 'string')
    .flatMap((node) => [node, ...(node.role === 'iframe' ? [] : nodesIn(node.children ?? []))]);
}

/** Playwright may leave a plain element out of its tree, and never leaves out the others. */
function kindOf({ role, name }: AriaNode): 'control' | 'plain' | 'other' {
  if (CONTROL_ROLES.test(role)) return 'control';
  return /^(generic|img)$/.test(role) && !name ? 'plain' : 'other';
}

/**
 * Finds each element's node by its kind and its box, and among twins by their order. If the two sides count the twins
 * differently, it finds none, because no node is better than that of another element.
 */
function attachNodes(elements: ElementPart[], nodes: AriaNode[]): void {
  const byKey = new Map<string, AriaNode[]>();
  for (const node of nodes) {
    const { x, y, width, height } = node.box ?? {};
    const key = [kindOf(node), x, y, width, height].join();
    if (x || y || width || height) byKey.set(key, [...(byKey.get(key) ?? []), node]);
  }
  for (const part of elements) {
    const twins = byKey.get(part.spot?.twins.key ?? '');
    if (twins && twins.length === part.spot?.twins.count) part.node = twins[part.spot.index];
  }
}

/** Replaces a survey that failed. Whatever has its box in the window is taken to be on screen. */
function guessedParts(tree: AriaTree, viewport: Observation['viewport'], isInSight: boolean): SurveyPart[] {
  return tree.map((node) => {
    if (typeof node === 'string' || node.role === 'text')
      return { text: typeof node === 'string' ? node : (node.text ?? ''), isOnScreen: isInSight, layer: 'page' };
    const { x = 0, y = 0, width = 0, height = 0 } = node.box ?? {};
    const isOnScreen = x < viewport.width && y < viewport.height && x + width > 0 && y + height > 0;
    const contents = node.children ?? (FIELDS.has(node.role) ? [] : [node.text ?? '']);
    const isControl = CONTROL_ROLES.test(node.role) || node.cursor === 'pointer';
    return { node, isControl, isOnScreen, layer: 'page', parts: guessedParts(contents, viewport, isOnScreen) };
  });
}

/** Surveys a document and the frames that can be seen in it, and gives each element its node in Playwright's tree. */
async function joinTrees(
  frame: Frame,
  tree: AriaTree,
  how: { isWhole: boolean; answering: Frame[]; viewport: Observation['viewport']; ms: number },
  view = WHOLE_WINDOW,
): Promise<{ parts: SurveyPart[]; isGuessed: boolean }> {
  const nodes = nodesIn(tree);
  const anyRef = nodes.find(({ ref }) => ref)?.ref;
  // A document in which Playwright found nothing still needs a prefix that no other has.
  const framePrefix = anyRef ? framePrefixOf(anyRef) : `f0${++unnumberedFrames}`;
  const parts = await ifAnswered(how.ms, inPage(frame, 'survey', { view, isWhole: how.isWhole, framePrefix }));
  if (!parts) return { parts: guessedParts(tree, how.viewport, true), isGuessed: true };
  const elements = elementsIn(parts);
  attachNodes(elements, nodes);
  const enter = async (part: ElementPart): Promise<void> => {
    const element = await elementInPage(frame, 'elementWith', part.ref!);
    const child = await element?.contentFrame();
    element?.dispose().catch(ignore);
    if (child && how.answering.includes(child))
      part.parts = (await joinTrees(child, part.node?.children ?? [], how, part.frame)).parts;
  };
  await Promise.all(elements.filter((part) => part.frame).map((part) => ifAnswered(how.ms, enter(part))));
  return { parts, isGuessed: false };
}

/** All that a person can see or scroll to, or the screen alone with the headings above it. */
export type Extent = 'page' | 'screen';

/** What is on the page. Passwords are masked before anything is cut short. */
export async function readOutline(
  { passwords, notices, pageTimeoutMs, navigationTimeoutMs }: BrowserSession,
  tab: Tab,
  extent: Extent,
  elementCount: number,
): Promise<OutlineEntry[]> {
  const { page } = tab;
  const [url, timeout] = [page.url(), 2 * pageTimeoutMs];
  const frames = await answeringFrames(page, pageTimeoutMs / 2);
  if (page.frames().some(isHung)) notices.add('A frame in the page is not responding, and was left out.');
  const hasTimeForTree = elementCount <= MOST_ELEMENTS_FOR_TREE && tab.tooSlowAt !== url;
  const reading = (): Promise<AriaTree | undefined> => ifAnswered(timeout + pageTimeoutMs, ariaTree(page, timeout));
  const tree = hasTimeForTree ? await withOnlyFrames(frames, pageTimeoutMs, reading) : [];
  if (!tree && page.url() === url) tab.tooSlowAt = url;
  const viewport = page.viewportSize() ?? (await inPage(page.mainFrame(), 'facts')).viewport;
  const how = { isWhole: extent === 'page', answering: frames, viewport, ms: navigationTimeoutMs };
  const { parts, isGuessed } = await joinTrees(page.mainFrame(), tree ?? [], how);
  // The survey also fails on a page that has been left, which the caller then looks at again.
  if (isGuessed && page.url() === url && !tab.navigation) {
    notices.add(
      tree?.length
        ? 'What is hidden on this page could not be told from what is shown.'
        : "The page's text could not be read.",
    );
  }
  for (const { node, ref } of elementsIn(parts)) if (node?.ref && ref) tab.ownRefs.set(node.ref, ref);
  const entries = outline(screenTree(parts));
  const hasValues = entries.some(({ isField, text, options }) => isField && text && !options);
  const asked = hasValues ? await answeringFrames(page, pageTimeoutMs / 2) : [];
  const told = await Promise.all(asked.map((frame) => ifAnswered(pageTimeoutMs, inPage(frame, 'passwords'))));
  // These include passwords that were never typed, such as those that a page fills in.
  for (const { field, value } of told.flatMap((fields) => fields ?? [])) passwords.update(field, value);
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
