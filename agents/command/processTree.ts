import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '../../util/paths.ts';
import { ignore } from '../../util/timeouts.ts';
import { tryOrUndefined } from '../../util/tryOrUndefined.ts';

/** Set to a new value for each command. Whatever the command starts inherits it. */
export const MARK_VARIABLE = 'EGO2WEB_COMMAND_ID';

/** The process may have ended already. */
const kill = (pid: number): unknown => tryOrUndefined(() => process.kill(pid, 'SIGKILL'));

/** Undefined where it cannot be told yet: a process shows no environment while it loads a new program. */
function hasMark(pid: string, mark: string): boolean | undefined {
  try {
    const environment = readFileSync(`/proc/${pid}/environ`);
    if (environment.length === 0 && existsSync(`/proc/${pid}/exe`)) return undefined;
    return environment.includes(`=${mark}\0`);
  } catch {
    return false;
  }
}

/** Ends the process group that `pid` leads. */
export function killGroup(pid: number): void {
  if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
  else kill(-pid);
}

/** On Linux, ends the marked processes, which may have left the group as daemons do. Says whether any can be left. */
export function killMarked(mark: string): boolean {
  const pids = process.platform === 'linux' ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
  let mayRemain = false;
  for (const pid of pids) {
    const isMarked = hasMark(pid, mark);
    if (isMarked) kill(Number(pid));
    // One that is killed now may have started another since the listing.
    mayRemain ||= isMarked !== false;
  }
  return mayRemain;
}

/** Starts a process that, once this one has gone, ends the group of `pid` and all that have `mark` in a variable. */
export function startWatchdog(mark: string, pid?: number): ChildProcess {
  const args = [packagePath('dist/agents/command/watchdog.js'), mark, ...(pid ? [String(pid)] : [])];
  // It is detached, so that a signal to this process's group does not end it too. It inherits no mark.
  const env = process.platform === 'linux' ? { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH ?? '' } : process.env;
  const options = { detached: true, windowsHide: true, env };
  return spawn(process.execPath, args, { ...options, stdio: ['pipe', 'ignore', 'ignore'] }).on('error', ignore);
}

let sweeper: ChildProcess | undefined;

/** If this process is killed, ends what it started: a worker whose agent is busy would never notice. */
export function sweepIfKilled(mark: string): void {
  if (process.platform !== 'linux') return;
  // Playwright's UI mode starts one run after another in the same process.
  if (sweeper) sweeper.kill('SIGKILL');
  else process.once('exit', () => sweeper?.kill('SIGKILL'));
  sweeper = startWatchdog(mark);
  sweeper.unref();
}
