import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { InputError } from '../../util/errors.ts';

const INSTALL: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'brew install ffmpeg',
  win32: 'winget install ffmpeg',
};

/** Real containers only: ffmpeg would follow a playlist named `.mp4` to other files and addresses. */
const CONTAINERS = 'mov,matroska,avi,mpegts,mpeg';

const limit = pLimit(availableParallelism());

export interface FfmpegOutput {
  stdout: Buffer;
  stderr: string;
}

/** ffmpeg ran and failed. */
export class FfmpegError extends Error {
  override name = 'FfmpegError';
  readonly stderr: string;

  constructor(stderr: string, ending: string) {
    super(`ffmpeg failed (${ending}): ${stderr.trim().split('\n').slice(-3).join(' ')}`);
    this.stderr = stderr;
  }
}

function notFound(): InputError {
  const chosen = process.env.EGO2WEB_FFMPEG;
  if (chosen) return new InputError(`EGO2WEB_FFMPEG is "${chosen}", which does not run. Correct it or unset it.`);
  const install = INSTALL[process.platform] ?? 'sudo apt-get install ffmpeg';
  return new InputError(`ffmpeg was not found. Install it with \`${install}\`, or set EGO2WEB_FFMPEG to its path.`);
}

/** Indented lines are skipped, because they are the video's own tags. */
const DISK_FULL = /^(?:\S.*)?(?:No space left on device|Dis[ck] quota exceeded)/m;

const diskFull = (file?: string): Error =>
  Object.assign(new Error(`ENOSPC: no space left on device, write '${file}'`), { code: 'ENOSPC', path: file });

async function run(args: string[], signal?: AbortSignal, stdin?: Buffer): Promise<FfmpegOutput> {
  signal?.throwIfAborted();
  const child = spawn(process.env.EGO2WEB_FFMPEG || 'ffmpeg', args, { signal, killSignal: 'SIGKILL' });
  // The pipe breaks if ffmpeg stops before it has read everything, and then its exit code tells why.
  child.stdin.on('error', () => {}).end(stdin);
  const ended = once(child, 'close').catch(() => Promise.reject(signal?.aborted ? signal.reason : notFound()));
  const [[code, killedBy], stdout, stderr] = await Promise.all([ended, buffer(child.stdout), text(child.stderr)]);
  // ffmpeg can exit with 0 after it failed to write the end of a file.
  if (DISK_FULL.test(stderr)) throw diskFull(args.at(-1));
  if (code !== 0) throw new FfmpegError(stderr, killedBy ?? `exit code ${code}`);
  return { stdout, stderr };
}

/** Runs the system's ffmpeg quietly, overwriting its output, with at most one process per core. `-i -` reads `stdin`. */
export function ffmpeg(args: string[], signal?: AbortSignal, stdin?: Buffer): Promise<FfmpegOutput> {
  return limit(run, ['-nostdin', '-hide_banner', '-nostats', '-v', 'error', '-y', ...args], signal, stdin);
}

/** Gives ffmpeg's version, or says how to install it. */
export async function requireFfmpeg(): Promise<string> {
  const output = await ffmpeg(['-version']).catch(() => undefined);
  const version = /ffmpeg version (\S+)/.exec(String(output?.stdout))?.[1];
  if (!version) throw notFound();
  return version;
}

/** The arguments that read a user's video, whatever its name looks like. */
export function input(file: string): string[] {
  return ['-protocol_whitelist', 'file', '-format_whitelist', CONTAINERS, '-i', `file:${path.resolve(file)}`];
}

/** Square pixels, even sides, and at most so many pixels each way. ffmpeg has already applied the rotation. */
export const fitWithin = (side: number): string =>
  `scale=iw*sar:ih,scale='min(${side},iw)':'min(${side},ih)':force_original_aspect_ratio=decrease:force_divisible_by=2,setsar=1`;

export const FIT = fitWithin(1280);
