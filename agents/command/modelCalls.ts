import { connectionFor, readCount, type Connection } from '../../models/connection.ts';
import { diagnose, isReasoningRefusal } from '../../models/calls/diagnose.ts';
import { ModelError, type UnreadableKind } from '../../models/errors.ts';
import { FailedReply, finishOf, FINISH_REASONS, throwIfError } from '../../models/calls/finish.ts';
import { HttpFailure, NoAnswer } from '../../models/calls/http.ts';
import { NO_USAGE } from '../../models/model.ts';
import { withRetries } from '../../models/calls/retry.ts';
import type { AgentContext } from '../agent.ts';
import { excerpt, type CommandMessage, type MessageOf } from './protocol.ts';

/** A command may call any provider's API. */
const ANY_FINISH_REASON = Object.fromEntries(Object.values(FINISH_REASONS).flatMap((known) => Object.entries(known)));
/** A command reports its own usage. */
const NOTHING_BILLED = { usage: NO_USAGE, reportedModel: '' };

export const longestCallSeconds = (): number => readCount('EGO2WEB_MODEL_TIMEOUT', 1) ?? 300;

function connectionOf(modelId: string): Connection {
  try {
    return connectionFor(modelId);
  } catch {
    // The command brings its own model, so we cannot name the variables to check.
    const words = { id: "the agent's model", keyVariable: 'its settings', urlVariable: 'its settings' };
    return { ...words, provider: 'local', name: '', key: '', url: '' };
  }
}

function asThrown({ status, message, retryAfter }: MessageOf<'model_error'>): Error {
  // This refusal comes with status 200, which a command may leave out of its report.
  if (isReasoningRefusal(message)) return new FailedReply(message);
  if (!status) return new NoAnswer('dropped', message, { url: '' });
  return new HttpFailure(status, message, new Headers(retryAfter == null ? {} : { 'retry-after': `${retryAfter}` }));
}

/** Gives a command's failed model call the meaning that it has for our own: a dead key stops the run, for one. */
export function providerFailure(modelId: string, failure: MessageOf<'model_error'>): Error {
  const { status, message } = failure;
  const { retries, error } = diagnose(asThrown(failure), connectionOf(modelId));
  if (retries === 0) return error;
  // The failure may be temporary, and the command has not retried it. So this task is an error, and the run goes on.
  return new ModelError(`The agent's model call failed${status ? ` (HTTP ${status})` : ''}: ${excerpt(message)}`);
}

/** Throws unless the provider finished the reply in a way that we know. Gives what was wrong with it, if anything. */
export function problemOf({ finishReason, error }: MessageOf<'model_reply'>): UnreadableKind | undefined {
  throwIfError(error);
  return finishOf(ANY_FINISH_REASON, finishReason, NOTHING_BILLED).unreadable;
}

/** Has a command repeat a failed model call by our own retry policy. Gives the report that follows its success. */
export function superviseCall(
  { model, signal, reportWait, duringModelCall = (call) => call() }: AgentContext,
  command: { next: () => Promise<CommandMessage>; retry: () => void },
): Promise<CommandMessage> {
  const onWait = (milliseconds: number): void => reportWait?.(milliseconds / 1000);
  let tries = 0;
  return duringModelCall(async () => {
    const outcome = await withRetries(connectionOf(model.id), { signal, onWait }, async () => {
      if (tries++ > 0) command.retry();
      // The command's own fault must not be mistaken for the provider's.
      const [next] = await Promise.allSettled([command.next()]);
      if (next.status === 'rejected') return next;
      if (next.value.type === 'model_error') throw asThrown(next.value);
      if (next.value.type === 'model_reply') problemOf(next.value);
      return next;
    });
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  });
}
