import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';

/** Set to a new value for each command. Whatever the command starts inherits it. */
export const MARK_VARIABLE = 'EGO2WEB_COMMAND_ID';

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

/** Undefined where it cannot be told yet: a process shows no environment while it loads a new program. */
function hasMark(pid: string, mark: string): boolean | undefined {
  try {
    const environment = readFileSync(`/proc/${pid}/environ`);
    if (environment.length === 0 && existsSync(`/proc/${pid}/exe`)) return undefined;
    return environment.includes(`${MARK_VARIABLE}=${mark}\0`);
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
