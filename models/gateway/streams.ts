// Each function puts a stream's events together into the reply that the same call would get without a stream.
import type Anthropic from '@anthropic-ai/sdk';
import type OpenAI from 'openai';
import type { Response, ResponseStreamEvent } from 'openai/resources/responses/responses';
import { jsonIn } from '../ask.ts';
import type { Completion, Generation } from '../calls/replies.ts';

/** The failure that an event reports, in any of the four APIs. */
export function errorOf(event: unknown): unknown {
  const { type, error } = (event ?? {}) as { type?: string; error?: unknown };
  return error ?? (type === 'error' ? event : undefined);
}

/** Splits server-sent events as they arrive. Gives the whole events of each chunk, as their text and their JSON. */
export async function* eventsIn(
  body: NonNullable<globalThis.Response['body']>,
): AsyncGenerator<{ text: string; data: unknown }[]> {
  const eventOf = (text: string): { text: string; data: unknown } => {
    const lines = Array.from(text.matchAll(/^data:(.*)/gm), ([, line]) => line);
    return { text, data: jsonIn(lines.join('\n')) };
  };
  let unfinished = '';
  for await (const chunk of body.pipeThrough(new TextDecoderStream())) {
    const texts = `${unfinished}${chunk}`.split(/(?<=\n\n|\r\n\r\n)/);
    unfinished = /(\n\n|\r\n\r\n)$/.test(texts.at(-1)!) ? '' : texts.pop()!;
    yield texts.map(eventOf);
  }
  if (unfinished) yield [eventOf(unfinished)];
}

export function joinCompletion(chunks: Partial<OpenAI.ChatCompletionChunk>[]): Completion {
  const choices = chunks.flatMap((chunk) => chunk.choices ?? []).filter(({ index }) => !index);
  const joined = (field: 'content' | 'refusal'): string => choices.map(({ delta }) => delta?.[field] ?? '').join('');
  const calls: OpenAI.ChatCompletionMessageFunctionToolCall[] = [];
  for (const { index, id = '', function: part } of choices.flatMap(({ delta }) => delta?.tool_calls ?? [])) {
    calls[index] ??= { id, type: 'function', function: { name: part?.name ?? '', arguments: '' } };
    calls[index].function.arguments += part?.arguments ?? '';
  }
  const message = {
    role: 'assistant' as const,
    content: joined('content'),
    refusal: joined('refusal'),
    tool_calls: calls,
  };
  const { model, usage, service_tier } = chunks.findLast((chunk) => chunk.usage) ?? {};
  const ending = choices.findLast((choice) => choice.finish_reason);
  return {
    model,
    usage: usage ?? undefined,
    service_tier,
    choices: [{ ...ending, finish_reason: ending?.finish_reason ?? undefined, logprobs: null, message }],
  };
}

export function joinResponse(events: ResponseStreamEvent[]): Partial<Response> {
  return events.findLast((event) => 'response' in event)?.response ?? {};
}

export function joinMessage(events: Anthropic.RawMessageStreamEvent[]): Partial<Anthropic.Message> {
  let message: Partial<Anthropic.Message> = {};
  const blocks: Record<string, unknown>[] = [];
  for (const event of events) {
    if (event.type === 'message_start') message = event.message;
    if (event.type === 'content_block_start') blocks[event.index] = { ...event.content_block };
    if (event.type === 'content_block_delta') {
      const block = (blocks[event.index] ??= {});
      for (const [name, more] of Object.entries(event.delta)) {
        if (name !== 'type' && typeof more === 'string') block[name] = ((block[name] as string) ?? '') + more;
      }
    }
    if (event.type === 'message_delta') {
      // Its counts are totals, and it leaves out those that have not changed.
      const counts = Object.fromEntries(Object.entries(event.usage ?? {}).filter(([, count]) => count !== null));
      message = { ...message, ...event.delta, usage: { ...message.usage!, ...counts } };
    }
  }
  const content = blocks.map(({ partial_json: input, ...block }) =>
    input ? { ...block, input: jsonIn(input as string) } : block,
  );
  return { ...message, content: content as never };
}

export function joinGeneration(chunks: Generation[]): Generation {
  const candidates = chunks.flatMap((chunk) => chunk.candidates?.[0] ?? []);
  const parts = candidates.flatMap(({ content }) => content?.parts ?? []);
  const ending = candidates.findLast(({ finishReason }) => finishReason) ?? candidates.at(-1);
  // Each chunk's counts are the totals so far.
  return { ...(Object.assign({}, ...chunks) as Generation), candidates: ending && [{ ...ending, content: { parts } }] };
}
