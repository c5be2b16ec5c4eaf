import type { ItemState, Queue } from '../protocol.ts';

const SAVE_TIMEOUT_MS = 30_000;

export class RequestError extends Error {
  /** Absent if the server did not answer. */
  readonly status?: number;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }

  /** The item was changed somewhere else after the page showed it. */
  get isStale(): boolean {
    return this.status === 412;
  }

  get canBeRetried(): boolean {
    return this.status === undefined || this.status >= 500;
  }
}

async function call<T>(url: string, init?: RequestInit): Promise<T> {
  const response = await fetch(url, init).catch(() => {
    throw new RequestError(
      `The server does not answer. If it has stopped, start it again with --port ${location.port}.`,
    );
  });
  if (!response.ok) throw new RequestError(await response.text(), response.status);
  return (await response.json()) as T;
}

export function fetchQueue<Form>(): Promise<Queue<Form>> {
  return call('/queue');
}

export function fetchItem<Item, Form>(session: string, key: string): Promise<Item & ItemState<Form>> {
  return call(`/items/${key}?session=${session}`);
}

/** Saves or undoes a decision on the `version` of the item that the person saw. */
export function sendChange<Form>(
  route: 'decisions' | 'undo',
  { session, key, version }: { session: string; key: string; version?: string },
  body: unknown,
): Promise<ItemState<Form>> {
  const init = { method: 'PUT', body: JSON.stringify(body), signal: AbortSignal.timeout(SAVE_TIMEOUT_MS) };
  return call(`/${route}/${key}?session=${session}&version=${version}`, init);
}
