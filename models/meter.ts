import { z } from 'zod';
import { DEFAULT_MAX_OUTPUT_TOKENS } from './defaults.ts';
import { CapReachedError, CutOffError, FatalModelError, ModelError } from './errors.ts';
import { NO_USAGE, type Billed, type Model, type ModelRequest, type Part, type Usage } from './model.ts';
import { billedCost, costOf, pricedId, unknownPrice, type Prices } from './prices.ts';
import { pause } from './calls/retry.ts';

export type Purpose = 'agent' | 'video' | 'judge' | 'history' | 'authoring';

interface MeteredCall {
  scope?: { project: string; taskKey: string; repeat: number };
  purpose: Purpose;
  model: string;
}

interface Answered extends Pick<Billed, 'reportedModel' | 'tier' | 'storedTokenHours'> {
  status: 'answered';
  tokens: Usage;
  usd: number | null;
}
type Settle = (ending: Answered | { status: 'rejected' | 'cut-off' }) => void;

/** The account that all workers of a run share. */
interface Ledger {
  /** Notes a call that is about to be sent, and holds money for it until it is settled. */
  begin(call: MeteredCall, reservedUsd?: number): Settle;
  spend(): { usd: number; reservedUsd: number };
  exclusively<T>(work: () => Promise<T>): Promise<T>;
}

export interface MeterOptions {
  ledger: Ledger;
  scope?: MeteredCall['scope'];
  /** For everything in the ledger. */
  maxUsd?: number;
  /** For the `agent` calls through this meter, so that a capped attempt is still judged. */
  maxTaskUsd?: number;
  prices?: Prices;
  /** Told of the waits of every call. */
  onWait?: ModelRequest['onWait'];
}

const CAP_POLL_MS = 100;
/** Calls that each take less than this share of what a cap has left cannot cross it together, so they need no lock. */
const SLIGHT_SHARE = 0.01;
const tokenCount = z.number().nonnegative().default(0);
/** A user's own model or agent can report anything. */
const usageSchema = z.object({
  inputTokens: tokenCount,
  cachedInputTokens: tokenCount,
  cacheWriteTokens: tokenCount,
  outputTokens: tokenCount,
});

const dollars = (usd: number): string => `$${Number(usd.toPrecision(4))}`;

const BYTES_PER_TOKEN = 2;
/** The most that a provider charges for one image of screen size. Also covers a tool's definition or result. */
const IMAGE_TOKENS = 5000;
/** About a quarter of an hour of video with sound, at Gemini's rate. */
const VIDEO_TOKENS = 100_000;

const textTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

function tokensOf(part: Part): number {
  if (part.type === 'text') return textTokens(part.text);
  return part.type === 'image' ? IMAGE_TOKENS : VIDEO_TOKENS;
}

/** A generous guess at what a request could use, with nothing cached and every output token spent. */
function mostUsageOf({ system = '', messages, tools = [], schema, maxOutputTokens }: ModelRequest): Usage {
  const opaqueItems = tools.length + (schema ? 1 : 0) + messages.flatMap(({ native = [] }) => native).length;
  const partTokens = messages.flatMap(({ parts }) => parts).reduce((sum, part) => sum + tokensOf(part), 0);
  return {
    ...NO_USAGE,
    inputTokens: textTokens(system) + partTokens + opaqueItems * IMAGE_TOKENS,
    outputTokens: maxOutputTokens ?? DEFAULT_MAX_OUTPUT_TOKENS,
  };
}

/** Writes every call to the ledger, and refuses calls once a cap is reached. Make one for each attempt. */
export class Meter {
  readonly #options: MeterOptions;
  readonly #reported = new Map<Purpose, Set<string>>();
  #agentUsd = 0;
  #agentReservedUsd = 0;

  constructor(options: MeterOptions) {
    this.#options = options;
  }

  wrap(model: Model, purpose: Purpose): Model {
    return {
      id: model.id,
      acceptsVideo: model.acceptsVideo,
      generate: (request) => this.count(model.id, purpose, request, (watched) => model.generate(watched)),
    };
  }

