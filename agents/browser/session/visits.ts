import type { BrowserContext, Request } from '@playwright/test';
import { awakeNow } from '../../../util/awakeClock.ts';
import { isRedirect, isTabsPage } from './requests.ts';

/** One try at loading a tab's page, with its redirects, or a page's request for data that failed. */
export interface Visit {
  asked: URL;
  /** Where the redirects ended. */
  reached: URL;
  /** Absent if the server answered, even with a 404. */
  failure?: string;
  kind: 'page' | 'form' | 'data';
  /** It left the browser, and was not answered or ended by a route that the agent or the spec had set. */
  wasSent: boolean;
}

/** The browser, a guard or the agent ended these, so they say nothing of the server. */
const NOT_THE_SERVER = /ERR_(ABORTED|BLOCKED_BY|UNSAFE_|CACHE_MISS|INVALID_URL|UNKNOWN_URL_SCHEME|FAILED)/;

/** How long a server gets before its silence counts against it. */
export const ANSWER_MS = 15_000;
export const NO_ANSWER = 'no answer';
const NOT_WAITED_FOR = 'not waited for';

/** The agent itself ended these requests, so they call for a probe but do not show an outage. */
export const GIVEN_UP = new RegExp(`${NOT_WAITED_FOR}|ERR_INTERNET_DISCONNECTED`);

export const failureOfStatus = (status: number): string | undefined =>
  status >= 500 || status === 407 ? `HTTP ${status}` : undefined;

/** What became of each page that the tabs asked for, whoever drove them. Frames, pictures and scripts are left out. */
export class Visits {
  readonly #ended: Visit[] = [];
  readonly #waitingSince = new Map<Request, number>();
  /** The address of each request that has left the browser and has not yet ended. */
  readonly #sent: string[] = [];
  readonly #patienceMs: number;

  /** A request that is given up sooner than `patienceMs` says nothing of its server. */
  constructor(context: BrowserContext, patienceMs: number) {
    this.#patienceMs = patienceMs;
    context.on('request', (request) => {
      if (!/^https?:/.test(request.url())) return;
      if (isTabsPage(request) || ['fetch', 'xhr'].includes(request.resourceType()))
        this.#waitingSince.set(request, awakeNow());
    });
    context.on('response', (response) => {
      if (isRedirect(response)) this.#waitingSince.delete(response.request());
      else this.#end(response.request(), failureOfStatus(response.status()));
      this.#forget(response.url());
    });
    context.on('requestfailed', (request) => {
      const reason = request.failure()?.errorText ?? '';
      if (NOT_THE_SERVER.test(reason)) this.#giveUp(request);
      else this.#end(request, reason);
      if (!request.existingResponse()) this.#forget(request.url());
    });
  }

  /** The guard calls this for each request that it lets out. */
  sent(url: string): void {
    this.#sent.push(url);
  }

  /** A CAPTCHA or a refusal is an answer, also when it comes with status 503. */
  sawWall(url: string): void {
    for (const visit of this.#ended) if (visit.reached.origin === URL.parse(url)?.origin) visit.failure = undefined;
  }

  /** Every visit so far, oldest first. */
  close(): Visit[] {
    for (const request of this.#waitingSince.keys()) this.#giveUp(request);
    return [...this.#ended];
  }

  #forget(url: string): void {
    if (this.#sent.includes(url)) this.#sent.splice(this.#sent.indexOf(url), 1);
  }

  #giveUp(request: Request): void {
    const waited = awakeNow() - (this.#waitingSince.get(request) ?? Infinity);
    // A request for data may be meant to stay open.
    if (waited >= this.#patienceMs && request.isNavigationRequest()) {
      this.#end(request, waited >= ANSWER_MS ? NO_ANSWER : NOT_WAITED_FOR);
    }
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
      wasSent: this.#sent.includes(request.url()),
    });
  }
}
