import { randomUUID } from 'node:crypto';
import type Anthropic from '@anthropic-ai/sdk';
import { allowOnly, demand, digest, imageFrom, type Api, type Block, type ToolCall } from './protocol.ts';
import { checkAnthropicSchema, fieldsOf } from './schemas.ts';

type Body = Anthropic.MessageCreateParamsNonStreaming;
type Content = Anthropic.ContentBlockParam;

const ERROR_TYPES: Record<number, Anthropic.ErrorType> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

const STOPS = {
  truncated: 'max_tokens',
  refused: 'refusal',
  filtered: 'refusal',
  malformed: 'schema_enforcement_failed',
};

const REASONING_FIELD = /reasoning|thinking|thought|trace|scratch_?pad/i;
const REASONING_WORDS =
  /scratch ?pad|private notes|running log|(think|reason) step by step|<thinking>|^\W*(reasoning|thinking|thought|trace)\W*:/im;

/** What Anthropic's pages say its classifier may refuse as `reasoning_extraction`. The real one is no word list. */
function asksForReasoning({ tools = [], output_config }: Body, system: string) {
  const schemas = [
    output_config?.format?.schema ?? {},
    ...tools.map((tool) => ('input_schema' in tool ? tool.input_schema : {})),
  ];
  return schemas.flatMap(fieldsOf).some((field) => REASONING_FIELD.test(field)) || REASONING_WORDS.test(system);
}

const contentOf = (content: string | unknown[] = []) =>
  (typeof content === 'string' ? [{ type: 'text', text: content }] : content) as Content[];

/** Thinking is bound to everything before it, whatever the cache marks. */
function signatureOf(thinking: string, { system, tools }: Body, before: Body['messages']) {
  return digest(
    thinking,
    JSON.stringify([system, tools, before], (key, value) => (key === 'cache_control' ? undefined : value)),
  );
}

function checkTurn(body: Body, index: number) {
  const content = contentOf(body.messages[index]!.content);
  demand(content.length > 0, `messages.${index}: content must not be empty.`);
  const uses = contentOf(body.messages[index - 1]?.content).filter((block) => block.type === 'tool_use');
  const results = content.filter((block) => block.type === 'tool_result');
  const paired = uses.every((use, at) => {
    const result = content[at];
    return result?.type === 'tool_result' && result.tool_use_id === use.id && result.toolset_name === use.toolset_name;
  });
  demand(paired && results.length === uses.length, `messages.${index}: each tool_use needs its tool_result, first.`);
  for (const { is_error, content: inner } of results) {
    demand(!is_error || contentOf(inner).every(({ type }) => type === 'text'), 'With is_error, content must be text.');
  }
  demand(!content.some(({ type }) => type === 'tool_use') || content[0]?.type === 'thinking', 'Thinking was dropped.');
  for (const { thinking, signature } of content.filter((block) => block.type === 'thinking')) {
    const intact = signature === signatureOf(thinking, body, body.messages.slice(0, index));
    demand(intact, `messages.${index}: a thinking block, or the history before it, was modified.`);
  }
}

function blocksOf(block: Content, role: string): Block[] {
  const { cache_control, ...other } = block as Content & { cache_control?: unknown };
  const mark = Boolean(cache_control);
  if (block.type === 'text') {
    demand(block.text.trim(), 'Text content blocks must contain non-whitespace text.');
    return [{ role, mark, text: block.text }];
  }
  if (block.type === 'image') {
    demand(block.source.type === 'base64', 'Only base64 images can be read here.');
    return [{ role, mark, image: imageFrom(block.source.data, block.source.media_type) }];
  }
  if (block.type === 'tool_result') {
    return [
      ...contentOf(block.content).flatMap((inner) => blocksOf(inner, role)),
      { role, mark, other: block.tool_use_id },
    ];
  }
  demand(block.type === 'tool_use' || block.type === 'thinking', `Unexpected content block: ${block.type}.`);
  return [{ role, mark, other }];
}

