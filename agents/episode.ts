import { errors } from '@playwright/test';
import type { Episode } from '../data/run/records.ts';
import { CapReachedError, ContextFullError, ModelError, UnreadableReplyError } from '../models/errors.ts';
import { causesOf } from '../models/calls/http.ts';
import type { OpenGateway } from '../models/gateway/index.ts';
import { CallWatch, gatewaysByBrowser } from './callWatch.ts';
import type { Agent, AgentContext } from './agent.ts';
import { ActionError, type AgentBrowser } from './browser/actions.ts';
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

/** Our step limit, the OpenAI Agents SDK's and LangGraph's. As crashes, they would take looping tasks out of the rate. */
const STEP_LIMITS = /^(StepLimitError|MaxTurnsExceededError|GraphRecursionError)$/;

/** The errors that are the agent's own doing. They end an episode, which is then judged like any other. */
function endingFor(error: unknown): Omit<Ending, 'answer'> | undefined {
  if (causesOf(error).some(({ name }) => STEP_LIMITS.test(name))) return { ending: 'step-limit' };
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

/** How an episode ends whose agent threw `error`. Throws unless that is an ending. */
function endingAfter(error: unknown, { failure, problem }: CallWatch, deadline: Deadline, signal: AbortSignal): Ending {
  // An agent that catches a dead provider, and then gives up or runs out, has not failed at its task.
  const outsideCause = deadline.stopReason ?? failure;
  if (deadline.signal.aborted && !outsideCause) return { ending: 'time-limit', answer: null };
  // An agent that gives up or crashes after a filter, or after a request that was rejected, has ended because of that.
  const isAgentsError =
    error instanceof FaultError ? error.fault.owner === 'agent' : !hasOwner(error) && !wasThrownByUs(error);
  const cause =
    outsideCause ?? (problem && isAgentsError && endingFor(error)?.ending !== 'step-limit' ? problem : error);
  const ending = endingFor(cause);
  if (ending) return { ...ending, answer: null };
  const isCrash = cause === problem || cause instanceof ContextFullError || !(hasOwner(cause) || wasThrownByUs(cause));
  if (!isCrash || outsideCause || signal.aborted) throw cause;
  // The cause is kept for its stack, and only the agent's own exception has one that points into the agent's code.
  throw new FaultError({ owner: 'agent', message: messageOf(cause) }, cause instanceof ModelError ? {} : { cause });
}

/** Lets an agent work until it answers or meets a limit. Anything else is thrown, and a crash is a `FaultError`. */
export async function playEpisode(
  agent: Agent,
  context: AgentContext,
  deadline: Deadline,
  openGateway?: (calls: CallWatch) => Promise<OpenGateway>,
): Promise<Ending> {
  const { signal } = context;
  const calls = new CallWatch(deadline);
  let opening: Promise<OpenGateway> | undefined;
  let opened: OpenGateway | undefined;
  let hasEnded = false;
  const gateway: AgentContext['gateway'] = async () => {
    if (hasEnded) throw new Error('The episode has ended.');
    return (opened = await (opening ??= openGateway!(calls))).addresses;
  };
  const reportUsage: AgentContext['reportUsage'] = (model, usage) => {
    try {
      if (!opened?.hasCounted(model, usage ?? {})) context.reportUsage(model, usage);
    } catch (error) {
      calls.failed(error);
      throw error;
    }
  };
  const run = async (): Promise<string | void> => {
    try {
      signal.throwIfAborted();
      const given = {
        ...context,
        browser: watched(context.browser),
        model: calls.wrap(context.model, signal),
        reportUsage,
      };
      if (openGateway) gatewaysByBrowser.set(given.browser, gateway);
      // The episode ends at the limit even if the agent ignores its signal.
      return await untilAborted(signal, Promise.resolve(agent.run({ ...given, ...(openGateway && { gateway }) })));
    } finally {
      hasEnded = true;
      deadline.cancel();
      await (await opening)?.close();
    }
  };
  try {
    const answer = await run();
    if (calls.failure || (!answer && calls.problem)) throw calls.failure ?? calls.problem;
    return typeof answer === 'string' ? { ending: 'answered', answer } : { ending: 'stopped', answer: null };
  } catch (error) {
    return endingAfter(error, calls, deadline, signal);
  }
}
