import fs from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import path from 'node:path';
import send from 'send';
import { HttpError } from './backend.ts';

/** Only these are served, because an HTML file from a run folder would run with our origin. */
const EXTENSIONS = ['.css', '.js', '.jpg', '.png', '.mp4'];

/** `file`, if it exists and lies in `dir` once links are followed. A run folder may come from anyone. */
export function fileWithin(dir: string, file: string | undefined): string | undefined {
  if (!file || !fs.existsSync(file)) return undefined;
  const real = fs.realpathSync(file);
  return real.startsWith(fs.realpathSync(dir) + path.sep) && fs.statSync(real).isFile() ? real : undefined;
}

/** Sends no date or ETag, because they could tell one agent's files from another's. */
export function sendFile(request: IncomingMessage, response: ServerResponse, file = ''): void {
  if (!EXTENSIONS.includes(path.extname(file).toLowerCase())) throw new HttpError(404, 'There is no such file.');
  send(request, encodeURI(file), { dotfiles: 'allow', etag: false, lastModified: false }).pipe(response);
}
