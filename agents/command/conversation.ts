import { redact } from '../../util/secrets.ts';
import type { AgentContext } from '../agent.ts';
import { ifAnswered, LATE, untilAborted } from '../../util/timeouts.ts';
import { clip } from '../browser/record/words.ts';
import {
  CommandFault,
  readMessage,
  taskLine,
  type MessageOf,
  type ReplyLine,
  type ResultPart,
  type CommandMessage,
} from './protocol.ts';
import { longestCallSeconds, problemOf, providerFailure, superviseCall } from './modelCalls.ts';
import { Subprocess, type Launch } from './subprocess.ts';
import { variablesOf, withinSilence } from '../../models/gateway/addresses.ts';
import type { Part } from '../../models/model.ts';
import { toolsOf, describeSearch } from '../context/context.ts';
import { callTool } from '../context/tool.ts';
import { FaultError } from '../../data/run/faults.ts';
import { UnreadableReplyError, type UnreadableKind } from '../../models/errors.ts';
import { ActionError } from '../browser/actions.ts';
import { InputError } from '../../util/errors.ts';
import { gatewaysByBrowser } from '../callWatch.ts';
import { failedCallIn } from '../failedCall.ts';

/** How long a command has, after its answer, to save its own files and exit. */
export const EXIT_GRACE_MS = 3000;
const LONGEST_TEXT = 4000;
const LINE_BY_LINE =
  ' It must read its input line by line, as the input stays open, and flush each line that it prints.';

export interface Command extends Launch {
  name: string;
  silenceSeconds: number;
  gateway?: boolean;
}

/** Waits for a sign of life from a command. If none comes in time, it throws a fault that starts with `silence`. */
export type UnlessSilent = <T>(sign: Promise<T>, silence: string, moreSeconds?: number) => Promise<T>;

const forRecord = (text: string): string => clip(redact(text), LONGEST_TEXT);

const thoughtOf = (thought?: string | null): string | undefined => (thought ? forRecord(thought) : undefined);

const withoutKeys = (input: unknown): unknown =>
  JSON.parse(JSON.stringify(input), (_name, value: unknown) => (typeof value === 'string' ? forRecord(value) : value));

function asJson(part: Part): ResultPart[] {
  if (part.type === 'image') return [{ ...part, data: part.data.toString('base64') }];
  return part.type === 'text' ? [part] : [];
}

