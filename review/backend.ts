import type { ReviewDecision, Queue } from './protocol.ts';

/** Things for one person to decide on, one after another. Requests name them by key, never by path. */
export interface ReviewBackend {
  /** The script in `page/` that shows them. */
  page: 'label' | 'verify';
  queue(): Queue<unknown>;
  item(key: string): object;
  /** The path of an item's screenshot or video. */
  media(key: string, name: string): string | undefined;
  /** Checks and stores a decision. */
  save(key: string, decision: unknown): Promise<void>;
  /** Takes the latest decision back, to what the page had `before` it, and gives the one that now stands. */
  undo(key: string, before: unknown): Promise<ReviewDecision<unknown> | null>;
}

/** A request that is turned down, with a reason that is safe to show on the page. */
export class HttpError extends Error {
  override name = 'HttpError';
  readonly status: number;

  constructor(status: number, reason: string) {
    super(reason);
    this.status = status;
  }
}

export function orNotFound<T>(item: T | undefined): T {
  if (item === undefined) throw new HttpError(404, 'There is no such item. Reload the page.');
  return item;
}
