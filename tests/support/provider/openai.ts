import { randomUUID } from 'node:crypto';
import type * as Responses from 'openai/resources/responses/responses';
import { allowOnly, demand, digest, imageFromUrl, Rejection, type Api, type Block, type ToolCall } from './protocol.ts';
import { checkOpenAiSchema } from './schemas.ts';

type Body = Responses.ResponseCreateParamsNonStreaming;
type Item = Responses.ResponseInputItem;

export const openAiErrors: Pick<Api, 'errors' | 'errorBody'> = {
  errors: {
    'dead-key': { status: 401, code: 'invalid_api_key', message: 'Incorrect API key provided.' },
    'spent-quota': { status: 429, code: 'insufficient_quota', message: 'You exceeded your current quota.' },
    'retired-model': { status: 404, code: 'model_not_found', message: 'The model does not exist.' },
    'rate-limit': { status: 429, code: 'rate_limit_exceeded', message: 'Rate limit reached (TPM).', retryAfter: 0.05 },
  },
  errorBody: ({ status, message, code = null }) => ({
    error: { message, code, param: null, type: status >= 500 ? 'server_error' : 'invalid_request_error' },
  }),
};

/** The GPT version, such as 5.4. */
export function versionOf(model: string): number {
  const version = /^gpt-(\d+(\.\d)?)/.exec(model)?.[1];
  if (!version) throw new Rejection(openAiErrors.errors['retired-model']);
  return Number(version);
}

/** The items of replies that were made without `store: false`, by id. */
const stored = new Map<string, Item>();

function checkToolItems(items: Item[]) {
  const ids = (type: string) => items.flatMap((item: any) => (item.type === type ? item.call_id : [])).join();
  for (const kind of ['computer_call', 'function_call']) {
    demand(ids(kind) === ids(`${kind}_output`), `Each ${kind} needs exactly one ${kind}_output.`);
  }
  const reasonings = items.filter((item) => item.type === 'reasoning');
  for (const { id, encrypted_content } of reasonings) {
    demand(
      stored.has(id) || encrypted_content === digest(id),
      `Item '${id}' not found: items are not kept when 'store' is false.`,
    );
  }
  for (const item of items) {
    if (item.type !== 'computer_call' && item.type !== 'function_call') continue;
    const reasoned = !item.id || reasonings.some(({ id }) => item.id?.includes(id));
    demand(reasoned, `Item '${item.id}' was provided without its required 'reasoning' item.`);
    if (item.type !== 'computer_call' || !item.pending_safety_checks?.length) continue;
    const output = items.find((other) => other.type === 'computer_call_output' && other.call_id === item.call_id);
    demand(
      (output as Responses.ResponseInputItem.ComputerCallOutput).acknowledged_safety_checks?.length,
      'Unacknowledged safety check.',
    );
  }
}

function blocksOf(item: Item): Block[] {
  if (item.type === 'computer_call_output') return [{ role: 'user', image: imageFromUrl(item.output.image_url ?? '') }];
  if (item.type === 'function_call_output') return blocksOf({ role: 'user', content: item.output } as Item);
  if (!('role' in item && 'content' in item)) return [{ role: 'assistant', other: item }];
  const { role, content } = item as Responses.EasyInputMessage | Responses.ResponseOutputMessage;
  if (typeof content === 'string') return [{ role, text: content }];
  return content.map((part) => {
    const mark = 'prompt_cache_breakpoint' in part;
    demand(part.type.startsWith('input_') === (role !== 'assistant'), `Invalid value '${part.type}' for ${role}.`);
    if (part.type === 'input_image') return { role, mark, image: imageFromUrl(part.image_url ?? '') };
    demand(part.type === 'input_text' || part.type === 'output_text', `Invalid value: '${part.type}'.`);
    return { role, mark, text: part.text };
  });
}

function callOf({ name, input = {} }: ToolCall, reasoningId: string): Responses.ResponseOutputItem {
  const call_id = `call_${randomUUID()}`;
  const common = { id: `${call_id}_${reasoningId}`, call_id, status: 'completed' as const };
  if (name === 'computer') return { type: 'computer_call', ...common, ...input };
  return { type: 'function_call', ...common, name, arguments: JSON.stringify(input) };
}

