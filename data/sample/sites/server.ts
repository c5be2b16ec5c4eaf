import { once } from 'node:events';
import http from 'node:http';
import { z } from 'zod';
import type { Catalogue } from '../catalogue.ts';
import { type Reply, route } from './routes.ts';

const CART_COOKIE = 'cart';
const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
};

function send(response: http.ServerResponse, reply: Reply): void {
  if ('redirect' in reply) {
    const cookie = reply.cart && `${CART_COOKIE}=${reply.cart.items.join('.')}; Path=/${reply.cart.mount}/; HttpOnly`;
    response.writeHead(303, { location: reply.redirect, ...(cookie && { 'set-cookie': cookie }) }).end();
  } else if ('json' in reply) {
    response.writeHead(200, { ...HEADERS, 'content-type': 'application/json' }).end(JSON.stringify(reply.json));
  } else {
    response.writeHead(reply.status ?? 200, { ...HEADERS, 'content-type': 'text/html; charset=utf-8' });
    response.end(reply.page.toString());
  }
}

/**
 * Serves each catalogue under its mount, on a free loopback port; of two with one mount, the later wins.
 * A cart lives in its browser's cookie, so the server has no state and tasks that run side by side share nothing.
 */
export async function serveSites(catalogues: Catalogue[]): Promise<{ origin: string; close(): void }> {
  const mounted = new Map(catalogues.map((catalogue) => [catalogue.mount, catalogue]));
  const server = http.createServer((request, response) => {
    const url = URL.parse(`http://127.0.0.1${request.url}`);
    if (!url) return void response.writeHead(400).end();
    const cookie = new RegExp(`(?:^|; )${CART_COOKIE}=([a-z0-9.-]*)`).exec(request.headers.cookie ?? '');
    const cart = cookie?.[1]?.split('.').filter(Boolean) ?? [];
    send(response, route(mounted, { url, isPost: request.method === 'POST', cart }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = z.object({ port: z.number() }).parse(server.address());
  return { origin: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() };
}
