import { CapReachedError, ContextFullError, FatalModelError, ModelError } from '../models/errors.ts';
import type { Gateway } from '../models/gateway/addresses.ts';
import type { CallListener } from '../models/gateway/calls.ts';
import type { Model } from '../models/model.ts';
import type { Deadline } from './deadline.ts';
import { passOn } from './thrownByUs.ts';

/** An agent that wraps one of ours may pass on a context without `gateway`. The browser then leads back to it. */
export const gatewaysByBrowser = new WeakMap<object, () => Promise<Gateway>>();

/** Follows an agent's model calls, however it makes them. Frameworks swallow what we throw, so we go by what we saw. */
export class CallWatch implements CallListener {
  /** The provider's latest failure. A later call that is answered clears it. */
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

  /** A money cap or a fatal error stops the agent at once, even if it catches the error. */
  failed(error: unknown, isFinal = false): void {
    this.failure = error;
    if (isFinal || error instanceof CapReachedError || error instanceof FatalModelError) this.#deadline.stop(error);
  }

  /** Gives the same model, with each of its calls followed here. */
  wrap(model: Model, signal: AbortSignal): Model {
    const generate: Model['generate'] = async (request) => {
      try {
        signal.throwIfAborted();
        const reply = await model.generate({ signal, ...request });
        this.answered();
        return reply;
      } catch (error) {
        // Long episodes fill a context and mostly fail. As a provider's fault, this would give them a second try.
        if (error instanceof ContextFullError) throw error;
        if (error instanceof ModelError || error instanceof CapReachedError) this.failed(error);
        return passOn(error);
      }
    };
    return { ...model, generate: (request) => this.during(() => generate(request)) };
  }
}
