import fs from 'node:fs';
import type OpenAI from 'openai';
import type { ZodType } from 'zod';
import type { Connection } from '../connection.ts';
import { LOCAL_MAX_OUTPUT_TOKENS } from '../defaults.ts';
import { FatalModelError } from '../errors.ts';
import { readCompletion } from '../calls/replies.ts';
import { guides } from '../guide.ts';
import { errorBodyIn } from '../calls/http.ts';
import type { Message, ModelReply, ModelRequest, Part } from '../model.ts';
import { dataUrl, jsonSchemaOf, textOf, withoutBlanks } from './content.ts';
import { openAiClient } from './openai.ts';

type Body = OpenAI.ChatCompletionCreateParamsNonStreaming;
const NO_STRUCTURED_OUTPUT = /response_format|json_schema|grammar|guided|structured/i;

/** What each server has told us, by its address. */
const onlyModels = new Map<string, string>();
const withoutSchemas = new Set<string>();

async function onlyModel(connection: Connection, signal?: AbortSignal): Promise<string> {
  const known = onlyModels.get(connection.url);
  if (known) return known;
  const names = (await openAiClient(connection).models.list({ signal })).data.map(({ id }) => id);
  const [name] = names;
  if (!name || names.length > 1) {
    const choices = names.slice(0, 10).map((choice) => JSON.stringify(`local/${choice}`));
    const problem = `The server at ${connection.urlVariable} has ${names.length} models.`;
    throw new FatalModelError(`${problem} ${name ? `Name one, such as ${choices.join(', ')}.` : 'Load one.'}`);
  }
  onlyModels.set(connection.url, name);
  return name;
}

function contentOf(part: Part): OpenAI.ChatCompletionContentPart {
  if (part.type === 'text') return { type: 'text', text: part.text };
  if (part.type === 'image') return { type: 'image_url', image_url: { url: dataUrl(part) } };
  // The form that vLLM and OpenRouter take. OpenAI's own types have no video part.
  const url = dataUrl({ mimeType: part.mimeType, data: fs.readFileSync(part.path) });
  return { type: 'video_url', video_url: { url } } as unknown as OpenAI.ChatCompletionContentPart;
}

/** Many chat templates insist that roles alternate, and text-only servers that content is a string. */
function messagesOf(messages: Message[]): OpenAI.ChatCompletionMessageParam[] {
  const turns: Message[] = [];
  for (const { role, parts } of messages) {
    const previous = turns.at(-1);
    if (previous?.role === role) previous.parts.push(...withoutBlanks(parts));
    else turns.push({ role, parts: withoutBlanks(parts) });
  }
  return turns.map(({ role, parts }) =>
    role === 'user' && parts.some(({ type }) => type !== 'text')
      ? { role, content: parts.map(contentOf) }
      : { role, content: textOf(parts) },
  );
}

/** Guides go here and not in the prompt, as they can change with each step, which would spoil the server's cache. */
function formatOf(shape: ZodType): OpenAI.ResponseFormatJSONSchema {
  const schema = jsonSchemaOf(shape, (node, source) => Object.assign(node, guides.get(source)));
  return { type: 'json_schema', json_schema: { name: 'reply', schema } };
}

function bodyOf(model: string, request: ModelRequest): Body {
  const schema = request.schema && jsonSchemaOf(request.schema);
  // Servers that enforce a schema do not show it to the model, and others ignore it silently.
  const shape = schema && `Reply with one JSON object and nothing else. Its JSON Schema:\n${JSON.stringify(schema)}`;
  const system = [request.system, shape].filter(Boolean).join('\n\n');
  return {
    model,
    messages: [...(system ? [{ role: 'system' as const, content: system }] : []), ...messagesOf(request.messages)],
    max_tokens: request.maxOutputTokens ?? LOCAL_MAX_OUTPUT_TOKENS,
    reasoning_effort: request.effort,
    response_format: request.schema && formatOf(request.schema),
  };
}

export async function send(connection: Connection, request: ModelRequest): Promise<ModelReply> {
  const { signal } = request;
  const model = connection.name || (await onlyModel(connection, signal));
  const served = `${connection.url} ${model}`;
  const { response_format, ...plain } = bodyOf(model, request);
  const complete = async (body: Body): Promise<ModelReply> =>
    readCompletion((await openAiClient(connection).chat.completions.create(body, { signal })) ?? {}, body);
  if (!response_format || withoutSchemas.has(served)) return complete(plain);
  try {
    return await complete({ ...plain, response_format });
  } catch (error) {
    if (!NO_STRUCTURED_OUTPUT.test(errorBodyIn(error) ?? '')) throw error;
    const reply = await complete(plain);
    withoutSchemas.add(served);
    return reply;
  }
}
