import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import lockfile from 'proper-lockfile';
import send from 'send';
import { listen, type Pages } from '../../browser/support.ts';

const HOME = path.join(process.env.XDG_CACHE_HOME ?? path.join(homedir(), '.cache'), 'playwright-ego2web-ci/apps');

/** An application that is running on loopback, with data of its own. */
export interface App {
  origin: string;
  close: () => unknown;
}

export const besideThis = (name: string) => path.join(import.meta.dirname, name);

export function run(cwd: string, [program, ...args]: string[], env: object = {}, input = '') {
  return execFileSync(program!, args, { cwd, input, env: { ...process.env, ...env }, encoding: 'utf8' });
}

/** Test files run side by side, and each may install the same thing. */
async function oneAtATime(name: string, work: () => unknown) {
  mkdirSync(HOME, { recursive: true });
  const wait = { retries: 900, minTimeout: 1000, maxTimeout: 1000 };
  const release = await lockfile.lock(path.join(HOME, name), { realpath: false, stale: 600_000, retries: wait });
  try {
    await work();
  } finally {
    await release();
  }
}

/** Fills a folder in the user's cache, unless that was done from the same recipe before. */
export async function cached(name: string, recipe: string, fill: (dir: string) => unknown) {
  const dir = path.join(HOME, `${name}-${createHash('sha256').update(recipe).digest('hex').slice(0, 8)}`);
  await oneAtATime(path.basename(dir), async () => {
    if (existsSync(path.join(dir, 'ready'))) return;
    rmSync(dir, { recursive: true, force: true });
    mkdirSync(dir);
    await fill(dir);
    writeFileSync(path.join(dir, 'ready'), '');
  });
  return dir;
}

/** Needs root if any is missing. */
export function installDebianPackages(names: string[]) {
  return oneAtATime('apt', () => {
    if (spawnSync('dpkg', ['-s', ...names]).status === 0) return;
    run('/', ['apt-get', 'update', '-qq']);
    run('/', ['apt-get', 'install', '-y', '-qq', '--no-install-recommends', ...names], {
      DEBIAN_FRONTEND: 'noninteractive',
    });
  });
}

/** Starts a server program on a free port, and waits until its front page answers. */
export async function startServer(cwd: string, command: (address: string) => string[], env: object): Promise<App> {
  const { origin, port, server } = await listen();
  await once(server.close(), 'close');
  const [program, ...args] = command(`127.0.0.1:${port}`);
  const child = spawn(program!, args, { cwd, env: { PATH: process.env.PATH, ...env }, stdio: 'pipe' });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (log = (log + text).slice(-4000)));
  const close = () => child.kill();
  process.once('exit', close);
  for (const deadline = Date.now() + 120_000; Date.now() < deadline && child.exitCode === null; await sleep(200)) {
    const response = await fetch(origin).catch(() => undefined);
    if (response?.ok) return { origin, close };
    if (response) break;
  }
  close();
  throw new Error(`${program} did not serve ${origin}:\n${log}`);
}

/** Serves a folder, and `pages` before it. */
export function serveFolder(root: string, pages: Pages = {}): Promise<App> {
  const file: Pages[string] = (response, request) => {
    response.removeHeader('content-type');
    send(request, new URL(request.url!, 'http://site').pathname, { root }).pipe(response);
  };
  return listen(new Proxy(pages, { get: (_, pathname) => pages[String(pathname)] ?? file }));
}

export const textOf = (name: string) => readFileSync(besideThis(name), 'utf8');

/** Gives the `node_modules` that holds these packages. */
export async function fromNpm(name: string, packages: string[]) {
  const dir = await cached(name, packages.join(), (prefix) =>
    run(prefix, ['npm', 'install', '--prefix=.', '--ignore-scripts', '--no-audit', '--no-fund', ...packages]),
  );
  return path.join(dir, 'node_modules');
}

/** Gives the Python of an environment that holds these packages. */
export async function fromPyPI(name: string, packages: string[]) {
  const dir = await cached(name, packages.join(), (venv) => {
    run(venv, ['python3', '-m', 'venv', '.']);
    run(venv, ['bin/python', '-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', ...packages]);
  });
  return path.join(dir, 'bin/python');
}
