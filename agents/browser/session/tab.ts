import type { CDPSession, Frame, Page, Request } from '@playwright/test';
import { ignore, ifAnswered } from '../../../util/timeouts.ts';
import type { OutlineEntry } from '../observe/outline.ts';

const VISIBLE_TYPES = new Set(['document', 'fetch', 'xhr', 'script', 'stylesheet', 'image']);
const PROMPT_ANSWER_MS = 2000;
/** A frame that loads one address more often than this in one step is taken for a rotating advert. */
const MOST_FRAME_LOADS = 3;

/** A tab's open requests whose answers may change what is on screen. */
class Traffic {
  /** How many such requests there have been. */
  count = 0;
  readonly #open = new Set<Request>();
  /** These endpoints kept a request open for longer than we wait, as long polls and streams do. */
  readonly #slow = new Set<string>();
  readonly #rotating = new Set<string>();
  readonly #frameLoads = new Map<string, number>();

  started(request: Request): void {
    const endpoint = endpointOf(request);
    if (!VISIBLE_TYPES.has(request.resourceType()) || this.#slow.has(endpoint) || this.#rotating.has(endpoint)) return;
    if (request.isNavigationRequest()) {
      const loads = (this.#frameLoads.get(endpoint) ?? 0) + 1;
      this.#frameLoads.set(endpoint, loads);
      if (loads > MOST_FRAME_LOADS) this.#rotating.add(endpoint);
    }
    this.#open.add(request);
    this.count++;
  }

  ended(request: Request): void {
    this.#open.delete(request);
    const { responseEnd } = request.timing();
    if (responseEnd >= 0 && responseEnd < PROMPT_ANSWER_MS) this.#slow.delete(endpointOf(request));
  }

  /** Whether anything is on its way; if `frames` are given, whether any of them waits for more than pictures. */
  isLoading(frames?: Frame[]): boolean {
    return [...this.#open].some((request) => {
      const frame = request.frame();
      return frames ? frames.includes(frame) && request.resourceType() !== 'image' : !frame.isDetached();
    });
  }

  /** Stops waiting for the open requests, now and when their endpoints are called again. */
  giveUp(): void {
    for (const request of this.#open) this.#slow.add(endpointOf(request));
    this.reset();
  }

  reset(): void {
    this.#open.clear();
    this.#frameLoads.clear();
  }
}

function endpointOf(request: Request): string {
  return request.url().replace(/[?#].*/s, '');
}

/** One page, with its navigation and requests in progress. */
export class Tab {
  readonly page: Page;
  readonly traffic = new Traffic();
  hasCrashed = false;
  /** The request for the next page, until that page is on show. */
  navigation: Request | undefined;
  /** The whole page as it was last read, which names the references that are not on screen. */
  lastRead: OutlineEntry[] = [];
  /** Our own reference for each of Playwright's, since only ours can tell what the element was when it was shown. */
  readonly ownRefs = new Map<string, string>();
  /** The address of a page for which Playwright's tree took too long. */
  tooSlowAt: string | undefined;
  #shown: Request | undefined;
  readonly #cdp: Promise<CDPSession>;

  constructor(page: Page) {
    this.page = page;
    // Attached now, because a page that hangs accepts no new session.
    this.#cdp = page.context().newCDPSession(page);
    this.#cdp.catch(ignore);
    page.on('crash', () => (this.hasCrashed = true));
    page.on('request', (request) => this.#began(request));
    page.on('requestfinished', (request) => this.#ended(request));
    page.on('requestfailed', (request) => this.#ended(request));
    page.on('framenavigated', (frame) => {
      if (frame !== page.mainFrame()) return;
      if (this.navigation?.existingResponse()) this.#arrived();
      else if (page.url() === 'about:blank') this.#shown = undefined;
    });
  }

  get isGone(): boolean {
    return this.hasCrashed || this.page.isClosed();
  }

  /** The HTTP status of the page on show. */
  get status(): number | undefined {
    return this.#shown?.existingResponse()?.status();
  }

  /** Why the page on show could not be loaded, such as `net::ERR_NAME_NOT_RESOLVED`. */
  get failure(): { url: string; reason: string } | undefined {
    const reason = this.#shown?.failure()?.errorText;
    return this.#shown && reason && this.page.url().startsWith('chrome-error:')
      ? { url: this.#shown.url(), reason }
      : undefined;
  }

  readonly send: CDPSession['send'] = async (method, params) => (await this.#cdp).send(method, params);

  #began(request: Request): void {
    if (request.isNavigationRequest() && request.frame() === this.page.mainFrame()) this.navigation = request;
    else this.traffic.started(request);
  }

  /** A new tab's first request is made before the tab is announced. */
  openedWith(request: Request | undefined): void {
    this.#shown ??= request;
  }

  #ended(request: Request): void {
    this.traffic.ended(request);
    if (request !== this.navigation) return;
    const response = request.existingResponse();
    if (response?.headers().location && response.status() >= 300 && response.status() < 400) return;
    // An aborted request, such as a download or a refused address, leaves the old page on show.
    if (request.failure()?.errorText === 'net::ERR_ABORTED') this.navigation = undefined;
    else this.#arrived();
  }

  #arrived(): void {
    this.#shown = this.navigation;
    this.navigation = undefined;
    this.traffic.reset();
  }
}

const CLOSE_MS = 3000;

/** Chromium sometimes never closes a tab that is in the middle of a navigation. Such a tab ends with its context. */
export async function closeTab(page: Page): Promise<void> {
  await ifAnswered(CLOSE_MS, page.close());
}
