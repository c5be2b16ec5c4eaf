// Everything that the agents' browser relies on and Playwright does not document.
// Each export has a test in tests/browser/playwrightInternals.test.ts that fails when Playwright changes it.
import { stripVTControlCharacters } from 'node:util';
import type { ElementHandle, Frame, Locator, Page } from '@playwright/test';
import { messageOf } from '../../util/errors.ts';
import { ifAnswered, ignore } from '../../util/timeouts.ts';

export const ARIA_STATES = ['checked', 'disabled', 'expanded', 'pressed', 'selected', 'invalid', 'active'] as const;

/** Playwright describes these fields in prose, but its types promise none of them. */
export interface AriaNode extends Partial<Record<(typeof ARIA_STATES)[number], boolean | string>> {
  role: string;
  name?: string;
  /** For a field, this is its value. */
  text?: string;
  ref?: string;
  url?: string;
  baseURI?: string;
  placeholder?: string;
  cursor?: string;
  /** Inside an iframe, this is in the iframe's own coordinates. */
  box?: Record<'x' | 'y' | 'width' | 'height', number>;
  children?: (AriaNode | string)[];
}

/** The tree of a page and its frames, with each link's address in full. */
export async function ariaTree(page: Page, timeout: number): Promise<AriaNode[]> {
  const tree = (await page.ariaSnapshotJSON({ mode: 'ai', boxes: true, timeout })) as AriaNode[];
  const resolve = (node: AriaNode | string, base: string): void => {
    if (typeof node === 'string') return;
    if (node.url !== undefined) node.url = URL.parse(node.url, base)?.href;
    for (const child of node.children ?? []) resolve(child, node.baseURI ?? base);
  };
  for (const node of tree) resolve(node, page.url());
  return tree;
}

/** The options of a closed native select have no place on the page, and so no reference. */
export function isClosedOption(child: AriaNode | string): child is AriaNode {
  return typeof child !== 'string' && child.role === 'option' && !child.ref;
}

/** Whether text has the form of an element reference. Playwright gives only examples of that form. */
export function isRef(text: string): boolean {
  return /^(f\d+)?e\d+$/.test(text);
}

/** The start of a reference that tells its document from all others. That of the first document is empty. */
export function framePrefixOf(ref: string): string {
  return ref.replace(/e\d+$/, '');
}

/** A lazy or stalled frame has an empty address, and a call into it waits until it has a document. */
export function hasDocument(frame: Frame): boolean {
  return frame.url() !== '';
}

/**
 * Playwright's snapshot waits out its whole timeout for any frame that does not answer, but it enters only visible
 * frames. An animation hides the others for the moment, without a change to the page's DOM.
 */
export async function withOnlyFrames<T>(frames: Frame[], ms: number, takeSnapshot: () => Promise<T>): Promise<T> {
  const others = frames.flatMap((frame) => frame.childFrames()).filter((frame) => !frames.includes(frame));
  const hide = async (frame: Frame): Promise<() => Promise<void>> => {
    const element = await frame.frameElement();
    const animation = await element.evaluateHandle(
      (owner, duration) => (owner as Element).animate({ visibility: ['hidden', 'hidden'] }, duration),
      10 * ms,
    );
    return () => animation.evaluate((running) => running.cancel());
  };
  const hidden = await Promise.all(others.map((frame) => ifAnswered(ms, hide(frame))));
  try {
    return await takeSnapshot();
  } finally {
    for (const show of hidden) show?.().catch(ignore);
  }
}

/** The first line of an error, without the name of the Playwright method that threw it. */
export function bareMessage(error: unknown): string {
  const [firstLine = ''] = stripVTControlCharacters(messageOf(error)).split('\n');
  return firstLine.replace(/^\w+\.\w+: (Error: )?/, '');
}

/** Whether an action failed because another element lay over its target, as the call log in its error says. */
export const wasCovered = (error: unknown): boolean => messageOf(error).includes('intercepts pointer events');

/** Whether `page.goto` threw although the site answered: with a download, an empty error or a request for a login. */
export function siteAnswered(error: unknown): boolean {
  return /Download is starting|ERR_HTTP_RESPONSE_CODE_FAILURE|ERR_INVALID_AUTH_CREDENTIALS/.test(String(error));
}

/** Whether Chromium's error page follows this failure of `page.goto`. */
export function leadsToErrorPage(error: unknown): boolean {
  return /net::ERR_(?!ABORTED)/.test(String(error));
}

// Playwright exports none of its classes, so its objects are told apart by their methods.
const DRIVING_METHODS = ['locator', 'newPage', 'newContext', 'asElement', 'insertText', 'wheel', 'tap', 'detach'];

/** Whether a value is a Playwright object that can act on a page, or that leads to one that can. */
export function canDrive(value: unknown): value is object {
  return (
    typeof value === 'object' &&
    value !== null &&
    DRIVING_METHODS.some((name) => typeof Reflect.get(value, name) === 'function')
  );
}

export const isPage = (target: object): target is Page => 'bringToFront' in target;
export const isPageOrFrame = (target: object): target is Page | Frame => 'goto' in target;
export const isLocator = (target: object): target is Locator => 'elementHandle' in target;
export const isHandle = (target: object): target is ElementHandle<Element> => 'asElement' in target;
/** Whether the target is a mouse, a keyboard or a touchscreen. */
export const isInputDevice = (target: object): boolean => !('evaluate' in target);

/** Playwright's own code, such as `expect`, reads these members of its objects, so a proxy must leave them alone. */
export function isPrivateMember(key: string): boolean {
  return key === 'constructor' || key.startsWith('_');
}
