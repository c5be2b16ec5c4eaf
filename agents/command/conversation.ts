import { redact } from '../../models/secrets.ts';
import type { AgentContext } from '../agent.ts';
import { ifAnswered, LATE, untilAborted, within } from '../browser/deadline.ts';
import { clip } from '../browser/words.ts';
import { CommandFault, readReport, taskLine, type ReplyLine, type Report } from './protocol.ts';
import { providerFailure } from './providerFailure.ts';
import { Subprocess, type Launch } from './subprocess.ts';

/** How long a command has, after its answer, to save its own files and exit. */
const FAREWELL_MS = 3000;
const LONGEST_TEXT = 4000;

export interface Command extends Launch {
  name: string;
  silenceSeconds: number;
}

type ReportOf<Type extends Report['type']> = Extract<Report, { type: Type }>;

const forRecord = (text: string): string => clip(redact(text), LONGEST_TEXT);

/** One task's exchange of lines with a command. */
class Conversation {
  readonly #child: Subprocess;
  readonly #context: AgentContext;
  readonly #silenceSeconds: number;
  #stepsLeft: number;

  constructor(child: Subprocess, context: AgentContext, silenceSeconds: number) {
    this.#child = child;
    this.#context = context;
    // A hang must be found before the time limit, which is a normal ending and would be scored.
    this.#silenceSeconds = Math.min(silenceSeconds, context.maxSeconds / 2);
    this.#stepsLeft = context.maxSteps;
  }

  async untilAnswer(): Promise<string | undefined> {
    this.#child.send(await taskLine(this.#context));
    for (;;) {
      const report = readReport(await this.#nextLine());
      this.#context.signal.throwIfAborted();
      switch (report.type) {
        case 'step':
          this.#child.send(await this.#recordStep(report));
          break;
        case 'search_history':
          this.#child.send(await this.#searchHistory(report));
          break;
        case 'usage':
          this.#countUsage(report);
          break;
        case 'model_error':
          throw providerFailure(this.#context.model.id, report.message, report.status);
        case 'answer':
          await ifAnswered(FAREWELL_MS, this.#farewell());
          return report.text ?? undefined;
      }
    }
  }

  async #nextLine(): Promise<string> {
    const lineOrEnd = async (): Promise<string> => {
      const line = await this.#child.readLine();
      if (line === undefined) throw new CommandFault(`${await this.#child.ended} before it printed an answer line.`);
      return line;
    };
    const line = await within(this.#silenceSeconds * 1000, lineOrEnd());
    if (line !== LATE) return line;
    throw new CommandFault(
      `printed nothing for ${this.#silenceSeconds} s, so it was ended. It must read its input line by line, as the ` +
        'input stays open, and flush each line that it prints. If it is only slow, raise silenceSeconds and maxSeconds.',
    );
  }

  async #recordStep({ action, thought, url: tabUrl }: ReportOf<'step'>): Promise<ReplyLine> {
    const { url, error, notices } = await this.#context.browser.record(
      forRecord(action),
      thought ? forRecord(thought) : undefined,
      tabUrl ?? undefined,
    );
    return { type: 'recorded', url, error: error ?? null, notices, stepsLeft: --this.#stepsLeft };
  }

  async #searchHistory({ query, thought }: ReportOf<'search_history'>): Promise<ReplyLine> {
    const action = `search the user's history for ${JSON.stringify(query)}`;
    const { stepsLeft } = await this.#recordStep({ type: 'step', action, thought });
    return { type: 'history', records: (await this.#context.history?.search(forRecord(query))) ?? [], stepsLeft };
  }

  #countUsage({ type: _type, model, ...usage }: ReportOf<'usage'>): void {
    this.#context.reportUsage(model, usage);
  }

  /** Junk after the answer does no harm, and a bill that comes after it is still counted. */
  async #farewell(): Promise<void> {
    this.#child.endInput();
    for (let line = await this.#child.readLine(); line; line = await this.#child.readLine()) {
      const report = readReport(line);
      if (report.type === 'usage') this.#countUsage(report);
    }
    await this.#child.ended;
  }
}

/** Has a command do one task. However that ends, the command is gone afterwards. */
export async function runCommand(command: Command, context: AgentContext): Promise<string | undefined> {
  const child = new Subprocess(command);
  // At once, so that it cannot act on the page between a limit and the last screenshot.
  const kill = (): void => child.kill();
  context.signal.addEventListener('abort', kill);
  try {
    return await untilAborted(context.signal, new Conversation(child, context, command.silenceSeconds).untilAnswer());
  } catch (error) {
    if (!(error instanceof CommandFault)) throw error;
    const log = child.log && `\nThe end of its standard error:\n${child.log}`;
    throw new Error(`The agent "${command.name}" ${error.message}${log}`);
  } finally {
    context.signal.removeEventListener('abort', kill);
    kill();
  }
}
