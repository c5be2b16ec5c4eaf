import { spawn } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { afterAll } from 'vitest';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const REAL = path.resolve(ROOT, '../shared/real');
/** For `describe.skipIf(NO_REAL)`. */
export const NO_REAL = !existsSync(REAL);

export type Env = Record<string, string | undefined>;
export interface Result {
  code: number | null;
  stdout: string;
  /** Standard output and standard error together, without colours. */
  output: string;
}

const scratchRoot = mkdtempSync(path.join(tmpdir(), 'ego2web-test-'));
afterAll(() => {
  if (!process.env.KEEP_TEST_FILES) rmSync(scratchRoot, { recursive: true, force: true });
});

/** A new folder holding `files`, removed when the test file ends (set KEEP_TEST_FILES to keep it). */
export function scratch(files: Record<string, string | Buffer> = {}): string {
  const dir = mkdtempSync(path.join(scratchRoot, 'd'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    writeFileSync(path.join(dir, name), content);
  }
  return dir;
}

export const readJson = (...segments: string[]) => JSON.parse(readFileSync(path.join(...segments), 'utf8'));

// An allow-list, so that no key or setting of the developer's reaches a test process.
const INHERITED = /^(PATH|HOME|TMPDIR|TEMP|LANG|SystemRoot|PLAYWRIGHT_BROWSERS_PATH|EGO2WEB_(CHROMIUM|FFMPEG|PYTHON))$/;

/** Starts a program as the leader of its own process group, so a test can signal it as a terminal would. */
export function start(command: string, args: string[], { cwd, env }: { cwd: string; env?: Env }) {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));
  const child = spawn(command, args, {
    cwd,
    env: { ...inherited, EGO2WEB_CACHE: path.join(scratchRoot, 'cache'), ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  let stdout = '';
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => ((stdout += chunk), (output += chunk)));
  child.stderr.setEncoding('utf8').on('data', (chunk) => (output += chunk));
  const done = new Promise<Result>((resolve, reject) => {
    child.on('error', reject);
    child.on('close', (code) => resolve({ code, stdout, output: stripVTControlCharacters(output) }));
  });
  return Object.assign(done, {
    pid: child.pid!,
    outputSoFar: () => stripVTControlCharacters(output),
    closeOutput: () => [child.stdout, child.stderr].forEach((stream) => stream.destroy()),
    kill: (signal: NodeJS.Signals = 'SIGTERM') => process.kill(-child.pid!, signal),
  });
}

/** Runs `ego2web ...args`. */
export function ego2web(args: string[], { cwd = scratch(), env }: { cwd?: string; env?: Env } = {}) {
  return start(process.execPath, [path.join(ROOT, 'dist/cli/main.js'), ...args], { cwd, env });
}

/** A user's project with this checkout's config and specs, unless `files` replaces them. Its run folder is `run`. */
export function userProject(files: Record<string, string | Buffer> = {}) {
  const shipped = ['playwright.config.ts', 'tests/ego2web.spec.ts', 'tests/persona2web.spec.ts']
    .filter((name) => existsSync(path.join(ROOT, name)))
    .map((name) => [name, readFileSync(path.join(ROOT, name))]);
  const dir = scratch({ 'package.json': '{"type":"module"}', ...Object.fromEntries(shipped), ...files });
  mkdirSync(path.join(dir, 'node_modules'));
  symlinkSync(ROOT, path.join(dir, 'node_modules/playwright-ego2web'));
  for (const name of ['@playwright', 'zod']) {
    symlinkSync(path.join(ROOT, 'node_modules', name), path.join(dir, 'node_modules', name));
  }
  const run = path.join(dir, 'run');
  const playwright = (args: string[], env: Env = {}) =>
    start(process.execPath, [path.join(ROOT, 'node_modules/@playwright/test/cli.js'), ...args], { cwd: dir, env });
  return {
    dir,
    run,
    playwright,
    /** Runs `playwright test ...args`. */
    test: (args: string[] = [], env: Env = {}) => playwright(['test', ...args], { EGO2WEB_RUN: run, ...env }),
    summary: () => readJson(run, 'summary.json'),
  };
}

/** Puts a copy of the package in the place of a project's link to it. Playwright compiles a linked one as the project's own. */
export function installCopy(projectDir: string, linked = ['node_modules', 'data', 'reporters']): void {
  const installed = path.join(projectDir, 'node_modules/playwright-ego2web');
  rmSync(installed, { force: true });
  for (const name of ['dist', 'package.json'])
    cpSync(path.join(ROOT, name), path.join(installed, name), { recursive: true });
  for (const name of linked) symlinkSync(path.join(ROOT, name), path.join(installed, name));
}
