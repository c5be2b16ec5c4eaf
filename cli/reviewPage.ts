import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { userInfo } from 'node:os';
import { InvalidArgumentError, type Command } from 'commander';
import { InputError } from '../util/errors.ts';
import { oneLine } from '../util/names.ts';
import { serveReview } from '../review/server.ts';
import type { ReviewBackend } from '../review/backend.ts';
import { wholeNumber } from './options.ts';

export interface PageOptions {
  as?: string;
  port?: number;
  open: boolean;
}

function personName(text: string): string {
  if (oneLine(text, 100)) return oneLine(text, 100);
  throw new InvalidArgumentError('Give a name.');
}

export function withPageOptions(command: Command): Command {
  return command
    .option('--as <name>', 'who you are; each person needs their own name (default: your login)', personName)
    .option('--port <number>', 'the port on 127.0.0.1 (default: a free one)', wholeNumber(0, 65_535))
    .option('--no-open', 'print the address without opening a browser');
}

export function personOf(options: PageOptions): string {
  try {
    return options.as ?? userInfo().username;
  } catch {
    throw new InputError('This account has no login name. Say who you are with --as NAME.');
  }
}

/** The address is printed too, so a machine without a desktop loses nothing. */
function openInBrowser(url: string): void {
  const program = process.platform === 'darwin' ? 'open' : process.platform === 'win32' ? 'explorer' : 'xdg-open';
  spawn(program, [url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}

/** Serves the page until the person stops the command. */
export async function showPage(backend: ReviewBackend, options: PageOptions): Promise<void> {
  const server = await serveReview(backend, options.port ?? 0);
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  console.log(`Open ${server.url}\nEach decision is saved at once. Press Ctrl-C to stop.`);
  if (options.open && process.stdout.isTTY) openInBrowser(server.url);
  await stopped;
  server.close();
}