/** One task's exchange of lines with a command. */
async function untilAnswer(
  child: Subprocess,
  context: AgentContext,
  unlessSilent: UnlessSilent,
): Promise<string | undefined> {
  const { browser } = context;
  let stepsLeft = context.maxSteps;
  /** What was wrong with the model's last reply, if the command reports its calls. */
  let replyProblem: UnreadableKind | undefined;

  async function nextLine(): Promise<string> {
    const line = await child.readLine();
    if (line !== undefined) return line;
    const ended = await child.ended;
    // An agent in TypeScript that throws the same error is also judged, and is not counted as crashed.
    const failedCall = failedCallIn(child.log);
    throw failedCall ? new ActionError(failedCall) : new CommandFault(`${ended} before it printed an answer line.`);
  }

  /** Reports of usage may come at any time, so they are counted here and skipped. */
  async function nextMessage(moreSeconds: number): Promise<CommandMessage> {
    const message = readMessage(await unlessSilent(nextLine(), 'printed nothing', moreSeconds));
    if (message.type !== 'usage') return message;
    countUsage(message);
    return nextMessage(moreSeconds);
  }

  /** After a `model_call` or a `wait`, a command is waiting for its provider and may be silent for longer. */
  function messageAfter(last: CommandMessage | undefined): Promise<CommandMessage> {
    if (last?.type !== 'model_call') return nextMessage(last?.type === 'wait' ? last.seconds : 0);
    const next = (): Promise<CommandMessage> => nextMessage(longestCallSeconds());
    return superviseCall(context, { next, retry: () => child.send({ type: 'retry' }) });
  }

  async function recordStep({ action, thought, url: tabUrl }: MessageOf<'step'>): Promise<ReplyLine> {
    const { url, error, notices } = await browser.record(forRecord(action), thoughtOf(thought), tabUrl ?? undefined);
    return { type: 'recorded', url, error: error ?? null, notices, stepsLeft: --stepsLeft };
  }

  async function useTool({ name, input, thought }: MessageOf<'tool'>): Promise<ReplyLine> {
    const call = { name: forRecord(name), input: withoutKeys(input) };
    const result = await callTool({ tools: toolsOf(context), browser }, call, thoughtOf(thought));
    if (result.observation) stepsLeft--;
    return { type: 'tool_result', parts: result.parts.flatMap(asJson), error: result.error ?? null, stepsLeft };
  }

  async function searchHistory({ query, thought }: MessageOf<'search_history'>): Promise<ReplyLine> {
    await recordStep({ type: 'step', action: describeSearch(query), thought });
    return { type: 'history', records: (await context.history?.search(forRecord(query))) ?? [], stepsLeft };
  }

  function countUsage({ type: _type, model, ...usage }: MessageOf<'usage'>): void {
    context.reportUsage(model, usage);
  }

  /** Usage that is reported after the answer is still counted. The caller ignores any error from here. */
  async function untilExit(): Promise<void> {
    child.endInput();
    for (let line = await child.readLine(); line; line = await child.readLine()) {
      const message = readMessage(line);
      if (message.type === 'usage') countUsage(message);
    }
    await child.ended;
  }

  child.send(await taskLine(context));
  let message: CommandMessage | undefined;
  for (;;) {
    message = await messageAfter(message);
    context.signal.throwIfAborted();
    switch (message.type) {
      case 'step':
        child.send(await recordStep(message));
        break;
      case 'tool':
        child.send(await useTool(message));
        break;
      case 'search_history':
        child.send(await searchHistory(message));
        break;
      case 'wait':
        context.reportWait?.(message.seconds);
        break;
      case 'model_reply':
        replyProblem = problemOf(message);
        child.send({ type: 'accepted' });
        break;
      case 'model_error':
        throw providerFailure(context.model.id, message);
      case 'answer':
        await ifAnswered(EXIT_GRACE_MS, untilExit());
        if (message.text === null && message.reason && !replyProblem) throw new ActionError(forRecord(message.reason));
        if (message.text !== null || !replyProblem) return message.text ?? undefined;
        throw new UnreadableReplyError(`It gave up after an unusable reply (${replyProblem}).`, '', replyProblem);
    }
  }
}

/** Has a command do one task, in the command protocol. */
export function runCommand(command: Command, context: AgentContext): Promise<string | undefined> {
  return withSubprocess(command, context, (child, unlessSilent) => untilAnswer(child, context, unlessSilent));
}

/** Starts a command for some work, and names it in any fault. However the work ends, the command is gone afterwards. */
export async function withSubprocess<T>(
  command: Command,
  context: AgentContext,
  work: (child: Subprocess, unlessSilent: UnlessSilent) => Promise<T>,
): Promise<T> {
  const open = context.gateway ?? gatewaysByBrowser.get(context.browser);
  if (command.gateway && !open)
    throw new InputError(`The agent "${command.name}" needs the \`gateway\` of its task. Pass that on in its context.`);
  const gateway = command.gateway ? await open!() : undefined;
  const child = new Subprocess(
    { ...command, env: { ...(gateway && variablesOf(gateway)), ...command.env } },
    context.log,
  );
  // It is killed at once, so that it cannot act on the page between a limit and the last screenshot.
  const kill = (): void => child.kill();
  context.signal.addEventListener('abort', kill);
  // A hang must be found before the time limit, which is a normal ending and would be scored.
  const seconds = Math.min(command.silenceSeconds, context.maxSeconds / 2);
  const unlessSilent: UnlessSilent = async (sign, silence, moreSeconds = 0) => {
    const result = await withinSilence((seconds + moreSeconds) * 1000, sign, gateway);
    if (result !== LATE) return result;
    const advice = command.logsOutput ? '' : LINE_BY_LINE;
    throw new CommandFault(
      `${silence} for ${seconds} s, so it was ended.${advice} If it is only slow, raise silenceSeconds and maxSeconds.`,
    );
  };
  try {
    return await untilAborted(context.signal, work(child, unlessSilent));
  } catch (error) {
    if (!(error instanceof CommandFault)) throw error;
    const log = child.log && `\nThe end of its ${command.logsOutput ? 'output' : 'standard error'}:\n${child.log}`;
    throw new FaultError({ owner: child.ownerOfEnd, message: `The agent "${command.name}" ${error.message}${log}` });
  } finally {
    context.signal.removeEventListener('abort', kill);
    kill();
  }
}