  /** Meters any paid call. `send` gets the request with the meter's own listeners added. */
  async count<T extends Billed>(
    model: string,
    purpose: Purpose,
    request: ModelRequest,
    send: (request: ModelRequest) => Promise<T>,
  ): Promise<T> {
    const call = { scope: this.#options.scope, purpose, model };
    let waitingUntil = 0;
    const watched: ModelRequest = {
      ...request,
      onWait: (milliseconds, past) => {
        if (!past) waitingUntil = Date.now() + milliseconds;
        request.onWait?.(milliseconds, past);
        this.#options.onWait?.(milliseconds, past);
      },
      onCutOff: () => {
        this.#options.ledger.begin(call)({ status: 'cut-off' });
        request.onCutOff?.();
      },
      onBilled: (billed) => {
        this.#settlePaid(call, this.#options.ledger.begin(call), billed);
        request.onBilled?.(billed);
      },
    };
    const settle = await this.#admit(call, watched);
    waitingUntil = 0;
    let reply: T;
    try {
      reply = await send(watched);
    } catch (error) {
      const inFlight = error instanceof CutOffError || (request.signal?.aborted && Date.now() >= waitingUntil);
      settle({ status: inFlight ? 'cut-off' : 'rejected' });
      throw error;
    }
    const usd = this.#settlePaid(call, settle, reply);
    // A prompt that is blocked may rightly have no tokens, and Gemini counts none for embeddings.
    if (usd === null && 'stop' in reply && reply.stop === 'complete') this.#refuseUncounted(call);
    return reply;
  }

  /** Counts a call that was made by other means, then throws if a cap forbids the next one. */
  record(model: string, purpose: Purpose, usage: Usage): void {
    const call = { scope: this.#options.scope, purpose, model: pricedId(model, this.#options.prices) };
    if (this.#settlePaid(call, this.#options.ledger.begin(call), { usage }) === null) this.#refuseUncounted(call);
    this.#checkCaps(purpose);
  }

  /** The models that answered, as their providers named them. */
  reportedModels(purpose: Purpose): string[] {
    return [...(this.#reported.get(purpose) ?? [])].sort();
  }

  isCapped(purpose: Purpose): boolean {
    return this.#options.maxUsd !== undefined || (purpose === 'agent' && this.#options.maxTaskUsd !== undefined);
  }

  /** A cap would never be reached by calls whose cost is unknown, unless their model is free. */
  #refuseUncounted({ model, purpose }: MeteredCall): void {
    const usd = costOf(model, { ...NO_USAGE, inputTokens: 1, outputTokens: 1 }, this.#options);
    if (!this.isCapped(purpose) || usd === 0) return;
    if (usd === null) throw unknownPrice(model);
    throw new FatalModelError(
      `A money cap is set, but ${model} reported no tokens, so its cost is unknown. Have it report them, or remove the cap.`,
    );
  }

  /** Throws at a cap. Otherwise says whether the caps leave room beside the calls in flight. */
  #checkCaps(purpose: Purpose): boolean {
    const { ledger, maxUsd, maxTaskUsd = Infinity } = this.#options;
    if (purpose === 'agent' && this.#agentUsd >= maxTaskUsd) {
      throw new CapReachedError(`The agent has spent the task's cap of ${dollars(maxTaskUsd)}.`, 'task');
    }
    if (purpose === 'agent' && this.#agentUsd + this.#agentReservedUsd >= maxTaskUsd) return false;
    if (maxUsd === undefined) return true;
    const { usd, reservedUsd } = ledger.spend();
    if (usd < maxUsd) return usd + reservedUsd < maxUsd;
    const remedy = 'Raise EGO2WEB_MAX_USD and resume to finish it.';
    throw new CapReachedError(`The run has spent ${dollars(usd)} of its cap of ${dollars(maxUsd)}. ${remedy}`, 'run');
  }

  /** Near a cap, calls wait for those in flight, so that they cannot all cross it together. */
  async #admit(call: MeteredCall, request: ModelRequest): Promise<Settle> {
    const { ledger, maxUsd } = this.#options;
    // Also without a cap, so that unreadable prices stop a call before it is paid for.
    const mostUsd = costOf(call.model, mostUsageOf(request), this.#options);
    if (mostUsd === null && this.isCapped(call.purpose)) throw unknownPrice(call.model);
    const begin = async (): Promise<Settle | undefined> => {
      request.signal?.throwIfAborted();
      if (!this.#checkCaps(call.purpose)) return undefined;
      const [settle, held] = [ledger.begin(call, mostUsd ?? 0), call.purpose === 'agent' ? (mostUsd ?? 0) : 0];
      this.#agentReservedUsd += held;
      return (ending) => {
        this.#agentReservedUsd -= held;
        settle(ending);
      };
    };
    for (;;) {
      const { usd = 0, reservedUsd = 0 } = maxUsd === undefined ? {} : ledger.spend();
      const isSlight = maxUsd === undefined || (mostUsd ?? 0) < (maxUsd - usd - reservedUsd) * SLIGHT_SHARE;
      const settle = await (isSlight ? begin() : ledger.exclusively(begin));
      if (settle) return settle;
      await pause(CAP_POLL_MS, request);
    }
  }

  #settlePaid({ model, purpose }: MeteredCall, settle: Settle, billed: Billed): number | null {
    const { usage, reportedModel, storedTokenHours, ignored = [] } = billed;
    const { data: tokens, error } = usageSchema.safeParse(usage ?? {});
    if (!tokens) {
      settle({ status: 'cut-off' });
      throw new ModelError(`${model} reported token counts that cannot be read.\n${z.prettifyError(error)}`);
    }
    // A server that reports no tokens has not thereby said that the call was free.
    const counted = tokens.inputTokens + tokens.outputTokens > 0 && !billed.hasOtherFees;
    const usd = counted ? billedCost(model, { ...billed, usage: tokens }, this.#options.prices) : null;
    const tier = billed.tier === 'flex' ? billed.tier : undefined;
    settle({ status: 'answered', tokens, usd, reportedModel, tier, storedTokenHours });
    if (purpose === 'agent') this.#agentUsd += usd ?? 0;
    if (storedTokenHours !== undefined) return usd;
    // The set-up names these options, so a score must say when they did not apply.
    const name = (reportedModel ?? model) + (ignored.length > 0 ? ` (without ${ignored.join(' and ')})` : '');
    this.#reported.set(purpose, (this.#reported.get(purpose) ?? new Set<string>()).add(name));
    return usd;
  }
}
