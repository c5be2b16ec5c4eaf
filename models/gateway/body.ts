// Reads a client's request. It is forwarded as it came, so nothing in it is checked but what we read.
import { jsonIn } from '../ask.ts';
import { image, text, type Message, type ModelRequest, type Part } from '../model.ts';

export type Body = Record<string, unknown>;

const QUOTE = 0x22;
const [LONG_STRING, KEPT] = [4000, 200];
const ENCODED = /^[\w+/=:;,.-]+$/;

export const wholeBody = (bytes: Buffer): Body => fieldsOf(jsonIn(bytes.toString()));

/** The body with its encoded files cut short. They are most of a request, and parsing them would delay every call. */
export function shortBody(bytes: Buffer): Body {
  const pieces: Buffer[] = [];
  let from = 0;
  for (let at = 0, end = bytes.indexOf(QUOTE); end >= 0; at = end + 1, end = bytes.indexOf(QUOTE, at)) {
    const edges =
      end - at > LONG_STRING && bytes.toString('latin1', at, at + KEPT) + bytes.toString('latin1', end - 1, end);
    if (!edges || !ENCODED.test(edges)) continue;
    pieces.push(bytes.subarray(from, at + KEPT));
    from = end;
  }
  return wholeBody(Buffer.concat([...pieces, bytes.subarray(from)]));
}

export const listOf = (value: unknown): unknown[] => [value ?? []].flat();

export const fieldsOf = (value: unknown): Body => (typeof value === 'object' && value ? (value as Body) : {});

/** A text or a picture, as any of the APIs writes it. */
function partOf(item: unknown): Part | undefined {
  if (typeof item === 'string') return text(item);
  const { text: words, image_url: picture, source, inlineData, inline_data } = fieldsOf(item);
  if (typeof words === 'string') return text(words);
  const url = fieldsOf(picture).url ?? picture;
  if (typeof url === 'string' && url.startsWith('data:image/'))
    return image(Buffer.from(url.slice(url.indexOf(',') + 1), 'base64'));
  const { data, media_type, mimeType, mime_type } = fieldsOf(source ?? inlineData ?? inline_data);
  const isPicture = typeof data === 'string' && String(media_type ?? mimeType ?? mime_type).startsWith('image/');
  return isPicture ? image(Buffer.from(data, 'base64')) : undefined;
}

function messageOf(item: unknown): Message {
  const { role, type, content, parts, tool_calls } = fieldsOf(item);
  const items = [...listOf(content ?? parts ?? (tool_calls ? [] : item)), ...listOf(tool_calls)];
  const read = items.map(partOf);
  const isModels = role
    ? role === 'assistant' || role === 'model'
    : typeof type === 'string' && !type.endsWith('_output');
  return {
    role: isModels ? 'assistant' : 'user',
    parts: read.filter((part) => part !== undefined),
    native: items.filter((_, index) => !read[index]),
  };
}

/** The request in our own form, for the transcript and for the meter's guess at its cost. It is never sent. */
export function requestOf(body: Body): ModelRequest {
  const items = listOf(body.messages ?? body.input ?? body.contents);
  const isSystem = (item: unknown): boolean => /^(system|developer)$/.test(String(fieldsOf(item).role));
  const instructions = listOf(body.system ?? body.instructions ?? body.systemInstruction ?? body.system_instruction);
  const parts = [...instructions, ...items.filter(isSystem)].flatMap((item) => messageOf(item).parts);
  const limit =
    body.max_output_tokens ??
    body.max_completion_tokens ??
    body.max_tokens ??
    fieldsOf(body.generationConfig).maxOutputTokens;
  return {
    system: parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n'),
    messages: items.filter((item) => !isSystem(item)).map(messageOf),
    tools: body.tools ? listOf(body.tools) : undefined,
    maxOutputTokens: typeof limit === 'number' ? limit : undefined,
  };
}
