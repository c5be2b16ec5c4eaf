import type { BrowserContext, Request } from '@playwright/test';
import { awakeNow } from '../../../util/awakeClock.ts';

/** One try at loading a tab's page, with its redirects, or a page's request for data that failed. */
export interface Visit {
  asked: URL;
  /** Where the redirects ended. */
  reached: URL;
  /** Absent if the server answered, even with a 404. */
  failure?: string;
  kind: 'page' | 'form' | 'data';
  /** A link or a redirect led here, so the agent did not invent the address. */
  wasLed: boolean;
}

/** The browser, a guard or the agent ended these, so they say nothing of the server. */
const NOT_THE_SERVER = /ERR_(ABORTED|BLOCKED_BY|UNSAFE_|CACHE_MISS|INVALID_URL|UNKNOWN_URL_SCHEME|FAILED)/;

export const failureOfStatus = (status: number): string | undefined =>
  status >= 500 || status === 407 ? `HTTP ${status}` : undefined;

function isTabsPage(request: Request): boolean {
  try {
    return request.isNavigationRequest() && !request.frame().parentFrame();
  } catch {
    // A new tab asks for its first page before it has a frame.
    return true;
  }
}

/** What became of each page that the tabs asked for, whoever drove them. Frames, pictures and scripts are left out. */
export class Visits {
  readonly #ended: Visit[] = [];
  readonly #waitingSince = new Map<Request, number>();
  readonly #patienceMs: number;

  /** A request that is given up after `patienceMs` or more was left unanswered. */
  constructor(context: BrowserContext, patienceMs: number) {
    this.#patienceMs = patienceMs;
    context.on('request', (request) => {
      if (!/^https?:/.test(request.url())) return;
      if (isTabsPage(request) || ['fetch', 'xhr'].includes(request.resourceType()))
        this.#waitingSince.set(request, awakeNow());
    });
    context.on('response', (response) => {
      const isRedirect = response.status() >= 300 && response.status() < 400 && 'location' in response.headers();
      if (isRedirect) this.#waitingSince.delete(response.request());
      else this.#end(response.request(), failureOfStatus(response.status()));
    });
    context.on('requestfailed', (request) => {
      const reason = request.failure()?.errorText ?? '';
      if (NOT_THE_SERVER.test(reason)) this.#giveUp(request);
      else this.#end(request, reason);
    });
  }

  /** Every visit so far, oldest first. */
  close(): Visit[] {
    for (const request of this.#waitingSince.keys()) this.#giveUp(request);
    return [...this.#ended];
  }

  #giveUp(request: Request): void {
    const waited = awakeNow() - (this.#waitingSince.get(request) ?? Infinity);
    // A request for data may be meant to stay open.
    if (waited >= this.#patienceMs && request.isNavigationRequest()) this.#end(request, 'no answer');
    this.#waitingSince.delete(request);
  }

  #end(request: Request, failure: string | undefined): void {
    if (!this.#waitingSince.delete(request)) return;
    const isData = !request.isNavigationRequest();
    if (isData && !failure) return;
    let first = request;
    while (first.redirectedFrom()) first = first.redirectedFrom()!;
    this.#ended.push({
      asked: new URL(first.url()),
      reached: new URL(request.url()),
      failure,
      kind: isData ? 'data' : first.method() === 'GET' ? 'page' : 'form',
      wasLed: first !== request || 'referer' in request.headers(),
    });
  }
}
