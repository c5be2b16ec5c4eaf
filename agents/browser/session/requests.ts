import type { Frame, Request, Response } from '@playwright/test';
import { tryOrUndefined } from '../../../util/tryOrUndefined.ts';

const VISIBLE_TYPES = new Set(['document', 'fetch', 'xhr', 'script', 'stylesheet', 'image']);
const PROMPT_ANSWER_MS = 2000;
/** A frame that loads one address more often than this in one step is taken for a rotating advert. */
const MOST_FRAME_LOADS = 3;

/** Undefined for a new tab's first request, which is made before the tab has a frame. */
export const frameOf = (request: Request): Frame | undefined => tryOrUndefined(() => request.frame());

export const isTabsPage = (request: Request): boolean =>
  request.isNavigationRequest() && !frameOf(request)?.parentFrame();

export const isRedirect = (response: Response): boolean =>
  response.status() >= 300 && response.status() < 400 && Boolean(response.headers().location);

const endpointOf = (request: Request): string => request.url().replace(/[?#].*/s, '');

/** A tab's open requests whose answers may change what is on screen. */
export class Traffic {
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
