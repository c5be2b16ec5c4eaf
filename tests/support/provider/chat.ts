import { randomUUID } from 'node:crypto';
import type OpenAI from 'openai';
import { openAiErrors, versionOf } from './openai.ts';
import { demand, imageFromUrl, type Api, type Block, type Prompt } from './protocol.ts';
import { checkOpenAiSchema } from './schemas.ts';

type Body = OpenAI.ChatCompletionCreateParamsNonStreaming;
type Part = OpenAI.ChatCompletionContentPart | { type: 'video_url'; video_url: { url: string } };

export interface LocalServer {
  models: string[];
  /** Whether `response_format` is followed, rejected, or accepted and then ignored. */
  structuredOutput: 'enforced' | 'rejected' | 'ignored';
}

function blocksOf({ role, content }: OpenAI.ChatCompletionMessageParam): Block[] {
  if (typeof content === 'string') return [{ role, text: content }];
  return ((content ?? []) as Part[]).map((part) => {
    if (part.type === 'image_url') return { role, image: imageFromUrl(part.image_url.url) };
    if (part.type === 'video_url') return { role, video: Buffer.from(part.video_url.url.split(',')[1]!, 'base64') };
    demand(part.type === 'text', `Invalid content type: ${part.type}.`);
    return { role, text: part.text };
  });
}

function promptOf({ model, messages, response_format: format, tools, reasoning_effort }: Body): Prompt {
  const all = messages.flatMap(blocksOf);
  const isSystem = ({ role }: Block) => role === 'system' || role === 'developer';
  const system = all.flatMap((block) => (isSystem(block) && 'text' in block ? block.text : [])).join('\n');
  const schema = format?.type === 'json_schema' ? format.json_schema.schema : undefined;
  return {
    model,
    system,
    blocks: all.filter((block) => !isSystem(block)),
    schema,
    tools,
    caching: 'anywhere',
    effort: reasoning_effort ?? undefined,
  };
}

const write: Api['write'] = ({ text, toolCalls, stop, finish, model, usage }): OpenAI.ChatCompletion => {
  const tool_calls = toolCalls.map(({ name, input }) => ({
    id: `call_${randomUUID()}`,
    type: 'function' as const,
    function: { name, arguments: JSON.stringify(input) },
  }));
  const finished = toolCalls.length > 0 ? 'tool_calls' : 'stop';
  const reason = stop === 'truncated' ? 'length' : stop === 'filtered' ? 'content_filter' : finished;
  const refusal = stop === 'refused' ? text || 'I cannot help with that.' : null;
  return {
    id: `chatcmpl-${randomUUID()}`,
    object: 'chat.completion',
    created: Math.floor(Date.now() / 1000),
    model,
    choices: [
      {
        index: 0,
        logprobs: null,
        finish_reason: (finish === undefined ? reason : finish) as 'stop',
        message: {
          role: 'assistant',
          content: refusal ? null : text,
          refusal,
          ...(toolCalls.length > 0 && { tool_calls }),
        },
      },
    ],
    usage: {
      prompt_tokens: usage.inputTokens,
      prompt_tokens_details: { cached_tokens: usage.cachedInputTokens },
      completion_tokens: usage.outputTokens,
      total_tokens: usage.inputTokens + usage.outputTokens,
    },
  };
};

/** Chat Completions at OpenAI itself, which Python agents call. */
export const openAiChat: Api = {
  ...openAiErrors,
  write,
  read(body: Body) {
    const reasons = versionOf(body.model) >= 5 && body.reasoning_effort !== 'none';
    for (const name of ['max_tokens', 'temperature', 'top_p', 'frequency_penalty'] as const) {
      demand(!reasons || body[name] == null, `Unsupported parameter: '${name}' is not supported with this model.`);
    }
    const format = body.response_format?.type === 'json_schema' ? body.response_format.json_schema : undefined;
    if (format?.strict) checkOpenAiSchema(format.schema ?? {});
    const prompt = promptOf(body);
    demand(!prompt.blocks.some((block) => 'video' in block), 'Invalid content type: video_url.');
    return prompt;
  },
};

/** A compatible server whose chat template is as fussy as the fussiest. */
export const localChat = ({ models, structuredOutput }: LocalServer): Api => ({
  ...openAiErrors,
  write,
  read(body: Body) {
    demand(models.includes(body.model), `The model \`${body.model}\` does not exist.`, 404);
    demand(!body.response_format || structuredOutput !== 'rejected', 'response_format is not supported.');
    const roles = body.messages.map(({ role }) => role);
    demand(!roles.some((role, index) => role === roles[index - 1]), 'Conversation roles must alternate.');
    const prompt = promptOf(body);
    if (structuredOutput === 'enforced') return prompt;
    // As a model would, it follows a schema that it was shown.
    const shown = /^\{"type":"object".*$/m.exec(prompt.system)?.[0];
    return { ...prompt, schema: shown && JSON.parse(shown) };
  },
});