function toolUseOf({ name, input = {} }: ToolCall, { tools = [] }: Body): Anthropic.ToolUseBlock {
  const custom = tools.some((tool) => 'name' in tool && tool.name === name);
  const toolset = custom ? {} : { toolset_name: 'computer' };
  return { type: 'tool_use', id: `toolu_${randomUUID()}`, caller: { type: 'direct' }, name, input, ...toolset };
}

export const anthropic: Api = {
  read(body: Body) {
    allowOnly<Body>(body, [
      'model',
      'max_tokens',
      'messages',
      'system',
      'tools',
      'output_config',
      'thinking',
      'metadata',
      'stream',
    ]);
    demand(body.model.startsWith('claude-'), `model: ${body.model}`, 404);
    demand(body.max_tokens >= 1, 'max_tokens: Field required.');
    demand(body.messages.at(-1)?.role === 'user', 'The conversation must end with a user message.');
    for (const tool of body.tools ?? []) {
      if ('input_schema' in tool) continue;
      demand(tool.type === 'computer_toolset_20260801', `This model does not support the tool ${tool.type}.`);
      allowOnly<Anthropic.ComputerToolset20260801>(tool, ['type', 'configs', 'cache_control']);
    }
    body.messages.forEach((_, index) => checkTurn(body, index));
    const schema = body.output_config?.format?.schema;
    if (schema) checkAnthropicSchema(schema);
    const blocks = body.messages.flatMap(({ role, content }) =>
      contentOf(content).flatMap((block) => blocksOf(block, role)),
    );
    demand(blocks.filter(({ mark }) => mark).length <= 4, 'A maximum of 4 blocks with cache_control may be provided.');
    const system =
      typeof body.system === 'string' ? body.system : (body.system ?? []).map(({ text }) => text).join('\n');
    const effort = body.output_config?.effort ?? undefined;
    demand(!effort || /^(low|medium|high|xhigh|max)$/.test(effort), 'output_config.effort: Invalid value.');
    demand(!effort || !body.model.includes('haiku-4'), 'This model does not support the effort parameter.');
    const prompt = { model: body.model, system, blocks, schema, tools: body.tools, caching: { lookBack: 20 } };
    return { ...prompt, effort, asksForReasoning: asksForReasoning(body, system) };
  },

  write(
    { text, toolCalls, stop, finish, model, usage, reasoningTokens, refusalCategory: category = null },
    body: Body,
  ): Anthropic.Message {
    const thinking = 'Loopback thinking.';
    const finished = toolCalls.length > 0 ? 'tool_use' : 'end_turn';
    return {
      id: `msg_${randomUUID()}`,
      type: 'message',
      role: 'assistant',
      model,
      content: [
        { type: 'thinking', thinking, signature: signatureOf(thinking, body, body.messages) },
        ...(text ? [{ type: 'text' as const, text, citations: null }] : []),
        ...toolCalls.map((call) => toolUseOf(call, body)),
      ],
      stop_reason: (finish === undefined ? (stop ? STOPS[stop] : finished) : finish) as Anthropic.StopReason,
      stop_details: stop === 'refused' ? { type: 'refusal', category, explanation: null } : null,
      stop_sequence: null,
      container: null,
      diagnostics: null,
      usage: {
        input_tokens: usage.inputTokens - usage.cachedInputTokens - usage.cacheWriteTokens,
        cache_read_input_tokens: usage.cachedInputTokens,
        cache_creation_input_tokens: usage.cacheWriteTokens,
        output_tokens: usage.outputTokens,
        output_tokens_details: { thinking_tokens: reasoningTokens },
        cache_creation: null,
        inference_geo: null,
        server_tool_use: null,
        service_tier: 'standard',
        speed: null,
      },
    };
  },

  errors: {
    'dead-key': { status: 401, message: 'The API key is invalid.' },
    'spent-quota': { status: 400, message: 'Your credit balance is too low to access the Anthropic API.' },
    'retired-model': { status: 404, message: 'model: not found' },
    'rate-limit': { status: 429, message: 'This request would exceed your rate limit per minute.', retryAfter: 0.05 },
  },
  errorBody: ({ status, message }) => ({ type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message } }),
};
