import type { CDPSession, Page, Request } from '@playwright/test';
import { ignore } from './deadline.ts';

const SHAPING_TYPES = new Set(['document', 'fetch', 'xhr', 'script', 'stylesheet', 'image']);

/** One page, and what is under way in it. */
export class Tab {
  readonly page: Page;
  hasCrashed = false;
  /** The HTTP status of the page on show. */
  status: number | undefined;
  /** The request for the next page, until it is answered. */
  navigation: Request | undefined;
  /** Open requests whose answers may change what is on screen. */
  readonly requests = new Set<Request>();
  /** Endpoints that have kept a request open for longer than we wait, as long polls and streams do. */
  readonly #slowEndpoints = new Set<string>();
  readonly #session: Promise<CDPSession>;

  constructor(page: Page) {
    this.page = page;
    // Attached now, because a page that hangs accepts no new session.
    this.#session = page.context().newCDPSession(page);
    this.#session.catch(ignore);
    page.on('crash', () => (this.hasCrashed = true));
    page.on('request', (request) => this.#started(request));
    page.on('requestfinished', (request) => this.#ended(request));
    page.on('requestfailed', (request) => this.#ended(request));
    page.on('framedetached', (frame) => {
      for (const request of this.requests) if (request.frame() === frame) this.requests.delete(request);
    });
    page.on('framenavigated', (frame) => {
      const response = this.navigation?.existingResponse();
      if (frame === page.mainFrame() && response) this.#arrived(response.request());
    });
  }

  get isGone(): boolean {
    return this.hasCrashed || this.page.isClosed();
  }

  readonly send: CDPSession['send'] = async (method, params) => (await this.#session).send(method, params);

  /** Stops waiting for the open requests, now and when their endpoints are called again. */
  giveUpOnRequests(): void {
    for (const request of this.requests) this.#slowEndpoints.add(endpointOf(request));
    this.requests.clear();
  }

  #started(request: Request): void {
    if (request.isNavigationRequest() && request.frame() === this.page.mainFrame()) this.navigation = request;
    else if (SHAPING_TYPES.has(request.resourceType()) && !this.#slowEndpoints.has(endpointOf(request))) {
      this.requests.add(request);
    }
  }

  #ended(request: Request): void {
    this.requests.delete(request);
    const { responseEnd } = request.timing();
    if (responseEnd >= 0 && responseEnd < 2000) this.#slowEndpoints.delete(endpointOf(request));
    if (request !== this.navigation) return;
    const response = request.existingResponse();
    if (response?.headers().location && response.status() >= 300 && response.status() < 400) return;
    // An aborted request, such as a download or a refused address, leaves the old page on show.
    if (request.failure()?.errorText === 'net::ERR_ABORTED') this.navigation = undefined;
    else this.#arrived(request);
  }

  #arrived(request: Request): void {
    this.status = request.existingResponse()?.status();
    this.navigation = undefined;
    this.requests.clear();
  }
}

function endpointOf(request: Request): string {
  return request.url().replace(/[?#].*/s, '');
}
