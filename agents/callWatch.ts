import { CapReachedError, ContextFullError, FatalModelError, ModelError } from '../models/errors.ts';
import type { Gateway } from '../models/gateway/addresses.ts';
import type { CallListener } from '../models/gateway/calls.ts';
import type { Model } from '../models/model.ts';
import type { Deadline } from './deadline.ts';
import { passOn } from './thrownByUs.ts';

/** For an agent that wraps one of ours, and hands it a context with only the fields that it knows of. */
export const gatewaysByBrowser = new WeakMap<object, () => Promise<Gateway>>();

/** Follows an agent's model calls, however it makes them. Frameworks swallow what we throw, so we go by what we saw. */
export class CallWatch implements CallListener {
  /** A provider's failure that no later call has made good. */
  failure?: unknown;
  /** What was wrong with the agent's latest call, where the provider was not at fault. */
  problem?: Error;
  readonly #deadline: Deadline;

  constructor(deadline: Deadline) {
    this.#deadline = deadline;
  }

  during<T>(call: () => Promise<T>): Promise<T> {
    return this.#deadline.during(call);
  }

  answered(problem?: Error): void {
    [this.failure, this.problem] = [undefined, problem];
  }

  /** A cap, or what stops the run, always stops the agent. */
  failed(error: unknown, isFinal = false): void {
    this.failure = error;
    if (isFinal || error instanceof CapReachedError || error instanceof FatalModelError) this.#deadline.stop(error);
  }

  /** The same model, watched. */
  wrap(model: Model, signal: AbortSignal): Model {
    const generate: Model['generate'] = async (request) => {
      try {
        signal.throwIfAborted();
        const reply = await model.generate({ signal, ...request });
        this.answered();
        return reply;
      } catch (error) {
        // Long episodes fill a context, and they are mostly failures, so this must earn no second try.
        if (error instanceof ContextFullError) throw error;
        if (error instanceof ModelError || error instanceof CapReachedError) this.failed(error);
        return passOn(error);
      }
    };
    return { ...model, generate: (request) => this.during(() => generate(request)) };
  }
}
