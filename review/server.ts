import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import send from 'send';
import { z } from 'zod';
import { codeOf, InputError, messageOf } from '../util/errors.ts';
import { packagePath } from '../util/paths.ts';
import { HttpError, type ReviewBackend } from './backend.ts';
import type { ItemState } from './protocol.ts';

const MAX_DECISION_BYTES = 1_000_000;

/** Only these are served, because an HTML file from a run folder would run with our origin. */
const EXTENSIONS = ['.css', '.js', '.jpg', '.png', '.mp4'];

const HEADERS = new Map([
  ['Cache-Control', 'no-store'],
  ['Content-Security-Policy', "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"],
  ['Cross-Origin-Resource-Policy', 'same-origin'],
  ['X-Content-Type-Options', 'nosniff'],
]);

const scriptOf = (page: ReviewBackend['page']): string => `/scripts/review/page/${page}.js`;

function shell(page: ReviewBackend['page']): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>ego2web ${page}</title>
<link rel="stylesheet" href="/style.css">
<script type="module" src="${scriptOf(page)}"></script>
<body></body>
</html>`;
}

/** Checking Host stops a website that points its own name at this machine. Any port will do, so that an SSH tunnel works. */
function requireOwnPage({ headers: { host = '', origin }, method }: IncomingMessage): void {
  const isLoopback = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(host);
  const isOwnOrigin = origin === undefined ? method === 'GET' : origin === `http://${host}`;
  if (!isLoopback || !isOwnOrigin) throw new HttpError(403, 'This server answers only its own page on this machine.');
}

async function readDecision(request: IncomingMessage): Promise<unknown> {
  const length = Number(request.headers['content-length'] ?? Infinity);
  if (length > MAX_DECISION_BYTES) throw new HttpError(413, 'That is over 1 MB of text. Shorten it.');
  return json(request).catch(() => Promise.reject(new HttpError(400, 'A decision must be JSON.')));
}

function sendText(response: ServerResponse, type: string, body: string, status = 200): void {
  response.writeHead(status, { 'Content-Type': `${type}; charset=utf-8` }).end(body);
}

/** Sends no date or ETag, because they could tell one agent's files from another's. */
function sendFile(request: IncomingMessage, response: ServerResponse, file = ''): void {
  if (!EXTENSIONS.includes(path.extname(file).toLowerCase())) throw new HttpError(404, 'There is no such file.');
  send(request, encodeURI(file), { dotfiles: 'allow', etag: false, lastModified: false }).pipe(response);
}

/** Each tab's latest change: the version that it was made on, what it was, and the reply to it. */
const latestChanges = new Map<string, { made: string; change: string; reply: Promise<ItemState<unknown>> }>();

/** A tab that never got a reply still names the old version. The same change gets the same reply, and a new one builds on it. */
async function changeOnce(
  tab: string | undefined,
  [item, version, change]: [string, string | undefined, unknown],
  store: (version?: string) => Promise<ItemState<unknown>>,
): Promise<ItemState<unknown>> {
  if (tab === undefined) return store(version);
  const [made, latest] = [`${item} ${version}`, latestChanges.get(tab)];
  const landed = latest?.made === made ? await latest.reply.catch(() => undefined) : undefined;
  if (landed && latest?.change === JSON.stringify(change)) return landed;
  const reply = store(landed?.version ?? version);
  latestChanges.set(tab, { made, change: JSON.stringify(change), reply });
  return reply;
}

/** A save or undo that names no version gets the reply that version 0.1.0 gave. */
async function route(backend: ReviewBackend, request: IncomingMessage, response: ServerResponse): Promise<void> {
  requireOwnPage(request);
  const [url = '', queryText] = (request.url ?? '').split('?');
  const { session, version, tab } = Object.fromEntries(new URLSearchParams(queryText));
  if (session !== undefined && session !== backend.session) {
    throw new HttpError(409, 'The server was restarted for another person or another folder. Reload the page.');
  }
  const [, section, key = '', name = ''] = url.split('/');
  const sendJson = (value: object | null): void => sendText(response, 'application/json', JSON.stringify(value));
  if (request.method === 'GET' && url === scriptOf(backend.page)) {
    return sendFile(request, response, packagePath(`dist/review/page/${backend.page}.js`));
  }
  switch (`${request.method} /${section}`) {
    case 'GET /':
      return sendText(response, 'text/html', shell(backend.page));
    case 'GET /style.css':
      return sendFile(request, response, packagePath('review', 'style.css'));
    case 'GET /queue':
      return sendJson(backend.queue());
    case 'GET /items':
      return sendJson(backend.item(key));
    case 'GET /media':
      return sendFile(request, response, backend.media(key, name));
    case 'PUT /decisions':
    case 'PUT /undo': {
      const [method, body] = [section === 'undo' ? 'undo' : 'save', await readDecision(request)] as const;
      const state = await changeOnce(tab, [key, version, [method, body]], (on) => backend[method](key, body, on));
      return sendJson(version !== undefined ? state : method === 'undo' ? state.decision : { saved: true });
    }
    default:
      throw new HttpError(404, 'There is no such page.');
  }
}

/** An error may hold a path with an agent's name in it, so the label page gets only its code. */
function httpErrorFor(error: unknown, page: ReviewBackend['page']): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof z.ZodError) return new HttpError(400, error.issues.map(({ message }) => message).join(' '));
  console.error(messageOf(error));
  if (page === 'verify' && error instanceof InputError) return new HttpError(500, error.message);
  const code = codeOf(error);
  const problem = code === 'ENOSPC' ? 'The disk is full' : `Reading or writing failed${code ? ` (${code})` : ''}`;
  return new HttpError(500, `${problem}. The terminal has the details.`);
}

/** Serves `backend` on loopback. Port 0 takes a free one. */
export async function serveReview(backend: ReviewBackend, port: number): Promise<{ url: string; close(): void }> {
  const server = createServer((request, response) => {
    response.setHeaders(HEADERS);
    route(backend, request, response).catch((error: unknown) => {
      const { message, status } = httpErrorFor(error, backend.page);
      sendText(response, 'text/plain', message, status);
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new InputError(`Cannot listen on port ${port} (${codeOf(error)}). Leave out --port to take a free one.`);
  });
  const bound = server.address() as AddressInfo;
  return { url: `http://${bound.address}:${bound.port}/`, close: () => server.close().closeAllConnections() };
}
