import { errors } from '@playwright/test';
import type { Episode } from '../data/run/records.ts';
import { CapReachedError, ContextFullError, ModelError, UnreadableReplyError } from '../models/errors.ts';
import type { Model } from '../models/model.ts';
import type { Agent, AgentContext } from './agent.ts';
import { ActionError, StepLimitError, type AgentBrowser } from './browser/actions.ts';
import type { Deadline } from './deadline.ts';
import { FaultError } from '../data/run/faults.ts';
import { InputError, isDiskFull, messageOf } from '../util/errors.ts';
import { untilAborted } from '../util/timeouts.ts';
import { failedCallIn } from './failedCall.ts';
import { passOn, wasThrownByUs } from './thrownByUs.ts';

export type Ending = Pick<Episode, 'ending' | 'endingDetail' | 'notableEnding' | 'answer'>;

/** The provider will not go on unless a person agrees, and there is none. */
export class ConfirmationNeededError extends Error {
  override name = 'ConfirmationNeededError';
}

/** The errors that are the agent's own doing. They end an episode, which is then judged like any other. */
function endingFor(error: unknown): Omit<Ending, 'answer'> | undefined {
  if (error instanceof StepLimitError) return { ending: 'step-limit' };
  if (error instanceof CapReachedError && error.scope === 'task') return { ending: 'cost-limit' };
  const stopped = { ending: 'stopped', endingDetail: messageOf(error).split('\n')[0] } as const;
  if (error instanceof ConfirmationNeededError) return { ...stopped, notableEnding: 'safety-confirmation' };
  if (error instanceof UnreadableReplyError) {
    return error.kind === 'malformed' ? stopped : { ...stopped, notableEnding: error.kind };
  }
  const failedCall = failedCallIn(messageOf(error));
  if (failedCall) return { ...stopped, endingDetail: failedCall };
  return error instanceof ActionError || error instanceof errors.TimeoutError ? stopped : undefined;
}

const hasOwner = (error: unknown): boolean =>
  [FaultError, ModelError, CapReachedError, InputError].some((type) => error instanceof type) || isDiskFull(error);

/** The same browser, with whatever it throws marked as ours. */
function watched(browser: AgentBrowser): AgentBrowser {
  return {
    ...browser,
    get page() {
      return browser.page;
    },
    observe: () => browser.observe().catch(passOn),
    act: (...step) => browser.act(...step).catch(passOn),
    record: (...step) => browser.record(...step).catch(passOn),
  };
}

/** Lets an agent work until it answers or meets a limit. Anything else is thrown; its own crash as a `FaultError`. */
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
          // Long episodes fill a context, and they are mostly failures, so this must earn no second try.
          if (error instanceof ContextFullError) throw error;
          if (error instanceof ModelError || error instanceof CapReachedError) providerFailure = error;
          return passOn(error);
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
  const browser = watched(context.browser);
  try {
    context.signal.throwIfAborted();
    // This holds the limit against an agent that ignores its signal.
    const run = agent.run({ ...context, browser, model, reportUsage });
    const answer = await untilAborted(context.signal, Promise.resolve(run));
    if (providerFailure) throw providerFailure;
    return typeof answer === 'string' ? { ending: 'answered', answer } : { ending: 'stopped', answer: null };
  } catch (error) {
    // An agent that catches a dead provider, and then gives up or runs out, has not failed at its task.
    const cause = providerFailure ?? error;
    const isOutOfTime = deadline.signal.aborted && !providerFailure;
    const ending = isOutOfTime ? { ending: 'time-limit' as const } : endingFor(cause);
    if (ending) return { ...ending, answer: null };
    const isOthers = hasOwner(cause) && !(cause instanceof ContextFullError);
    if (isOthers || wasThrownByUs(cause) || context.signal.aborted) throw cause;
    throw new FaultError({ owner: 'agent', message: messageOf(cause) }, { cause });
  } finally {
    deadline.cancel();
  }
}
