import { setTimeout as sleep } from 'node:timers/promises';
import { NO_USAGE, type Usage } from '../../../models/model.ts';
import { demand, Rejection, type Api, type ApiName, type Call, type Prompt, type Reply } from './protocol.ts';
import { instanceOf } from './schemas.ts';
import { embeddingOf, PrefixCache, tokensIn, type Counting } from './tokens.ts';

export type Script = (call: Call) => Reply | undefined | void | Promise<Reply | undefined | void>;

export interface AccountOptions extends Counting {
  /** True for an Anthropic model without the classifier that refuses a request for its reasoning. */
  allowsReasoningFields?: boolean;
}

const REASONING_TOKENS = 7;

function callOf(api: ApiName, { model, system, blocks, schema, effort, tier }: Prompt, body: unknown): Call {
  const texts = blocks.flatMap((block) => ('text' in block ? block.text : []));
  return {
    api,
    model,
    system,
    texts,
    text: [system, ...texts].join('\n'),
    images: blocks.flatMap((block) => ('image' in block ? [block.image] : [])),
    videos: blocks.flatMap((block) => ('video' in block ? [block.video] : [])),
    schema,
    properties: Object.keys(schema?.properties ?? {}),
    turn: blocks.filter(({ role }, index) => role === 'assistant' && blocks[index - 1]?.role !== role).length,
    body,
    effort,
    tier,
  };
}

function textOf({ text, json, toolCalls, stop }: Reply, { schema }: Call): string {
  if (text !== undefined) return text;
  if (json === undefined && (toolCalls || stop === 'refused' || stop === 'filtered')) return '';
  const whole = json !== undefined || schema ? JSON.stringify(json ?? instanceOf(schema!)) : 'A loopback reply.';
  return stop === 'truncated' || stop === 'malformed' ? whole.slice(0, whole.length / 2) : whole;
}

/** Answers accepted calls from the script, and keeps the provider's own tally of them. */
export class Account {
  readonly calls: Call[] = [];
  readonly tally = { calls: 0, ...NO_USAGE };
  #cache: PrefixCache;
  #options: AccountOptions;
  #script: Script;
  #keepCalls: boolean;

  constructor(script: Script, keepCalls: boolean, options: AccountOptions) {
    this.#cache = new PrefixCache(options);
    this.#options = options;
    this.#script = script;
    this.#keepCalls = keepCalls;
  }

  async generate(
    name: ApiName,
    api: Api,
    body: unknown,
    url: URL,
  ): Promise<{ body: unknown; reply?: Reply } | 'drop' | 'hang'> {
    const prompt = api.read(body, url);
    const call = callOf(name, prompt, body);
    if (this.#keepCalls) this.calls.push(call);
    const isRefused = prompt.asksForReasoning && !this.#options.allowsReasoningFields;
    const reply: Reply = isRefused ? { stop: 'refused' } : ((await this.#script(call)) ?? {});
    if (reply.delayMs) await sleep(reply.delayMs);
    if (reply.hang) return 'hang';
    if (reply.body !== undefined) return { body: reply.body };
    if (reply.error) {
      const error = typeof reply.error === 'string' ? api.errors[reply.error] : reply.error;
      if (!reply.status200) throw new Scripted(error);
      return { body: api.errorBody({ code: String(error.status), message: 'It failed.', ...error }) };
    }
    const { toolCalls = [], stop, finish, model = prompt.model } = reply;
    const text = textOf(reply, call);
    const outputTokens = tokensIn(text + JSON.stringify(toolCalls)) + REASONING_TOKENS;
    const counted = reply.usage?.inputTokens === undefined ? this.#cache.count(prompt) : NO_USAGE;
    const usage = (call.usage = { ...counted, outputTokens, ...reply.usage });
    this.#bill(usage);
    if (reply.drop) return 'drop';
    const reasoningTokens = Math.min(REASONING_TOKENS, usage.outputTokens);
    const tier = reply.upgrade ? undefined : prompt.tier;
    const refusalCategory = isRefused ? 'reasoning_extraction' : undefined;
    const answer = { text, toolCalls, stop, finish, model, usage, reasoningTokens, tier, refusalCategory } as const;
    return { body: api.write(answer, body), reply };
  }

  tokensIn(prompt: Prompt) {
    return new PrefixCache(this.#options).count(prompt).inputTokens;
  }

  billCache(tokens: number) {
    this.#bill({ ...NO_USAGE, inputTokens: tokens, cacheWriteTokens: tokens });
  }

  embed(texts: string[], most: number) {
    demand(texts.length <= most, `At most ${most} inputs can be in one batch.`);
    demand(texts.every(Boolean), 'An input cannot be empty.');
    const tokens = texts.reduce((sum, text) => sum + tokensIn(text), 0);
    this.#bill({ ...NO_USAGE, inputTokens: tokens });
    return { tokens, vectors: texts.map(embeddingOf) };
  }

  #bill(usage: Usage) {
    this.tally.calls++;
    for (const kind of Object.keys(NO_USAGE) as (keyof Usage)[]) this.tally[kind] += usage[kind];
  }
}

/** An error that the test asked for, as against a fault in the request. */
export class Scripted extends Rejection {}
