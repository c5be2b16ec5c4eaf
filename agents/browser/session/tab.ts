import type { CDPSession, Page, Request } from '@playwright/test';
import { ignore, ifAnswered } from '../../../util/timeouts.ts';
import type { OutlineEntry } from '../observe/outline.ts';
import { isRedirect, Traffic } from './requests.ts';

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
    if (response && isRedirect(response)) return;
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
