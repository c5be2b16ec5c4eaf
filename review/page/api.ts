import type { ReviewDecision, Queue } from '../protocol.ts';

const SAVE_TIMEOUT_MS = 30_000;

async function call<T>(url: string, init?: RequestInit): Promise<T> {
  const response = await fetch(url, init).catch(() => {
    throw new Error(`The server does not answer. If it has stopped, start it again with --port ${location.port}.`);
  });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as T;
}

export function fetchQueue<Form>(): Promise<Queue<Form>> {
  return call('/queue');
}

export function fetchItem<Item>(key: string): Promise<Item> {
  return call(`/items/${key}`);
}

function put<T>(url: string, body: unknown): Promise<T> {
  return call(url, { method: 'PUT', body: JSON.stringify(body), signal: AbortSignal.timeout(SAVE_TIMEOUT_MS) });
}

export function saveDecision<Form>(key: string, decision: ReviewDecision<Form>): Promise<unknown> {
  return put(`/decisions/${key}`, decision);
}

export function undoDecision<Form>(
  key: string,
  before: ReviewDecision<Form> | null,
): Promise<ReviewDecision<Form> | null> {
  return put(`/undo/${key}`, before);
}