export const openai: Api = {
  ...openAiErrors,

  read(body: Body) {
    const known = ['model', 'instructions', 'input', 'max_output_tokens', 'text', 'tools', 'store', 'include'] as const;
    allowOnly<Body>(body, [
      ...known,
      'reasoning',
      'tool_choice',
      'prompt_cache_key',
      'prompt_cache_options',
      'service_tier',
      'stream',
      'parallel_tool_calls',
    ]);
    const model = body.model ?? '';
    const hasBreakpoints = versionOf(model) >= 5.6;
    demand((body.max_output_tokens ?? 16) >= 16, "Invalid 'max_output_tokens': expected at least 16.");
    for (const tool of body.tools ?? []) {
      if (tool.type !== 'function') demand(JSON.stringify(tool) === '{"type":"computer"}', 'Unsupported tool.');
      else if (tool.strict) checkOpenAiSchema(tool.parameters ?? {});
    }
    const given: Item[] = typeof body.input === 'string' ? [{ role: 'user', content: body.input }] : (body.input ?? []);
    const items = given.map((item) => (item.type === 'item_reference' && stored.get(item.id)) || item);
    demand(!items.some(({ type }) => type === 'item_reference'), 'Item with that id not found.', 404);
    checkToolItems(items);
    const messageImages = items
      .filter((item) => 'role' in item)
      .flatMap(blocksOf)
      .filter((block) => 'image' in block);
    const usesComputer = body.tools?.some(({ type }) => type === 'computer');
    demand(!usesComputer || messageImages.length <= 1, 'Computer tool cannot use multiple image inputs.');
    const format = body.text?.format?.type === 'json_schema' ? body.text.format : undefined;
    if (format?.strict) checkOpenAiSchema(format.schema);
    const blocks = items.flatMap(blocksOf);
    demand(blocks.length > 0, "Missing required parameter: 'input'.");
    demand(
      hasBreakpoints || !blocks.some(({ mark }) => mark),
      'prompt_cache_breakpoint is not supported on this model.',
    );
    demand(hasBreakpoints || !body.prompt_cache_options, 'prompt_cache_options is not supported on this model.');
    if (body.prompt_cache_options?.mode !== 'explicit') blocks.at(-1)!.mark = true;
    const [effort, tier] = [body.reasoning?.effort ?? undefined, body.service_tier ?? undefined];
    demand(
      !effort || versionOf(model) >= 5,
      "Unsupported parameter: 'reasoning.effort' is not supported with this model.",
    );
    demand(
      !effort || /^(none|low|medium|high|xhigh|max)$/.test(effort),
      `Unsupported value: '${effort}' for 'reasoning.effort'.`,
    );
    demand(tier !== 'flex' || versionOf(model) >= 5, 'Invalid service_tier argument.');
    const caching = hasBreakpoints ? { lookBack: 0 } : 'anywhere';
    return {
      model,
      system: body.instructions ?? '',
      blocks,
      schema: format?.schema,
      tools: body.tools,
      caching,
      effort,
      tier,
    };
  },

  write(
    { text, toolCalls, stop, finish, model, usage, reasoningTokens, tier },
    body: Body,
  ): Partial<Responses.Response> {
    const id = `rs_${randomUUID()}`;
    const encrypted_content = body.include?.includes('reasoning.encrypted_content') ? digest(id) : null;
    const content: Responses.ResponseOutputMessage['content'] = [
      stop === 'refused' ? { type: 'refusal', refusal: text } : { type: 'output_text', text, annotations: [] },
    ];
    const phase = toolCalls.length > 0 ? 'commentary' : 'final_answer';
    const message = {
      type: 'message',
      id: `msg_${id}`,
      role: 'assistant',
      status: 'completed',
      phase,
      content,
    } as const;
    const reason = stop === 'truncated' ? 'max_output_tokens' : stop === 'filtered' ? 'content_filter' : undefined;
    const status = finish === undefined ? (reason ? 'incomplete' : 'completed') : (finish ?? undefined);
    const output: Responses.ResponseOutputItem[] = [
      { type: 'reasoning', id, summary: [], encrypted_content },
      ...(text || stop === 'refused' ? [message] : []),
      ...toolCalls.map((call) => callOf(call, id)),
    ];
    if (body.store !== false) for (const item of output) stored.set(item.id!, item as Item);
    return {
      created_at: Math.floor(Date.now() / 1000),
      id: `resp_${randomUUID()}`,
      object: 'response',
      service_tier: tier === 'flex' ? tier : 'default',
      model,
      status: status as Responses.ResponseStatus,
      error: status === 'failed' ? { code: 'server_error', message: 'The model failed halfway.' } : null,
      incomplete_details: reason ? { reason } : null,
      output,
      usage: {
        input_tokens: usage.inputTokens,
        input_tokens_details: { cached_tokens: usage.cachedInputTokens, cache_write_tokens: usage.cacheWriteTokens },
        output_tokens: usage.outputTokens,
        output_tokens_details: { reasoning_tokens: reasoningTokens },
        total_tokens: usage.inputTokens + usage.outputTokens,
      },
    };
  },
};
