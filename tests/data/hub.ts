import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

export interface Transfer {
  name: string;
  from: number;
  body: Buffer;
  response: ServerResponse;
}

async function listen(handle: (request: IncomingMessage, response: ServerResponse) => unknown): Promise<string> {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function entryFor(path: string, content: Buffer) {
  const oid = createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
  const lfs = { oid: createHash('sha256').update(content).digest('hex'), size: content.length };
  return { type: 'file', path, size: content.length, oid, ...(!path.endsWith('.json') && { lfs }) };
}

/** A hub with one dataset: it lists a file a page, and redirects to storage that honours ranges and takes no token. */
export async function startHub(files: Record<string, Buffer>, { token = '', repo = 'Shoubin/Ego2Web' } = {}) {
  const transfers: { name: string; from: number }[] = [];
  const hub = {
    transfers,
    env: { HF_ENDPOINT: '' },
    /** The address that the hub gives out for one of its own. */
    published: (url: string) => url,
    /** Gives a `RateLimit` header to refuse a request with. */
    limit: (_url: URL): string | undefined => undefined,
    send: ({ body, response }: Transfer): unknown => response.end(body),
  };
  const storage = await listen((request, response) => {
    if (request.headers.authorization) return response.writeHead(400).end();
    const name = decodeURIComponent(request.url!.slice(1));
    const from = Number(/^bytes=(\d+)-$/.exec(request.headers.range ?? '')?.[1] ?? 0);
    transfers.push({ name, from });
    response.statusCode = from > 0 ? 206 : 200;
    return hub.send({ name, from, body: files[name]!.subarray(from), response });
  });
  hub.env.HF_ENDPOINT = await listen((request, response) => {
    const url = new URL(request.url!, hub.env.HF_ENDPOINT);
    const { authorization } = request.headers;
    if (token && authorization !== `Bearer ${token}`) return response.writeHead(401).end(`Bad ${authorization}`);
    const ratelimit = hub.limit(url);
    if (ratelimit) return response.writeHead(429, { ratelimit }).end();
    const [, name] = url.pathname.split(`/datasets/${repo}/resolve/main/`);
    if (name) return response.writeHead(302, { location: hub.published(`${storage}/${name}`) }).end();
    if (url.pathname !== `/api/datasets/${repo}/tree/main`) return response.writeHead(404).end();
    const page = Number(url.searchParams.get('cursor'));
    const [entry, next] = Object.entries(files).slice(page);
    url.searchParams.set('cursor', String(page + 1));
    if (next) response.setHeader('link', `<${hub.published(url.href)}>; rel="next"`);
    return response.end(JSON.stringify([entryFor(...entry!)]));
  });
  return hub;
}
