import { spawn, type ChildProcess, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { redact } from '../../util/secrets.ts';
import { ignore } from '../../util/timeouts.ts';
import { killGroup, killMarked, MARK_VARIABLE, startWatchdog } from './processTree.ts';
import { CommandFault, excerpt } from './protocol.ts';
import type { Owner } from '../../data/run/faults.ts';

const LONGEST_LINE = 1_000_000;
const LOG_KEPT = 50_000;
const LOG_SHOWN = 2000;

export interface Launch {
  command: readonly string[];
  cwd?: string;
  /** Added to the worker's own environment, or with no value taken out of it. */
  env?: Record<string, string | undefined>;
  /** Set for a program whose standard output is only a log, as its standard error is. */
  logsOutput?: boolean;
}

async function* linesOf(stream: Readable): AsyncGenerator<string, undefined> {
  let unfinished = '';
  for await (const chunk of stream.setEncoding('utf8')) {
    const lines = `${unfinished}${chunk}`.split('\n');
    unfinished = lines.pop()!;
    yield* lines.map((line) => line.trim()).filter(Boolean);
    if (unfinished.length > LONGEST_LINE) {
      throw new CommandFault(`printed a line of over a million characters. It starts: ${excerpt(unfinished)}`);
    }
  }
  if (unfinished.trim()) yield unfinished.trim();
}

/** A running command that talks in lines. Neither it nor anything that it starts outlives `kill` or this process. */
export class Subprocess {
  /** How it ended, such as `exited with code 3`. */
  readonly ended: Promise<string>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #lines: AsyncGenerator<string, undefined>;
  readonly #mark = randomUUID();
  #watchdog: ChildProcess | undefined;
  #log = '';

  constructor({ command: [program = '', ...args], cwd, env, logsOutput }: Launch, onLog?: (text: string) => void) {
    const child = spawn(program, args, {
      cwd,
      // Python holds piped output back unless it is told not to.
      env: { ...process.env, PYTHONUNBUFFERED: '1', ...env, [MARK_VARIABLE]: this.#mark },
      detached: true,
      windowsHide: true,
    });
    this.#child = child;
    if (child.pid) this.#watchdog = startWatchdog(this.#mark, child.pid);
    this.#lines = linesOf(child.stdout);
    // A command need not read its replies.
    child.stdin.on('error', ignore);
    for (const stream of logsOutput ? [child.stdout, child.stderr] : [child.stderr]) {
      stream.setEncoding('utf8').on('data', (chunk: string) => {
        this.#log = (this.#log + chunk).slice(-LOG_KEPT);
        onLog?.(chunk);
      });
    }
    // What it leaves running would hold its output open.
    child.once('exit', () => this.kill());
    this.ended = new Promise((resolve) => {
      child.once('error', ({ message }) => resolve(`could not be started (${message})`));
      child.once('close', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`));
    });
  }

  /** The next line that is not blank, or undefined once the output has ended. */
  async readLine(): Promise<string | undefined> {
    return (await this.#lines.next()).value;
  }

  send(message: object): void {
    // As ASCII, which reads the same in every locale and has nothing that could pass for a line break.
    const escape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
    this.#child.stdin.write(`${JSON.stringify(message).replace(/[^ -~]/g, escape)}\n`);
  }

  endInput(lastText = ''): void {
    this.#child.stdin.end(lastText);
  }

  /** Whose fault it is if the command has not answered. SIGKILL is how a machine that is out of memory ends one. */
  get ownerOfEnd(): Owner {
    if (!this.#child.pid) return 'harness';
    return this.#child.signalCode === 'SIGKILL' ? 'machine' : 'agent';
  }

  /** The end of its standard error, safe to show. */
  get log(): string {
    const plain = stripVTControlCharacters(this.#log).replace(/[^\P{Cc}\n\t]/gu, '');
    return redact(plain).trimEnd().slice(-LOG_SHOWN);
  }

  kill(): void {
    if (!this.#watchdog) return;
    killGroup(this.#child.pid!);
    // If marked processes may remain, the watchdog goes on killing them.
    if (killMarked(this.#mark)) this.#watchdog.stdin?.on('error', ignore).end();
    else this.#watchdog.kill('SIGKILL');
    this.#watchdog = undefined;
  }
}
