import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import net, { type AddressInfo } from 'node:net';
import path from 'node:path';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { onTestFinished } from 'vitest';
import { scratch } from './commands.ts';

export const PROXY_PASSWORD = 'p@ss/marker#77';

/** A loopback server's address under a name that only the proxy knows. */
export const behindProxy = (url: string, scheme = 'https') => url.replace('http://127.0.0.1', `${scheme}://far.test`);

/** A proxy with a login. It takes `far.test:PORT` to that port on loopback, and serves that name's TLS itself. */
export async function startProxy() {
  const dir = scratch();
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -days 2';
  const name = ['-subj', '/CN=far.test', '-addext', 'subjectAltName=DNS:far.test'];
  execFileSync('openssl', [...request.split(' '), ...name], { cwd: dir, stdio: 'ignore' });
  const [key, cert] = ['key', 'cert'].map((file) => readFileSync(path.join(dir, file)));
  const state = { hits: [] as string[], refuses: undefined as number | undefined };
  const login = `Basic ${Buffer.from(`me:${PROXY_PASSWORD}`).toString('base64')}`;

  function refusalOf({ method, url, headers }: http.IncomingMessage, { hostname }: URL) {
    state.hits.push(`${method} ${url}`);
    return headers['proxy-authorization'] === login ? (hostname === 'far.test' ? state.refuses : 403) : 407;
  }

  const server = http.createServer((incoming, response) => {
    const url = new URL(incoming.url!);
    const status = refusalOf(incoming, url);
    if (status) return void response.writeHead(status, { 'content-type': 'text/html' }).end('<h1>Denied</h1>');
    const { method, headers } = incoming;
    const onward = http.request(`http://127.0.0.1:${url.port}${url.pathname}${url.search}`, { method, headers });
    onward.on('response', (reply) => reply.pipe(response.writeHead(reply.statusCode!, reply.headers)));
    incoming.pipe(onward.on('error', () => response.destroy()));
  });
  server.on('connect', (incoming, socket: Duplex) => {
    const url = new URL(`http://${incoming.url}`);
    const status = refusalOf(incoming, url);
    socket.on('error', () => {});
    if (status) return void socket.end(`HTTP/1.1 ${status} Refused\r\ncontent-length: 0\r\n\r\n`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const near = new TLSSocket(socket, { isServer: true, key, cert });
    const far = net.connect(Number(url.port), '127.0.0.1');
    near.on('error', () => far.destroy()).pipe(far.on('error', () => near.destroy()));
    far.pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(state, {
    host,
    url: `http://me:${encodeURIComponent(PROXY_PASSWORD)}@${host}`,
    /** Makes Node and Python accept the certificate. */
    trust: { NODE_EXTRA_CA_CERTS: path.join(dir, 'cert'), SSL_CERT_FILE: path.join(dir, 'cert') },
  });
}
