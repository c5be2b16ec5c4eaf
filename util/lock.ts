import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from './errors.ts';
import { listFolder } from './files.ts';
import { hashOf } from './names.ts';
import { tryOrUndefined } from './tryOrUndefined.ts';

// A lock is a folder with one empty file, whose name says who holds it. Renaming onto a folder fails unless that folder
// is empty, so only one process can take the lock. A dead holder's file is removed by its name, so the file of a newer
// holder is never removed by mistake.

const HEARTBEAT_MS = 1000;
const LONGEST_POLL_MS = 250;
/** After this long without a heartbeat, a holder whose process cannot be looked up counts as dead. */
const SILENCE_MS = 15_000;

/** This value is equal for processes that share process ids and the folder. It differs in a container or a copy. */
function scopeOf(dir: string): string {
  return hashOf([
    hostname(),
    tryOrUndefined(() => fs.readlinkSync('/proc/self/ns/pid')) ?? '',
    fs.realpathSync(path.dirname(dir)),
  ]);
}

/** On Linux, when a living process started, which tells it from a later one with its id. Elsewhere it is empty. */
function startOf(pid: number): string {
  const stat = tryOrUndefined(() => fs.readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? '';
  const fields = stat.replace(/^.*\) /s, '').split(' ');
  return fields[0] === 'Z' ? 'ended' : (fields[19] ?? '');
}

function isRunning(pid: number, start: string): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return false;
  }
  return start === '' || [start, ''].includes(startOf(pid));
}

interface Holder {
  file: string;
  /** Absent for a process on another machine. */
  pid?: number;
  /** Without `/proc`, a living process with that id may be a later one, so only the heartbeat tells. */
  isKnownAlive?: boolean;
  beatMs: number;
}

/** The holder, unless it is known to be dead, in which case the lock is freed. */
function holderOf(dir: string): Holder | undefined {
  const [file] = withoutRace(() => listFolder(dir)) ?? [];
  const beatMs = file && fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  if (!file || !beatMs) return undefined;
  const [scope, pid, start = ''] = path.basename(file).split('_');
  if (scope !== scopeOf(dir)) return { file, beatMs };
  if (isRunning(Number(pid), start))
    return { file, pid: Number(pid), isKnownAlive: start !== '' && startOf(Number(pid)) === start, beatMs };
  free(file);
  return undefined;
}

/** Another process may remove or fill the folder at any moment. Windows says EPERM for that. */
function withoutRace<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    const races = ['ENOENT', 'ENOTEMPTY', 'EEXIST', ...(process.platform === 'win32' ? ['EPERM'] : [])];
    if (!races.includes(codeOf(error) ?? '')) throw error;
    return undefined;
  }
}

function free(file: string): void {
  fs.rmSync(file, { force: true });
  withoutRace(() => fs.rmdirSync(path.dirname(file)));
}

export class Lock {
  readonly #file: string;
  readonly #heartbeat: NodeJS.Timeout;

  constructor(file: string) {
    this.#file = file;
    this.#heartbeat = setInterval(() => fs.utimes(file, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
  }

  /** False once it is released, or taken over while this process was silent. */
  get isHeld(): boolean {
    return fs.existsSync(this.#file);
  }

  release(): void {
    clearInterval(this.#heartbeat);
    free(this.#file);
  }
}

function take(dir: string): Lock | undefined {
  const id = randomUUID();
  const prepared = path.join(path.dirname(dir), `.${id}.tmp`);
  try {
    fs.mkdirSync(prepared, { recursive: true });
    const name = [scopeOf(dir), process.pid, startOf(process.pid), id].join('_');
    fs.writeFileSync(path.join(prepared, name), '');
    withoutRace(() => fs.rmdirSync(dir));
    return withoutRace(() => (fs.renameSync(prepared, dir), new Lock(path.join(dir, name))));
  } finally {
    fs.rmSync(prepared, { recursive: true, force: true });
  }
}

/**
 * Takes the lock, unless `givesUp` first. The time without a heartbeat is measured here, as machines' clocks differ.
 */
async function acquire(file: string, givesUp: (holder: Holder, hasBeaten: boolean) => boolean): Promise<Lock | Holder> {
  const dir = path.join(path.dirname(file), `.${path.basename(file)}.lock`);
  let last: (Holder & { seenMs: number }) | undefined;
  for (let pollMs = 10; ; pollMs = Math.min(1.5 * pollMs, LONGEST_POLL_MS)) {
    const holder = holderOf(dir);
    const lock = holder ? undefined : take(dir);
    if (lock) return lock;
    if (holder) {
      const hasChanged = holder.file !== last?.file || holder.beatMs !== last.beatMs;
      if (givesUp(holder, hasChanged && last !== undefined)) return holder;
      if (hasChanged || !last) last = { ...holder, seenMs: performance.now() };
      else if (performance.now() - last.seenMs > SILENCE_MS) free(holder.file);
    }
    await sleep(pollMs);
  }
}

/** Gives the lock, or says who has it. Use it for work that must never be repeated: on Linux a suspended process keeps it. */
export async function tryLock(file: string): Promise<Lock | string> {
  const result = await acquire(file, ({ isKnownAlive }, hasBeaten) => isKnownAlive || hasBeaten);
  if (result instanceof Lock) return result;
  return result.pid === undefined ? 'on another machine' : `process ${result.pid}`;
}

/**
 * Runs `work` while no other process does so for `file`. A holder whose heartbeat stops loses the lock, so `work` must
 * be safe to repeat.
 */
export async function withLock<T>(file: string, work: () => Promise<T>): Promise<T> {
  const lock = await acquire(file, () => false);
  try {
    return await work();
  } finally {
    if (lock instanceof Lock) lock.release();
  }
}
