import { errors } from '@playwright/test';
import type { Episode } from '../data/run/records.ts';
import { CapReachedError, ModelError, UnreadableReplyError } from '../models/errors.ts';
import type { Model } from '../models/model.ts';
import type { Agent, AgentContext } from './agent.ts';
import { ActionError, StepLimitError } from './browser/actions.ts';
import type { Deadline } from './deadline.ts';

export type Ending = Pick<Episode, 'ending' | 'endingDetail' | 'answer'>;

/** The errors that are the agent's own doing. They end an episode, which is then judged like any other. */
function endingFor(error: unknown): Omit<Ending, 'answer'> | undefined {
  if (error instanceof StepLimitError) return { ending: 'step-limit' };
  if (error instanceof CapReachedError && error.scope === 'task') return { ending: 'cost-limit' };
  if (error instanceof UnreadableReplyError || error instanceof ActionError || error instanceof errors.TimeoutError) {
    return { ending: 'stopped', endingDetail: error.message.split('\n')[0] };
  }
  return undefined;
}

function rejectOnAbort(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason), { once: true }));
}

/** Lets an agent work until it answers or meets a limit. Anything else that stops it is thrown, and never scored. */
export async function playEpisode(agent: Agent, context: AgentContext, deadline: Deadline): Promise<Ending> {
  let providerFailure: unknown;
  const model: Model = {
    ...context.model,
    generate: (request) =>
      deadline.during(async () => {
        try {
          const reply = await context.model.generate({ signal: context.signal, ...request });
          providerFailure = undefined;
          return reply;
        } catch (error) {
          if (error instanceof ModelError || error instanceof CapReachedError) providerFailure = error;
          throw error;
        }
      }),
  };
  const reportUsage: AgentContext['reportUsage'] = (...call) => {
    try {
      context.reportUsage(...call);
    } catch (error) {
      // The task's own cap is the agent's to handle. The run's is not.
      if (!endingFor(error)) providerFailure = error;
      throw error;
    }
  };
  try {
    context.signal.throwIfAborted();
    // The race holds the limit against an agent that ignores its signal.
    const answer = await Promise.race([agent.run({ ...context, model, reportUsage }), rejectOnAbort(context.signal)]);
    if (providerFailure) throw providerFailure;
    return typeof answer === 'string' ? { ending: 'answered', answer } : { ending: 'stopped', answer: null };
  } catch (error) {
    // An agent that catches a dead provider, and then gives up or runs out, has not failed at its task.
    const cause = providerFailure ?? error;
    const isOutOfTime = deadline.signal.aborted && !providerFailure;
    const ending = isOutOfTime ? { ending: 'time-limit' as const } : endingFor(cause);
    if (!ending) throw cause;
    return { ...ending, answer: null };
  } finally {
    deadline.cancel();
  }
}
