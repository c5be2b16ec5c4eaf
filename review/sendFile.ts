import fs from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Refusal } from './site.ts';

const TYPES: Record<string, string> = {
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.jpg': 'image/jpeg',
  '.png': 'image/png',
  '.mp4': 'video/mp4',
};

/** `file`, if it exists and lies in `dir` once links are followed. A run folder may come from anyone. */
export function fileWithin(dir: string, file: string | undefined): string | undefined {
  if (!file || !fs.existsSync(file)) return undefined;
  const real = fs.realpathSync(file);
  return real.startsWith(fs.realpathSync(dir) + path.sep) && fs.statSync(real).isFile() ? real : undefined;
}

/** The one range that a video player asks for. Any other form gets the whole file, as HTTP allows. */
function rangeOf(header: string | undefined, size: number): { start: number; end: number } | undefined {
  const [, from, to] = /^bytes=(\d*)-(\d*)$/.exec(header ?? '') ?? [];
  if (from) return { start: Number(from), end: Math.min(to ? Number(to) : size, size - 1) };
  return to ? { start: Math.max(0, size - Number(to)), end: size - 1 } : undefined;
}

/** Sends no name, date or tag: files of one agent must look like those of another. */
export async function sendFile(request: IncomingMessage, response: ServerResponse, file?: string): Promise<void> {
  const type = file && TYPES[path.extname(file).toLowerCase()];
  if (!type) throw new Refusal(404, 'There is no such file.');
  const { size } = fs.statSync(file);
  const range = rangeOf(request.headers.range, size);
  if (range && range.start > range.end) {
    response.setHeader('Content-Range', `bytes */${size}`);
    throw new Refusal(416, 'That range lies outside the file.');
  }
  response.writeHead(range ? 206 : 200, {
    'Accept-Ranges': 'bytes',
    'Content-Type': type,
    'Content-Length': range ? range.end - range.start + 1 : size,
    ...(range && { 'Content-Range': `bytes ${range.start}-${range.end}/${size}` }),
  });
  // A player hangs up whenever it seeks.
  await pipeline(fs.createReadStream(file, range), response).catch(() => {});
}
