const SAVE_TIMEOUT_MS = 30_000;

/** A request that failed. It has no `status` if the server did not answer. */
export type RequestError = Error & { status?: number };

/** Gets JSON from the server, or with a `change` puts it there first. */
export async function request<T>(url: string, change?: object | null): Promise<T> {
  const put = { method: 'PUT', body: JSON.stringify(change), signal: AbortSignal.timeout(SAVE_TIMEOUT_MS) };
  const send = (): Promise<Response> => fetch(url, change === undefined ? {} : put);
  // Only the reply may have been lost, and the server stores a change once however often it comes.
  const response = await send()
    .catch(send)
    .catch(() => {
      throw new Error(`The server does not answer. If it has stopped, start it again with --port ${location.port}.`);
    });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return (await response.json()) as T;
}
