import Anthropic from '@anthropic-ai/sdk';
import { zodOutputFormat } from '@anthropic-ai/sdk/helpers/zod';
import type { Connection } from '../connection.ts';
import { DEFAULT_MAX_OUTPUT_TOKENS } from '../defaults.ts';
import { readMessage } from '../calls/replies.ts';
import { SDK_OPTIONS } from '../calls/http.ts';
import type { Message, ModelReply, ModelRequest, Part } from '../model.ts';
import { withoutBlanks } from './content.ts';

const MOST_CACHE_MARKS = 4;

function blocksOf(part: Part): Anthropic.ContentBlockParam[] {
  if (part.type !== 'image') return part.type === 'text' ? [{ type: 'text', text: part.text }] : [];
  const media_type = part.mimeType as Anthropic.Base64ImageSource['media_type'];
  return [{ type: 'image', source: { type: 'base64', media_type, data: part.data.toString('base64') } }];
}

/** Of too many marks, keeps the first, which covers the video, and the latest. */
function cacheMarks(messages: Message[]): Set<Message> {
  const [first, ...later] = messages.filter(({ cache }) => cache);
  return new Set(first && [first, ...later.slice(1 - MOST_CACHE_MARKS)]);
}

function messagesOf(messages: Message[]): Anthropic.MessageParam[] {
  const marked = cacheMarks(messages);
  return messages.flatMap((message) => {
    const native = (message.native ?? []) as Anthropic.ContentBlockParam[];
    const content = [...native, ...withoutBlanks(message.parts).flatMap(blocksOf)];
    const last = content.pop();
    if (!last) return [];
    const mark = marked.has(message) ? { cache_control: { type: 'ephemeral' as const } } : {};
    return { role: message.role, content: [...content, { ...last, ...mark }] };
  });
}

export async function send({ name, key, url }: Connection, request: ModelRequest): Promise<ModelReply> {
  const client = new Anthropic({ apiKey: key, baseURL: url, ...SDK_OPTIONS });
  const { schema, effort } = request;
  // Not `parse`, which throws on a truncated reply and so loses its usage.
  const reply = await client.messages.create(
    {
      model: name,
      max_tokens: request.maxOutputTokens ?? DEFAULT_MAX_OUTPUT_TOKENS,
      system: request.system || undefined,
      messages: messagesOf(request.messages),
      tools: request.tools as Anthropic.ToolUnion[] | undefined,
      output_config: (schema || effort) && { format: schema && zodOutputFormat(schema), effort },
    },
    { signal: request.signal },
  );
  return readMessage(reply ?? {});
}
